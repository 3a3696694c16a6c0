"""Run folders: recording them, their bags and results, and replaying them."""
