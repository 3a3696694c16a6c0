"""Dynamixel and Feetech servos, emulated byte for byte on a pseudo-terminal.

Nothing here shares code or tables with `hardware/` or the makers' SDKs, so that it can test them.
"""
