"""What the needle drill and both sutures share: their box, the needle, the drain and the stitch."""
