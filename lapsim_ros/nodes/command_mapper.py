"""The `command_mapper` node: hands in, tool commands and finger flexion out."""

from lapsim_ros.control.mapper import SOURCE, CommandMapper
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Bool, JointState
from lapsim_ros.vision.flexion import FINGERS

_FINGER_NAMES = {side: tuple(f"{side}_{finger}" for finger in FINGERS) for side in Side}
_RECORD_WAIT = 3.0  # s that a restarted mapper gives the latched record to arrive


class CommandMapperNode:
    """Maps tracked hands to tool commands, one for each tool and frame."""

    def __init__(self, ports: Ports, settings: CommandMapperSettings) -> None:
        self._ports = ports
        self._mapper = CommandMapper(settings)
        self._refusal = ""
        self._started = ports.steady()
        self._live = False
        self._chosen = True
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in Side}
        self._flexions = {side: ports.publisher(topics.FLEXION[side]) for side in Side}
        self._in_use = ports.publisher(topics.CALIBRATION_IN_USE)
        ports.subscribe(topics.DESCRIPTION, self._on_description)
        ports.subscribe(topics.CALIBRATION, self._on_calibration)
        ports.subscribe(topics.DIRECTIVE, self._on_directive)
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.subscribe(topics.CLUTCH, self._on_clutch)
        ports.subscribe(topics.HANDS, self._on_hands)
        ports.on_settings(self._on_settings)

    def _on_settings(self, settings: CommandMapperSettings) -> None:
        self._mapper.settings = settings

    def _on_description(self, description: Description) -> None:
        self._mapper.description = description

    def _on_directive(self, directive: Directive) -> None:
        self._live = directive.motion_allowed
        self._mapper.obey(directive)

    def _on_choice(self, choice: TaskChoice) -> None:
        self._chosen = not choice.sets_aside(SOURCE)

    def _on_clutch(self, clutch: Bool) -> None:
        self._mapper.clutched = clutch.data

    def _on_calibration(self, record: Calibration) -> None:
        try:
            self._mapper.calibrate(record)
        except LapsimError as error:
            self._refusal = str(error)
        else:
            self._refusal = ""
            self._in_use.publish(record)
        self._report()

    def _on_hands(self, hands: Hands) -> None:
        outputs = self._mapper.update(hands) if self._chosen else {}
        for side, output in outputs.items():
            self._commands[side].publish(output.command)
        for side, output in outputs.items():
            if output.flexion:
                self._flexions[side].publish(
                    JointState(stamp=hands.stamp, name=_FINGER_NAMES[side], position=output.flexion)
                )
        self._report()

    def _report(self) -> None:
        mapper = self._mapper
        if not self._chosen:
            self._ports.report(Level.OK, "standing by, while the keyboard steers")
        elif self._refusal:
            self._ports.report(Level.WARN, self._refusal)
        elif not (mapper.record and mapper.record.hands):
            self._report_no_record()
        elif mapper.description is None:
            self._ports.report(Level.WARN, "no description has come; start the simulator")
        else:
            self._ports.report(Level.OK, "clutch held" if mapper.clutched else "steering")

    def _report_no_record(self) -> None:
        if self._live and self._ports.steady() - self._started > _RECORD_WAIT:
            self._ports.report(Level.WARN, "the calibration is missing; retry to calibrate again")
        else:
            self._ports.report(Level.OK, "waiting for a calibration")


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("command_mapper", CommandMapperSettings, CommandMapperNode)


if __name__ == "__main__":
    raise SystemExit(main())
