"""Keep what can wait out of the executor's wait set.

rclpy rebuilds that set twice for each callback, in Python, at a cost for every entity in it. Left
alone, that is most of what a light node does.
"""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup

_CHORES_PERIOD = 0.25  # s
_CHORES_LOOKS = 6  # at each entity; the executor takes one to wait on it, and one more to run it


class Gate(CallbackGroup):
    """A callback group that the executor never sees."""

    def can_execute(self, _entity: object) -> bool:
        """Stay out of the wait set."""
        return False

    def beginning_execution(self, _entity: object) -> bool:
        """Let through what the executor has already taken up."""
        return True

    def ending_execution(self, _entity: object) -> None:
        """Do nothing, since there is only one thread."""


class Chores(Gate):
    """Opens a few times a second, for what is rare and can wait, such as parameter services.

    It counts looks, not spins: a busy executor may run any number of callbacks between two looks.
    """

    def __init__(self, entities: list[Any]) -> None:
        super().__init__()
        self._due = 0.0
        self._looks: Counter[object] = Counter()
        for entity in entities:
            entity.callback_group = self

    def before_spin(self) -> None:
        """Open again when it is time."""
        if (now := time.monotonic()) >= self._due:
            self._due = now + _CHORES_PERIOD
            self._looks.clear()

    def can_execute(self, entity: object) -> bool:
        """Allow the first few looks since opening."""
        self._looks[entity] += 1
        return self._looks[entity] <= _CHORES_LOOKS

    def beginning_execution(self, _entity: object) -> bool:
        """Stay open while there is work, since requests come in bursts."""
        self._looks.clear()
        return True


def waiting_messages(subscription: Any, most: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Take what a subscription behind a `Gate` holds, each with the middleware's stamps."""
    with subscription.handle:
        for _ in range(most):  # bounded, in case a publisher outruns us
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                return
            yield taken
