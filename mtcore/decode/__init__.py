"""The search for the best translations, and the features that score them."""
