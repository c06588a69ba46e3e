"""Judge translations, tag their errors and count them."""
