"""An attempt's phases, clock and result, and who is practising."""
