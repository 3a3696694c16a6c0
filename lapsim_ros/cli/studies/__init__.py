"""Compare settings in closed loop, with the simulated operator over many seeds."""
