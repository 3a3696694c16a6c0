"""What has arrived since the last step, and what of it is in force. Times are local, in seconds."""

from dataclasses import replace

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.sim.gate import CommandGate, MeasurementGate
from lapsim_ros.sim.inputs import NO_REFEREE, ToolInputs
from lapsim_ros.sim.settings import SimulatorSettings

NOT_ALLOWED = "motion is not allowed"
REFEREE_SILENT = "the referee is silent, so the tools hold"


class Inbox:
    """Collects commands, measurements and directives. `urgent` says that a step should not wait."""

    def __init__(self, settings: SimulatorSettings) -> None:
        self.commands = {side: CommandGate() for side in Side}
        self.rigs = {side: MeasurementGate() for side in Side}
        self.urgent = False
        self._new: set[Side] = set()
        self._referee_timeout = settings.referee_timeout
        self._directive = Directive() if settings.wait_for_referee else NO_REFEREE
        self._referee_heard: float | None = None

    def offer_directive(self, directive: Directive, now: float) -> None:
        """Take the referee's word."""
        self._directive, self._referee_heard = directive, now

    def offer_command(self, side: Side, command: ToolCommand, now: float) -> None:
        """Take a command. It is urgent unless its partner for the other tool is still to come."""
        if not self.commands[side].offer(command, now):
            return
        self._new.add(side)
        other = self.commands[side.other]
        paired = side.other in self._new or 0 < command.stamp == other.in_force(now).stamp
        self.urgent |= paired or not other.hears(command.source, now)

    def take(self, now: float) -> tuple[Directive, dict[Side, ToolInputs]]:
        """Return what is in force for a step."""
        self.urgent = False
        self._new.clear()
        directive = self._directive
        blocked = "" if directive.motion_allowed else NOT_ALLOWED
        if self._referee_is_silent(now):
            directive, blocked = replace(directive, motion_allowed=False), REFEREE_SILENT
        return directive, {side: self._tool(side, blocked, now) for side in Side}

    def complaints(self, now: float) -> list[str]:
        """Return what a person should put right."""
        found = [REFEREE_SILENT] if self._referee_is_silent(now) else []
        return found + [
            f"ignoring commands on {side}/command: {complaint}"
            for side, gate in self.commands.items()
            if (complaint := gate.complaint(now))
        ]

    def _tool(self, side: Side, blocked: str, now: float) -> ToolInputs:
        gate = self.commands[side]
        command = gate.in_force(now)
        ignored = gate.ignored(now) or (blocked if command.valid else "")
        return ToolInputs(command=command, ignored=ignored, rig=self.rigs[side].in_force(now))

    def _referee_is_silent(self, now: float) -> bool:
        return (
            self._referee_heard is not None
            and 0 < self._referee_timeout < now - self._referee_heard
        )
