"""Cloth and thread as particles, the instruments that work on them, and what exercises share."""
