"""Load a lab's own exercise, task or policy file, and help when it goes wrong."""

import importlib.util
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

from lapsim_ros.core.errors import LapsimError

_MODULE_NAME = re.compile(r"lapsim_(task|policy)_")  # how such a file's name as a module begins


def import_file(path: Path, kind: str) -> ModuleType:
    """Run a `task` or `policy` file as a module, or raise `LapsimError`."""
    spec = importlib.util.spec_from_file_location(f"lapsim_{kind}_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise LapsimError(f"{path}: there is no such {kind} file; check the path")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:  # noqa: BLE001 - a lab's file may fail in any way
        raise LapsimError(f"{path}: {_cause(error)}; fix the {kind} file") from None
    return module


@contextmanager
def errors_as_one_line() -> Iterator[None]:
    """Turn an exception that came through a lab's file into a `LapsimError` with its line."""
    try:
        yield
    except Exception as error:
        places = [
            (f"{frame.f_code.co_filename}, line {line}", named[1])
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (named := _MODULE_NAME.match(str(frame.f_globals.get("__name__"))))
        ]
        if not places:
            raise
        place, kind = places[-1]
        raise LapsimError(f"{place}: {_cause(error)}; fix the {kind} file") from None


def _cause(error: Exception) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, LapsimError) else f"{type(error).__name__}: {text}"


def each(given: Any, kind: Any, method: str) -> list[Any]:
    """Return what a method has yielded or returned: several of a kind, one, or none."""
    several = isinstance(given, Iterable) and not isinstance(given, kind | str)
    items = list(given) if several else [] if given is None else [given]
    for item in items:
        if not isinstance(item, kind):
            names = " or ".join(one.__name__ for one in get_args(kind) or [kind])
            raise LapsimError(f"the exercise's {method}() gave {item!r}; have it yield {names}")
    return items
