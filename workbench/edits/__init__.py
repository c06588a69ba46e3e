"""From a post-edit to errors: tokens, then edits, then errors that group them."""
