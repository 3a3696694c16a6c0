"""The drill `wire`, which needs roll and a hand-off."""
