"""spaCy pipelines, and the target trees made from their parses."""
