"""The virtual operator: a simulated person in front of a simulated webcam."""
