"""Translation rules: extracting, counting, scoring and indexing them."""
