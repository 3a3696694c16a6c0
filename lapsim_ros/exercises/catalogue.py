"""Find an exercise by name, or in a lab's own file."""

import functools
import importlib.util
import pkgutil
import sys
from pathlib import Path

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.task_files import MODULE_PREFIX
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.peg_transfer.exercise import with_task
from lapsim_ros.exercises.peg_transfer.task import Task

# Each `--task` name, easiest first, with its class below this package.
BUILT_IN = {
    "targets": "targets.exercise:Targets",
    "beginner": "peg_transfer.beginner:Beginner",
    "beans": "beans.exercise:Beans",
    "structured": "peg_transfer.structured:Structured",
    "wire": "wire.exercise:Wire",
    "fls": "peg_transfer.fls:Fls",
}
_FIRST_TASKS = ("beginner", "structured", "fls")  # A lab's `Task` file may have any later name.
ANY_PEG_TASK = "structured"  # for the nodes to which they are all alike


def task_name(setting: str) -> str:
    """Return the name that results carry: a built-in one, or a file's without its ending."""
    return Path(setting).stem if setting.endswith(".py") else setting.strip().lower()


def find_exercise(setting: str) -> type[Exercise]:
    """Return the exercise that a `--task` value names."""
    if setting.endswith(".py"):
        return _load(user_path(setting).absolute())
    if (name := task_name(setting)) not in BUILT_IN:
        raise LapsimError(f"there is no task '{setting}'; {suggest(name, BUILT_IN)}")
    return as_exercise(pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name]}"))


def picture_of(task: str) -> Path | None:
    """Return the picture of a built-in exercise."""
    if task not in BUILT_IN:
        return None
    return Path(__file__).with_name(BUILT_IN[task].partition(".")[0]) / "picture.png"


def follow_choice(task: str, at_start: str) -> str:
    """Return a node's `exercise` setting for a task that the referee has chosen.

    A path from a topic is never loaded: a file stands for the one that the node started with.
    """
    if task.endswith(".py"):
        return at_start
    return task if find_exercise(task).has_object_states else ""


def as_exercise(given: object) -> type[Exercise]:
    """Return an `Exercise` or `Task` class as an exercise, or raise `LapsimError`."""
    if not (isinstance(given, type) and issubclass(given, Exercise | Task)):
        raise LapsimError(
            f"{given!r} is no task; "
            "give a name, the path of a .py file, or a subclass of Task or Exercise"
        )
    if missing := ", ".join(sorted(given.__abstractmethods__)):
        raise LapsimError(f"{given.__name__} is unfinished; add the methods {missing}")
    return with_task(given) if issubclass(given, Task) else given


@functools.cache
def _load(path: Path) -> type[Exercise]:
    taken = LapsimError(f"{path}: results would pass for the built-in task's; rename the file")
    if path.stem.lower() in _FIRST_TASKS:
        raise taken
    spec = importlib.util.spec_from_file_location(MODULE_PREFIX + path.stem, path)
    if spec is None or spec.loader is None or not path.is_file():
        raise LapsimError(f"{path}: there is no such task file; check the path")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:  # noqa: BLE001 - a lab's file may fail in any way
        raise LapsimError(f"{path}: {type(error).__name__}: {error}; fix the task file") from None
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Exercise | Task)
        if value.__module__ == spec.name
    ]
    if len(classes) != 1:
        raise LapsimError(
            f"{path}: it defines {len(classes)} subclasses of Task or Exercise; define exactly one"
        )
    if path.stem.lower() in BUILT_IN and issubclass(classes[0], Exercise):
        raise taken
    with prefix_errors(str(path)):
        return as_exercise(classes[0])
