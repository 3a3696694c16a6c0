"""Datasets in the format of LeRobot, version 3."""
