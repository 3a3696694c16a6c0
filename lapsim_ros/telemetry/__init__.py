"""Run folders: what is recorded, and the result file."""
