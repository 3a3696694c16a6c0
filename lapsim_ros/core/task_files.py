"""Help for a lab whose own exercise or task file goes wrong while it runs."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

from lapsim_ros.core.errors import LapsimError

MODULE_PREFIX = "lapsim_task_"  # of the name that such a file is loaded under


@contextmanager
def errors_as_one_line() -> Iterator[None]:
    """Turn an exception that came through a lab's file into a `LapsimError` with its line."""
    try:
        yield
    except Exception as error:
        places = [
            f"{frame.f_code.co_filename}, line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if str(frame.f_globals.get("__name__")).startswith(MODULE_PREFIX)
        ]
        if not places:
            raise
        cause = error if isinstance(error, LapsimError) else f"{type(error).__name__}: {error}"
        raise LapsimError(f"{places[-1]}: {cause}; fix the task file") from None


def each(given: Any, kind: Any, method: str) -> list[Any]:
    """Return what a method has yielded or returned: several of a kind, one, or none."""
    several = isinstance(given, Iterable) and not isinstance(given, kind | str)
    items = list(given) if several else [] if given is None else [given]
    for item in items:
        if not isinstance(item, kind):
            names = " or ".join(one.__name__ for one in get_args(kind) or [kind])
            raise LapsimError(f"the exercise's {method}() gave {item!r}; have it yield {names}")
    return items
