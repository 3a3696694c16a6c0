"""Peg transfer: rings, pegs, and the three tasks that are played with them."""
