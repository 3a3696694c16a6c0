"""People's names as they type them."""

import unicodedata

LONGEST_NAME = 60  # characters


def tidy_name(typed: str) -> str:
    """Return a typed name without stray spaces and control characters."""
    kept = (c for c in typed if c.isspace() or unicodedata.category(c) not in ("Cc", "Cs"))
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def name_key(name: str) -> str:
    """Return what is the same for every way of typing one name, whatever its letter case."""
    return tidy_name(name).casefold()
