"""Find an exercise by name, or in a lab's own file."""

import functools
import pkgutil
from pathlib import Path

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.task_files import import_file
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
    "cutting": "cutting.exercise:Cutting",
    "loop": "loop.exercise:Loop",
    "needle": "needle.exercise:Needle",
    "suture_intra": "suture_intra.exercise:SutureIntra",
    "suture_extra": "suture_extra.exercise:SutureExtra",
}
# For robot learning. They are `--task` names too, but no menu offers them to a trainee.
SHORT_TASKS = {
    "reach": "short_tasks.reach:Reach",
    "lift": "short_tasks.bar:Lift",
    "place": "short_tasks.bar:Place",
    "handoff": "short_tasks.bar:Handoff",
}
TASKS = BUILT_IN | SHORT_TASKS
_FIRST_TASKS = ("beginner", "structured", "fls")  # A lab's `Task` file may have any later name.
ANY_PEG_TASK = "structured"  # for the nodes to which they are all alike


def task_name(setting: str) -> str:
    """Return the name that results carry: a built-in one, or a file's without its ending."""
    return Path(setting).stem if setting.endswith(".py") else setting.strip().lower()


def find_exercise(setting: str) -> type[Exercise]:
    """Return the exercise that a `--task` value names."""
    if setting.endswith(".py"):
        return _load(user_path(setting).absolute())
    if (name := task_name(setting)) not in TASKS:
        raise LapsimError(f"there is no task '{setting}'; {suggest(name, TASKS)}")
    return as_exercise(pkgutil.resolve_name(f"{__package__}.{TASKS[name]}"))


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
    module = import_file(path, "task")
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Exercise | Task)
        if value.__module__ == module.__name__
    ]
    if len(classes) != 1:
        raise LapsimError(
            f"{path}: it defines {len(classes)} subclasses of Task or Exercise; define exactly one"
        )
    if path.stem.lower() in TASKS and issubclass(classes[0], Exercise):
        raise taken
    with prefix_errors(str(path)):
        return as_exercise(classes[0])
