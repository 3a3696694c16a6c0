"""The endoscope picture and the window."""
