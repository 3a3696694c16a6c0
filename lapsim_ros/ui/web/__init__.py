"""The page for a browser: its server, who may use it, and its files in `static/`."""
