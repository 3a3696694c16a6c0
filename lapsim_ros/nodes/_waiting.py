"""Keep what can wait out of the executor's wait set.

rclpy rebuilds that set twice for each callback, in Python, at a cost for every entity in it. Left
alone, that is most of what a light node does.
"""

import time
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup

_CHORES_PERIOD = 0.25  # s
_CHORES_SPINS = 3  # for the executor to come round to them, even behind other work


class Gate(CallbackGroup):
    """A callback group that the executor sees only while it is open. It starts shut."""

    def __init__(self) -> None:
        super().__init__()
        self.open = False

    def can_execute(self, _entity: object) -> bool:
        """Tell whether the group is open."""
        return self.open

    def beginning_execution(self, _entity: object) -> bool:
        """Let through what the executor has already taken up."""
        return True

    def ending_execution(self, _entity: object) -> None:
        """Do nothing, since there is only one thread."""


class Chores(Gate):
    """Opens a few times a second, for what is rare and can wait, such as parameter services."""

    def __init__(self, entities: list[Any]) -> None:
        super().__init__()
        self._due = 0.0
        self._spins_left = _CHORES_SPINS
        for entity in entities:
            entity.callback_group = self

    def before_spin(self) -> None:
        """Open or shut for the executor's next turn."""
        now = time.monotonic()
        if not self._spins_left:
            self._due, self._spins_left = now + _CHORES_PERIOD, _CHORES_SPINS
        self.open = now >= self._due
        self._spins_left -= self.open

    def beginning_execution(self, _entity: object) -> bool:
        """Stay open while there is work, since requests come in bursts."""
        self._spins_left = _CHORES_SPINS
        return True


def waiting_messages(subscription: Any, most: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Take what a subscription behind a shut `Gate` holds, each with the middleware's stamps."""
    with subscription.handle:
        for _ in range(most):  # bounded, in case a publisher outruns us
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                return
            yield taken
