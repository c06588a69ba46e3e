"""One report value, laid out as a document, and one renderer of documents for each output format."""
