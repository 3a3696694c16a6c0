"""Which components run, how they are wired, and the in-process scheduler."""
