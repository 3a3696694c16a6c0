"""Results, metrics and reports."""
