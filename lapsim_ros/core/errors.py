"""The one exception that reaches users, and help with wording it."""

import difflib
from collections.abc import Iterable

BAD_INPUT_EXIT_CODE = 2
_MOST_NAMES_LISTED = 12


class LapsimError(Exception):
    """Something the user can put right. The message is one line: the cause, then the fix."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """Word the fix for an unknown `name`: the nearest valid one, or else a list of them."""
    names = list(valid)
    listed = ", ".join(names)
    if nearest := difflib.get_close_matches(name, names, n=1):
        choices = f" (valid: {listed})" if len(names) <= _MOST_NAMES_LISTED else ""
        return f"did you mean '{nearest[0]}'?{choices}"
    return f"use one of: {listed}"
