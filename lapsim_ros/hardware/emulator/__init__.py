"""Servos emulated byte for byte on a pseudo-terminal.

The emulators share no code or tables with the drivers or the makers' SDKs, so they can test them.
"""
