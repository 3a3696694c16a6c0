"""Stand-ins for what is not there: a simulated operator and emulated servos."""
