"""The `simulator` node: commands in; setpoints, joint states and the scene out."""

import secrets
from dataclasses import replace
from functools import partial

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.fit import misfits, out_of_reach
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import JOINT_NAMES, Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.health import HEARTBEAT_PERIOD, Level
from lapsim_ros.core.types.objects import NO_OBJECTS, Snapshot
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.exercises.catalogue import ANY_PEG_TASK, find_exercise, follow_choice
from lapsim_ros.sim.gate import CommandGate
from lapsim_ros.sim.inbox import Inbox
from lapsim_ros.sim.inputs import StepInputs
from lapsim_ros.sim.pacing import Pacer
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import STANDARD, SimulatorSettings


class SimulatorNode:
    """Steps the exercise when commands arrive, and on a timer otherwise."""

    def __init__(self, ports: Ports, settings: SimulatorSettings, simulator_id: int = 0) -> None:
        self._ports = ports
        # On a virtual clock the start time tells simulators apart, and runs stay repeatable.
        self._id = simulator_id or round(ports.now() * 1000) % 2**32
        self._max_rates = settings.max_rates.joints
        self._settings = self._at_start = settings
        self._choice: TaskChoice | None = None
        self._source = ""
        self._box: Description | None = None  # that the source stands for
        self._inbox = Inbox(settings)
        self._pacer = Pacer(settings.rate, ports.steady())

        self._setpoints = {side: ports.publisher(topics.SETPOINT[side]) for side in Side}
        self._joint_states = ports.publisher(topics.JOINT_STATES)
        self._scenes = ports.publisher(topics.SCENE)
        self._models = ports.publisher(topics.SCENE_MODEL)
        self._objects = ports.publisher(topics.OBJECTS)
        self._descriptions = ports.publisher(topics.DESCRIPTION)
        self._in_use = ports.publisher(topics.CHOICE_IN_USE)
        self._set_up()

        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.subscribe(topics.DIRECTIVE, self._on_directive)
        for side in Side:
            ports.subscribe(topics.COMMAND[side], partial(self._on_command, side))
            if side in settings.rig_tools:
                ports.subscribe(topics.MEASURED[side], partial(self._on_measurement, side))
        ports.every(1 / settings.rate, self._step_if_due)
        ports.every(HEARTBEAT_PERIOD / 2, self._report)
        ports.check_settings(self._check_settings)
        ports.on_settings(self._on_settings)

    def _set_up(self) -> None:
        settings = self._settings
        self._session = Session(settings, find_exercise(settings.exercise or ANY_PEG_TASK))
        if (box := replace(self._session.description, seats=())) != self._box:
            # A setpoint can overtake the description, and a rig is disabled by a new source.
            self._box, self._source = box, ""
        self._announced_model, self._checked_mjcf = 0, ""
        self._described_at = self._ports.now()
        self._descriptions.publish(replace(self._session.description, stamp=self._described_at))
        for misfit in misfits(self._session.description):
            self._ports.log(misfit, Level.WARN)

    def _on_choice(self, choice: TaskChoice) -> None:
        """Take up another exercise as a new simulator would, with an id of its own."""
        before = self._choice
        if before and choice.number < before.number:
            return  # from a restarted referee, which has yet to hear of the last one's choice
        self._choice = choice
        if before and before.input != choice.input:  # The last input's claim ends at once.
            self._inbox.commands = {side: CommandGate() for side in Side}
        if not choice.number:
            return
        if not before or (before.task, before.level) != (choice.task, choice.level):
            try:
                exercise = follow_choice(choice.task, self._at_start.exercise)
            except LapsimError as error:
                self._ports.log(f"ignoring {topics.CHOICE.name}: {error}", Level.WARN)
                return
            levels = find_exercise(exercise or ANY_PEG_TASK).levels
            level = choice.level if choice.level in levels else STANDARD
            self._settings = replace(self._settings, exercise=exercise, level=level)
            self._ports.set_parameters(self._ports.name, {"exercise": exercise, "level": level})
            self._id = self._id % (2**32 - 1) + 1
            self._set_up()
        self._in_use.publish(replace(choice, stamp=self._described_at, simulator_id=self._id))

    def _check_settings(self, settings: SimulatorSettings) -> None:
        if (settings.exercise, settings.level) != (self._settings.exercise, self._settings.level):
            raise LapsimError("the simulator follows the referee; set its 'task' or 'level'")

    def _on_settings(self, settings: SimulatorSettings) -> None:
        self._max_rates = settings.max_rates.joints

    def _on_directive(self, directive: Directive) -> None:
        self._inbox.offer_directive(directive, self._ports.steady())

    def _on_measurement(self, side: Side, measurement: RigMeasurement) -> None:
        self._inbox.rigs[side].offer(measurement, self._ports.steady())

    def _on_command(self, side: Side, command: ToolCommand) -> None:
        if self._choice and self._choice.sets_aside(command.source):
            return
        self._inbox.offer_command(side, command, self._ports.steady())
        if self._inbox.urgent:
            self._step_if_due()

    def _step_if_due(self) -> None:
        now = self._ports.steady()
        if not (physics_steps := self._pacer.take(now, urgent=self._inbox.urgent)):
            return
        directive, tools = self._inbox.take(now)
        inputs = StepInputs(
            physics_steps=physics_steps,
            directive=directive,
            max_rates=self._max_rates,
            left=tools[Side.LEFT],
            right=tools[Side.RIGHT],
            stamp=self._ports.now(),
            simulator_id=self._id,
        )
        self._publish(self._session.step(inputs, self._send_setpoint))

    def _send_setpoint(self, side: Side, setpoint: ToolCommand) -> None:
        # A rig is disabled when its source changes, and the same box is no reason for that.
        self._source = self._source or setpoint.source
        self._setpoints[side].publish(replace(setpoint, source=self._source))

    def _publish(self, seen: Snapshot) -> None:
        scene = seen.scene
        if self._session.model_number != self._announced_model:
            self._announced_model = self._session.model_number
            self._models.publish(model := self._session.model())
            if seen.objects is not NO_OBJECTS and model.mjcf != self._checked_mjcf:
                self._checked_mjcf = model.mjcf  # and not again for another tool
                if far := out_of_reach(self._session.description, model, seen.objects):
                    self._ports.log(far, Level.WARN)
        if seen.objects is not NO_OBJECTS:
            self._objects.publish(seen.objects)
        position = (*scene.left.measured, *scene.right.measured)
        self._joint_states.publish(
            JointState(stamp=scene.stamp, name=JOINT_NAMES, position=position)
        )
        self._scenes.publish(scene)

    def _report(self) -> None:
        for side, gate in self._inbox.commands.items():
            gate.publishers = self._ports.count_publishers(topics.COMMAND[side])
        complaints = self._inbox.complaints(self._ports.steady())
        level = Level.WARN if complaints else Level.OK
        self._ports.report(level, "; ".join(complaints) or "running", simulator_id=self._id)


def main() -> int:
    """Run the node under an id of its own, by which the others notice a restart."""
    from lapsim_ros.runtime.ros.process import run_node

    wiring = partial(SimulatorNode, simulator_id=1 + secrets.randbelow(2**32 - 1))
    return run_node("simulator", SimulatorSettings, wiring)


if __name__ == "__main__":
    raise SystemExit(main())
