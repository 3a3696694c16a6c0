"""A stitch whose throws are formed outside the box, and pushed down."""
