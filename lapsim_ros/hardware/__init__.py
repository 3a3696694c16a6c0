"""Servo buses, rig descriptions and safety."""
