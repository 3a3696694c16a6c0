"""A lab's policy, as a Python file with a function `act`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.task_files import import_file
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.learning import actions, observations
from lapsim_ros.runtime.trainer import picture_size


class Policy(NamedTuple):
    """A policy's functions, and the options of the environment that it was made for."""

    act: Callable[[Any], Any]
    reset: Callable[[], object]
    observation: str
    action: str
    image_size: tuple[int, int]


def load_policy(path: Path) -> Policy:
    """Run a policy's file, and return what it defines."""
    sys.path.append(str(path.parent))  # so that it finds the modules beside it
    names = vars(import_file(path, "policy"))

    def choice(name: str, kinds: tuple[str, ...]) -> str:
        return str(coerce(name, names.get(name, kinds[0]), str, Rule(choices=kinds)))

    with prefix_errors(str(path)):
        if not callable(names.get("act")):
            raise LapsimError("it has no function act(observation); add one that returns an action")
        return Policy(
            names["act"],
            names.get("reset", lambda: None),
            choice("OBSERVATION", observations.KINDS),
            choice("ACTION", actions.KINDS),
            picture_size(names.get("IMAGE_SIZE", observations.IMAGE_SIZE)),
        )
