"""The simulation: the same inputs, in the same order, give the same steps bit for bit."""

from collections.abc import Callable
from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import contact_point, tip_point
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.model import SceneModel, Tool, with_tools
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import Contact, Limit, Plant, Scene, ToolState
from lapsim_ros.sim.gate import fault_in
from lapsim_ros.sim.inputs import NO_REFEREE, TIMESTEP, StepInputs
from lapsim_ros.sim.mechanics import Drive, Setup, Simulated, Start
from lapsim_ros.sim.resolver import LONGEST_MOVE, Request, Resolution, Resolver
from lapsim_ros.sim.settings import SimulatorSettings
from lapsim_ros.sim.shapes import shapes_of


class Session:
    """Steps an exercise, attempt after attempt, for the node, `Trainer` and scoring again alike.

    While motion is not allowed nothing changes but a rig's pose, so an attempt does not depend on
    how long its set-up took.
    """

    def __init__(
        self, settings: SimulatorSettings, exercise: type[Simulated], *, relieve_jaws: bool = True
    ) -> None:
        """Without `relieve_jaws` the physics is the first release's, for repeating its bags."""
        self.setup = Setup.from_settings(exercise, settings)
        self.description = description = self.setup.description
        self._exercise_type = exercise
        self._relieve_jaws = relieve_jaws
        self._coarse_walls = settings.coarse_walls
        self._rigs = [side for side in Side if side in settings.rig_tools]
        self._tools: tuple[Tool, ...] = ()
        self._things: object = None
        self.model_number = 0  # rises whenever `model` has become another
        self._inputs = StepInputs(physics_steps=1)
        self._step = 0
        self._resolved = {side: Resolution(description.neutral(side)) for side in Side}
        self._rig_poses = {side: description.neutral(side) for side in self._rigs}
        self._following: set[Side] = set()  # the rigs that did when motion was last allowed
        self._has_moved = False
        self._start_attempt(NO_REFEREE)

    @property
    def jaws_relieved(self) -> bool:
        """Whether jaws have had to slip, be untangled or be stopped, in this attempt."""
        return self._untangled or self._mechanics.jaws_relieved

    def model(self) -> SceneModel:
        """Return what is in the box, labelled with the last step."""
        exercise = self._exercise
        return SceneModel(
            stamp=self._inputs.stamp,
            simulator_id=self._inputs.simulator_id,
            first_step=self._step,
            exercise=exercise.exercise_name(),
            level=exercise.level,
            seed=self.setup.seed,
            has_object_states=exercise.has_object_states,
            mjcf=self.mjcf,
            shapes=shapes_of(self.mjcf),
            tools=self._tools,
            deformables=self._deformables,
        )

    def step(
        self, inputs: StepInputs, send: Callable[[Side, ToolCommand], object] | None = None
    ) -> Snapshot:
        """Take one step. `send` gets each setpoint before the physics runs, so that none waits."""
        self._resolve(inputs)
        if send:
            for side in Side:
                send(side, self.setpoint(side))
        if inputs.directive.motion_allowed:
            following = {side for side in self._rigs if _follows(inputs, side)}
            resuming = following - self._following if self._relieve_jaws else set()
            self._following = following
            drives = {
                side: Drive(self._felt_pose(side), self._opening(side), side in resuming)
                for side in Side
            }
            self._openings = {side: drive.opening for side, drive in drives.items()}
            self._mechanics.step(drives, inputs)
            self._reading = self._mechanics.read()
            self._mount(self._reading.hand_tools or self._tools)
        self._step = self._step + 1 if inputs.step is None else inputs.step
        return self._snapshot()

    def setpoint(self, side: Side) -> ToolCommand:
        """Return the last step's setpoint, as a rig gets it."""
        tool = self._inputs.tool(side)
        stamp, source = tool.command.stamp, f"simulator/{self._inputs.simulator_id}"
        if side in self._rigs and not tool.rig.valid:
            return ToolCommand.hold(stamp=stamp, source=source)
        fractions = self.description.to_fractions(self._resolved[side].pose)
        return ToolCommand.of(fractions, stamp=stamp, source=source)

    def _resolve(self, inputs: StepInputs) -> None:
        previous, self._inputs = self._inputs, inputs
        directive = inputs.directive
        for side in self._rigs:
            if (rig := inputs.tool(side).rig).valid:
                self._rig_poses[side] = rig.joints
        new_attempt = (directive.attempt, directive.start_seats) != self._attempt
        first_move = directive.motion_allowed and (new_attempt or not self._has_moved)
        if new_attempt or (first_move and self._rigs):  # Only a rig can have moved since.
            self._start_attempt(directive)
        for side in self._rigs:
            if first_move or not (_follows(previous, side) and _follows(inputs, side)):
                self._resolved[side] = Resolution(self.description.clamp(self._rig_poses[side]))
        if directive.motion_allowed:
            self._has_moved = True
            requests = {side: self._request(side) for side in Side}
            seconds = inputs.physics_steps * TIMESTEP
            self._resolved = self._resolver.resolve(requests, inputs.max_rates, seconds)
            self._untangled |= self._resolver.has_untangled

    def _snapshot(self) -> Snapshot:
        inputs = self._inputs
        scene = Scene(
            stamp=inputs.stamp,
            simulator_id=inputs.simulator_id,
            step=self._step,
            physics_steps=inputs.physics_steps,
            timestep=TIMESTEP,
            directive=inputs.directive,
            max_rates=inputs.max_rates,
            left=self._tool_state(Side.LEFT),
            right=self._tool_state(Side.RIGHT),
            rings=self._reading.rings,
            contacts=self._contacts(),
        )
        if not self._exercise.has_object_states:
            return Snapshot(scene)
        objects = replace(
            self._reading.objects,
            stamp=scene.stamp,
            simulator_id=scene.simulator_id,
            step=scene.step,
            attempt=inputs.directive.attempt,
        )
        return Snapshot(scene, objects)

    def _start_attempt(self, directive: Directive) -> None:
        description = self.description
        for side in Side:
            if side not in self._rigs:
                self._resolved[side] = Resolution(description.neutral(side))
        poses = {side: self._felt_pose(side) for side in Side}
        setup = replace(self.setup, attempt=directive.attempt, directive=directive)
        self._exercise = self._exercise_type(setup)
        self.mjcf, self._deformables = self._exercise.model(), tuple(self._exercise.deformables())
        self.model_number += self._things != (self.mjcf, self._deformables)
        self._things = self.mjcf, self._deformables
        self._mount(self._exercise.hand_tools())
        start = Start(self._boxes, poses, self.mjcf, self._relieve_jaws)
        self._mechanics = self._exercise.make_mechanics(start)
        self._openings = {side: description.to_fractions(poses[side]).jaw for side in Side}
        self._reading = self._mechanics.read()
        self._attempt = (directive.attempt, directive.start_seats)
        self._has_moved = self._untangled = False

    def _mount(self, tools: tuple[Tool, ...]) -> None:
        """Give the constraints the dimensions of the instruments in use."""
        if tools == self._tools:
            return
        self._tools, self._boxes = tools, with_tools(self.description, tools)
        self._resolver = Resolver(
            self.description,
            self._rigs,
            tools=tools,
            untangle=self._relieve_jaws,
            coarse_walls=self._coarse_walls,
        )
        self.model_number += 1

    def _request(self, side: Side) -> Request:
        start, command = self._resolved[side].pose, self._inputs.tool(side).command
        target = start
        if command.valid and not fault_in(command) and not self._is_parked(side):
            target = self.description.clamp(self.description.to_joints(command.fractions))
        if not self._reading.tools[side].has_jaws:
            target = target._replace(jaw=self.description.low.jaw)
        load = self._reading.tools[side].load
        if load and side in self._rigs:  # A rig's own jaws have nothing between them.
            load = load._replace(jaw=0.0)
        return Request(start, target, load, self._rig_poses.get(side))

    def _felt_pose(self, side: Side) -> Joints:
        """Return where objects should feel a tool: a rig where it is, not where it is sent."""
        return self._rig_poses.get(side, self._resolved[side].pose)

    def _opening(self, side: Side) -> float:
        """Follow the jaw command itself, so that jaws with no room to open can still let go."""
        description, inputs = self.description, self._inputs
        opening, command = self._openings[side], inputs.tool(side).command
        if side in self._rigs and self._reading.tools[side].has_jaws:
            return description.to_fractions(self._rig_poses[side]).jaw
        if not command.valid or fault_in(command):
            return opening
        seconds = min(inputs.physics_steps * TIMESTEP, LONGEST_MOVE)
        most = inputs.max_rates.jaw * seconds / (description.high.jaw - description.low.jaw)
        return min(max(command.jaw, opening - most), opening + most)

    def _is_parked(self, side: Side) -> bool:
        return side in self._rigs and not _follows(self._inputs, side)

    def _tool_state(self, side: Side) -> ToolState:
        tool, reading = self._inputs.tool(side), self._reading.tools[side]
        measured = self._rig_poses.get(side, reading.pose)
        limits = self._resolved[side].limits if self._inputs.directive.motion_allowed else ()
        return ToolState(
            command=tool.command,
            rig=tool.rig,
            plant=Plant.RIG if side in self._rigs else self._mechanics.plant,
            setpoint=self._resolved[side].pose,
            measured=measured,
            tip=tip_point(self.description, side, measured),
            contact=contact_point(self._boxes[side], side, measured),
            ignored=tool.ignored,
            limits=(Limit.RIG,) if self._is_parked(side) else limits,
            grip_force=reading.grip_force,
            ring_in_reach=reading.ring_in_reach,
        )

    def _contacts(self) -> tuple[Contact, ...]:
        """Return the contacts with a force, and the constraints that have no such contact."""
        felt = self._reading.contacts
        touched = {(contact.tool, contact.other) for contact in felt}
        stops = (contact for side in Side for contact in self._resolved[side].contacts)
        return (*felt, *(stop for stop in stops if (stop.tool, stop.other) not in touched))


def _follows(inputs: StepInputs, side: Side) -> bool:
    rig = inputs.tool(side).rig
    return rig.valid and rig.following
