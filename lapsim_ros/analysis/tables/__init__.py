"""Tidy tables of runs, as CSV or Parquet."""
