"""Every parameter, declared once. These modules import nothing heavy, so checking is quick."""
