"""The referee, and one file for each task."""
