"""File formats. `importer` and `exporter` are the ways in and out; each format has a module."""
