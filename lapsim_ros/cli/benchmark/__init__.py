"""Measure this machine: the real graph on footage, and each costly part alone."""
