"""From pixels to hands."""
