"""The drill `targets`, which teaches the controls."""
