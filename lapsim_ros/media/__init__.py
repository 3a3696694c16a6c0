"""Videos and datasets of recorded runs, drawn with no display."""
