"""The endoscope's picture."""
