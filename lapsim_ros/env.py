"""The Gymnasium environments. Importing this module registers them; docs/learn.md lists them.

There is `LapSim/<Name>-v0` for every `--task` name. `LapSim/Task-v0` takes a lab's own as `task`.
"""

from lapsim_ros.core.extras import require_extra
from lapsim_ros.exercises.catalogue import TASKS, find_exercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.learning.actions import RATE

__all__: list[str] = []


def _register(name: str, seconds: float, **options: str) -> None:
    import gymnasium

    gymnasium.register(
        f"LapSim/{name.title().replace('_', '')}-v0",
        entry_point="lapsim_ros.learning.environment:LapsimEnv",
        max_episode_steps=round(seconds * RATE),
        kwargs=options,
    )


require_extra("learn", __name__, "gymnasium")
for _task in TASKS:
    _register(_task, find_exercise(_task).episode_seconds, task=_task)
_register("task", Exercise.episode_seconds)
