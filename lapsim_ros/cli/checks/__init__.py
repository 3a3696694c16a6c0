"""The checks of `lapsim doctor`."""
