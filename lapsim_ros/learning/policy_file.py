"""A lab's policy: a Python file with a function `act`, which runs on a thread of its own."""

import sys
from collections.abc import Callable
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Any

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.picture_size import picture_size
from lapsim_ros.core.task_files import import_file
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.learning import actions, observations


class Policy:
    """A loaded policy. However long it takes to answer, its node still hears and can stop.

    Attributes:
        observation: That option of the environment which it was made for.
        action: Likewise.
        image_size: Likewise.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        # Unlike an executor's thread, this one lets the process end in the middle of a call.
        self._thread = ThreadPool(1)
        sys.path.append(str(path.parent))  # so that it finds the modules beside it
        # On that thread too, since libraries such as torch keep their settings by thread.
        self._names = names = vars(self._call(lambda: import_file(path, "policy")).get())
        with prefix_errors(str(path)):
            if not callable(names.get("act")):
                raise LapsimError("it has no function act(observation); add one")
            self.observation = self._choice("OBSERVATION", observations.KINDS)
            self.action = self._choice("ACTION", actions.KINDS)
            self.image_size = picture_size(names.get("IMAGE_SIZE", observations.IMAGE_SIZE))

    def ask(self, observation: object, *, first: bool) -> "AsyncResult[Any]":
        """Start to compute an action. Before the `first` of an attempt, the policy is reset."""

        def answer() -> Any:
            if first and "reset" in self._names:
                self._names["reset"]()
            return self._names["act"](observation)

        return self._call(answer)

    def close(self) -> None:
        """Let the thread end."""
        self._thread.close()

    def _call(self, function: Callable[[], Any]) -> "AsyncResult[Any]":
        def guarded() -> Any:
            try:
                return function()
            except SystemExit:
                raise LapsimError(f"{self._path}: it calls sys.exit; take that call out") from None

        return self._thread.apply_async(guarded)

    def _choice(self, name: str, kinds: tuple[str, ...]) -> str:
        return str(coerce(name, self._names.get(name, kinds[0]), str, Rule(choices=kinds)))
