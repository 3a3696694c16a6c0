"""Which of the messages that arrive for a tool are believed. Times are local, in seconds."""

import math
from collections import deque
from dataclasses import replace

from lapsim_ros.core.types.basics import Joints
from lapsim_ros.core.types.commands import COMMAND_LIFETIME, RigMeasurement, ToolCommand

MEASUREMENT_LIFETIME = 0.25  # s after its arrival
EXPIRED = f"the last command is over {COMMAND_LIFETIME} s old"

_ROUNDING = 1e-9  # a fraction this far outside 0..1 is a sender's rounding error
# Two publishers under one name show as a target that keeps leaping to and fro.
_LEAP = 0.05  # of a joint's range, from one command to the next
_LEAPS_OF_A_CONTEST = 4
_CONTEST_SECONDS = 1.0


def fault_in(command: ToolCommand) -> str:
    """Return what is wrong with a command's numbers, or an empty string."""
    for joint, value in zip(Joints._fields, command.fractions, strict=True):
        if not -_ROUNDING <= value <= 1 + _ROUNDING:
            found = "out of range" if math.isfinite(value) else "not a finite number"
            return f"{joint} is {found}; send 0 to 1"
    return ""


class CommandGate:
    """Follows one source's commands for one tool, until that source goes stale.

    Stamps are compared only with each other, since the sender's clock need not match ours.
    """

    def __init__(self) -> None:
        self.publishers = 1
        self._command = ToolCommand.hold()
        self._arrived = -math.inf
        self._claimed = -math.inf  # when the source last sent a target, not just a hold
        self._newest_stamp = 0.0
        self._stamp_behind = math.inf  # the last stamp refused for going back
        self._refusal = ""
        self._refused = -math.inf
        self._leaps: deque[float] = deque(maxlen=_LEAPS_OF_A_CONTEST)
        self._last_leap = 0.0

    def offer(self, command: ToolCommand, now: float) -> bool:
        """Take a command that has just arrived, and tell whether it was accepted."""
        if refusal := self._refusal_of(command, now):
            self._refusal, self._refused = refusal, now
            return False
        if command.source != self._command.source:
            self._newest_stamp = 0.0
        if command.valid:
            self._note_leap(command, now)
            self._claimed, self._stamp_behind = now, math.inf
            self._newest_stamp = command.stamp or self._newest_stamp
        else:
            command = ToolCommand.hold(stamp=command.stamp, source=command.source)
        self._command, self._arrived = command, now
        return True

    def in_force(self, now: float) -> ToolCommand:
        """Return the command to follow, which is a hold if there is none."""
        if now - self._arrived > COMMAND_LIFETIME:
            return ToolCommand.hold()
        if self._contested(now):
            return ToolCommand.hold(stamp=self._command.stamp, source=self._command.source)
        return self._command

    def hears(self, source: str, now: float) -> bool:
        """Tell whether the command in force, be it a hold, comes from this source."""
        return self._command.source == source and now - self._arrived <= COMMAND_LIFETIME

    def complaint(self, now: float) -> str:
        """Return why commands were lately refused, or an empty string."""
        if self._contested(now):
            return f"two publishers send as '{self._command.source}'; give each its own source"
        return self._refusal if now - self._refused <= COMMAND_LIFETIME else ""

    def ignored(self, now: float) -> str:
        """Return the complaint, or else whether the last target has expired."""
        expired = self._command.valid and now - self._arrived > COMMAND_LIFETIME
        return self.complaint(now) or (EXPIRED if expired else "")

    def _refusal_of(self, command: ToolCommand, now: float) -> str:
        followed = self._command.source
        claimed = now - self._claimed <= COMMAND_LIFETIME
        if command.source != followed and claimed:
            return f"following source '{followed}', not '{command.source}'; stop one of them"
        if not command.valid:
            return ""
        if fault := fault_in(command):
            return fault
        if command.source != followed or not command.stamp or command.stamp > self._newest_stamp:
            return ""
        if command.stamp == self._newest_stamp:
            return "the stamp repeats; stamp each command anew, or leave the stamp zero"
        # Stamps that run on from an earlier time, with no word from the later one: a clock was set.
        clock_was_set = not claimed and command.stamp > self._stamp_behind
        self._stamp_behind = command.stamp
        return "" if clock_was_set else "the stamp goes back; waiting for the sender's clock"

    def _note_leap(self, command: ToolCommand, now: float) -> None:
        if self.publishers > 1 and self._command.valid and self.hears(command.source, now):
            aims = zip(command.fractions[:3], self._command.fractions[:3], strict=True)
            changes = [new - old for new, old in aims]
            leap = max(changes, key=abs)
            if abs(leap) > _LEAP and leap * self._last_leap <= 0:
                self._leaps.append(now)
                self._last_leap = leap

    def _contested(self, now: float) -> bool:
        return len(self._leaps) == _LEAPS_OF_A_CONTEST and now - self._leaps[0] <= _CONTEST_SECONDS


class MeasurementGate:
    """Keeps a rig's latest sound measurement while it is fresh."""

    def __init__(self) -> None:
        self._measurement = RigMeasurement()
        self._arrived = -math.inf

    def offer(self, measurement: RigMeasurement, now: float) -> None:
        """Take a measurement that has just arrived."""
        if measurement.valid and all(map(math.isfinite, measurement.joints)):
            self._measurement, self._arrived = measurement, now
        elif not measurement.following:
            self._measurement = replace(self._measurement, following=False)

    def in_force(self, now: float) -> RigMeasurement:
        """Return the measurement, which is not valid if there is none."""
        fresh = now - self._arrived <= MEASUREMENT_LIFETIME
        return self._measurement if fresh else RigMeasurement()
