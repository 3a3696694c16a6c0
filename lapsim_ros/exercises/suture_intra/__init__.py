"""A stitch whose knot is tied inside the box, with the instruments."""
