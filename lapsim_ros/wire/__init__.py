"""Signals to messages and back; bags."""
