"""The exercises, one folder each, and what they are built from."""
