"""Closed-form kinematics and reach."""
