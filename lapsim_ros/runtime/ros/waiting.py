"""Subscriptions that are read in batches, instead of waking their node for every message.

In `lapsim bench` that saves 4% of a core, which is all that a slow host has left under its target.
"""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.utilities import get_rmw_implementation_identifier

from lapsim_ros.runtime.transport import CYCLONE


class PolledGroup(CallbackGroup):
    """The callback group of subscriptions that their owner polls, and no executor waits on."""

    def can_execute(self, _entity: object) -> bool:
        """Stay out of the wait set."""
        return False

    def beginning_execution(self, _entity: object) -> bool:
        """Let through what the executor has already taken up."""
        return True

    def ending_execution(self, _entity: object) -> None:
        """Do nothing, since there is only one thread."""


def waiting_messages(subscription: Any, most: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Take the messages that a subscription holds, each with the middleware's stamps."""
    with subscription.handle:
        for _ in range(most):  # bounded, in case a publisher outruns us
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                return
            yield taken


def knows_arrivals() -> bool:
    """Tell whether `received_timestamp` is a message's arrival. In Cyclone DDS it is its taking."""
    return bool(get_rmw_implementation_identifier() != CYCLONE)
