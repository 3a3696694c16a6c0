"""Feetech servos."""
