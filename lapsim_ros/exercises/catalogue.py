"""Find a task by name, or in a lab's own file."""

import functools
import importlib.util
import sys
from pathlib import Path

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.exercises.peg_transfer.beginner import Beginner
from lapsim_ros.exercises.peg_transfer.fls import Fls
from lapsim_ros.exercises.peg_transfer.structured import Structured
from lapsim_ros.exercises.peg_transfer.task import Task
from lapsim_ros.referee.settings import RefereeSettings

BUILT_IN: dict[str, type[Task]] = {"beginner": Beginner, "structured": Structured, "fls": Fls}


def task_name(setting: str) -> str:
    """Return the name that results carry: a built-in one, or a file's without its ending."""
    return Path(setting).stem if setting.endswith(".py") else setting.strip().lower()


def find_task(settings: RefereeSettings) -> type[Task]:
    """Return the task that the settings ask for, if it can be played with them."""
    name = task_name(settings.task)
    if settings.task.endswith(".py"):
        task = _load(user_path(settings.task).absolute())
    elif name in BUILT_IN:
        task = BUILT_IN[name]
    else:
        raise LapsimError(f"there is no task '{settings.task}'; {suggest(name, BUILT_IN)}")
    if task.needs_both_hands and settings.hands != "both":
        raise LapsimError(f"task '{name}' needs both hands; choose another task, or both hands")
    return task


def make_task(settings: RefereeSettings, description: Description) -> Task:
    """Return fresh rules for one attempt."""
    return find_task(settings)(description, Side(settings.dominant_hand))


def checked_task(task: object) -> type[Task]:
    """Return a lab's own task class, or raise `LapsimError` if it cannot be played."""
    if not (isinstance(task, type) and issubclass(task, Task)):
        raise LapsimError(
            f"{task!r} is no task; give a name, the path of a .py file, or a subclass of Task"
        )
    if missing := ", ".join(sorted(task.__abstractmethods__)):
        raise LapsimError(f"{task.__name__} is unfinished; add the methods {missing}")
    return task


@functools.cache
def _load(path: Path) -> type[Task]:
    if path.stem.lower() in BUILT_IN:
        raise LapsimError(f"{path}: results would pass for the built-in task's; rename the file")
    spec = importlib.util.spec_from_file_location(f"lapsim_task_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise LapsimError(f"{path}: there is no such task file; check the path")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:  # noqa: BLE001 - a lab's file may fail in any way
        raise LapsimError(f"{path}: {type(error).__name__}: {error}; fix the task file") from None
    tasks = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Task) and value.__module__ == spec.name
    ]
    if len(tasks) != 1:
        raise LapsimError(f"{path}: it defines {len(tasks)} subclasses of Task; define exactly one")
    with prefix_errors(str(path)):
        return checked_task(tasks[0])
