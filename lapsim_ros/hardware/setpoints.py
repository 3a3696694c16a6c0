"""Which setpoints a rig may follow: fresh, sound, and all from one publisher."""

import math
from collections.abc import Iterable
from dataclasses import replace

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description

SETPOINT_LIFETIME = 0.1  # s after its arrival; it leaves the servos as long again to come to rest
_SETTLING_TIME = 1.0  # s for which one source must have been alone, and within which it was heard
_PUBLISHER_LEASE = 25.0  # s; ROS goes on counting a killed publisher for up to 20
_SECOND_PUBLISHER = "a second node publishes setpoints"


class Setpoints:
    """Checks and keeps each tool's latest setpoint.

    The `on_...` methods return why motion must now be disabled, or an empty string.
    """

    def __init__(self, tools: Iterable[Side]) -> None:
        self.description: Description | None = None
        self._latest = dict.fromkeys(tools, (-math.inf, ToolCommand.hold()))
        self._source: str | None = None
        self._source_changed = -math.inf
        self._replaced: dict[str, float] = {}  # sources that fell silent for good, and when
        self._has_second_source = False

    def on_description(self, description: Description) -> str:
        """Take the joint ranges that give the setpoints their meaning. Pegs are only virtual."""
        before, self.description = self.description, replace(description, stamp=0.0, seats=())
        return "the trainer's geometry changed" if before not in (None, self.description) else ""

    def on_setpoint(self, side: Side, setpoint: ToolCommand, now: float) -> str:
        """Take a setpoint that has just arrived."""
        self._latest[side] = now, setpoint
        before, self._source = self._source, setpoint.source
        if before is None or before == setpoint.source:
            return ""
        # A source that comes back was never replaced: the two are taking turns.
        came_back = setpoint.source in self._replaced
        self._replaced = {} if came_back else self._replaced | {before: now}
        self._source_changed = now
        return f"the simulator restarted, or {_SECOND_PUBLISHER}"

    def on_publishers(self, count: int, now: float) -> str:
        """Take the largest number of publishers on any tool's topic, killed ones included."""
        self._replaced = {
            old: at for old, at in self._replaced.items() if now - at < _PUBLISHER_LEASE
        }
        self._has_second_source = count > 1 + len(self._replaced)
        return f"the simulator restarted, or {_SECOND_PUBLISHER}" if self._has_second_source else ""

    def pose(self, side: Side, now: float) -> Joints | None:
        """Return a tool's setpoint in rad and m, if it is fit to follow."""
        arrival, setpoint = self._latest[side]
        sound = setpoint.valid and all(0.0 <= value <= 1.0 for value in setpoint.fractions)
        if self.description and sound and now - arrival <= SETPOINT_LIFETIME:
            return self.description.to_joints(setpoint.fractions)
        return None

    def is_heard(self, now: float) -> bool:
        """Tell whether a simulator is running."""
        oldest = min(arrival for arrival, _ in self._latest.values())
        return self.description is not None and now - oldest <= _SETTLING_TIME

    def objection(self, now: float) -> str:
        """Return why motion cannot be enabled, or an empty string."""
        if not self.is_heard(now):
            return "no simulator sends setpoints; start one"
        if self._has_second_source:
            return f"{_SECOND_PUBLISHER}; stop it (ROS takes 20 s to forget a killed one)"
        if now - self._source_changed < _SETTLING_TIME:
            return f"the simulator has only just restarted, or {_SECOND_PUBLISHER}; try again"
        return ""
