"""The simulation: the same inputs, in the same order, give the same scenes bit for bit."""

from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along, contact_point, tip_point
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive, RingReturn
from lapsim_ros.core.types.scene import Contact, Limit, Plant, Scene, ToolState
from lapsim_ros.exercises.peg_transfer.snap import SnapMechanics
from lapsim_ros.sim.assisted import AssistedGrasp
from lapsim_ros.sim.clearance import Load
from lapsim_ros.sim.dynamics import DynamicMechanics
from lapsim_ros.sim.friction import FrictionGrasp
from lapsim_ros.sim.gate import fault_in
from lapsim_ros.sim.inputs import NO_REFEREE, TIMESTEP, StepInputs
from lapsim_ros.sim.mechanics import Drive, Mechanics, Poses
from lapsim_ros.sim.resolver import LONGEST_MOVE, Request, Resolution, Resolver
from lapsim_ros.sim.settings import SimulatorSettings


class Session:
    """Both tools and the rings.

    A step has two phases, so that setpoints can go out before the physics runs: `resolve`, then
    `advance`. While motion is not allowed nothing changes but a rig's pose, so an attempt does not
    depend on how long its set-up took.
    """

    def __init__(self, settings: SimulatorSettings, *, relieve_jaws: bool = True) -> None:
        """Without `relieve_jaws` the physics is the first release's, for repeating its bags."""
        self._relieve_jaws = relieve_jaws
        self.description = description = settings.box.describe(settings.grasp)
        self._rigs = [side for side in Side if side in settings.rig_tools]
        self._resolver = Resolver(description, self._rigs, untangle=relieve_jaws)
        self._inputs = StepInputs(physics_steps=1)
        self._step = 0
        self._resolved = {side: Resolution(description.neutral(side)) for side in Side}
        self._rig_poses = {side: description.neutral(side) for side in self._rigs}
        self._has_moved = False
        self._last_returns: list[int] = []
        self._start_attempt(NO_REFEREE)

    @property
    def jaws_relieved(self) -> bool:
        """Whether jaws have had to slip, be untangled or be stopped, in this attempt."""
        return self._untangled or self._mechanics.jaws_relieved

    def step(self, inputs: StepInputs) -> Scene:
        """Take one whole step."""
        self.resolve(inputs)
        return self.advance()

    def resolve(self, inputs: StepInputs) -> dict[Side, ToolCommand]:
        """Begin a step, and return each tool's setpoint, stamped like its command."""
        previous, self._inputs = self._inputs, inputs
        directive = inputs.directive
        for side in self._rigs:
            if (rig := inputs.tool(side).rig).valid:
                self._rig_poses[side] = rig.joints
        new_attempt = (directive.attempt, directive.start_seats) != self._attempt
        first_move = directive.motion_allowed and (new_attempt or not self._has_moved)
        if new_attempt or first_move:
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
        return {side: self._setpoint(side) for side in Side}

    def advance(self) -> Scene:
        """Finish the step that `resolve` began."""
        inputs = self._inputs
        if inputs.directive.motion_allowed:
            for request in inputs.directive.ring_returns:
                self._return_ring(request)
            drives = {side: Drive(self._felt_pose(side), self._opening(side)) for side in Side}
            self._openings = {side: drive.opening for side, drive in drives.items()}
            self._mechanics.advance(drives, inputs.max_rates, inputs.physics_steps)
            self._reading = self._mechanics.read()
        self._step = self._step + 1 if inputs.step is None else inputs.step
        rings = zip(self._reading.rings, self._last_returns, strict=True)
        return Scene(
            stamp=inputs.stamp,
            simulator_id=inputs.simulator_id,
            step=self._step,
            physics_steps=inputs.physics_steps,
            timestep=TIMESTEP,
            directive=inputs.directive,
            max_rates=inputs.max_rates,
            left=self._tool_state(Side.LEFT),
            right=self._tool_state(Side.RIGHT),
            rings=tuple(replace(ring, last_return=last) if last else ring for ring, last in rings),
            contacts=self._contacts(),
        )

    def _start_attempt(self, directive: Directive) -> None:
        description = self.description
        for side in Side:
            if side not in self._rigs:
                self._resolved[side] = Resolution(description.neutral(side))
        seats = _start_seats(description, directive)
        poses = {side: self._felt_pose(side) for side in Side}
        self._mechanics = self._mechanics_for(poses, seats)
        self._openings = {side: description.to_fractions(poses[side]).jaw for side in Side}
        self._reading = self._mechanics.read()
        self._attempt = (directive.attempt, directive.start_seats)
        self._has_moved = self._untangled = False
        self._last_returns = [0] * len(seats)
        self._answered_returns = [0] * len(seats)

    def _mechanics_for(self, poses: Poses, seats: list[int]) -> Mechanics:
        description = self.description
        if description.grasp == "snap":
            return SnapMechanics(description, poses, seats)
        grasp = AssistedGrasp if description.grasp == "assisted" else FrictionGrasp
        return DynamicMechanics(description, grasp, poses, seats, relieve_jaws=self._relieve_jaws)

    def _request(self, side: Side) -> Request:
        start, command = self._resolved[side].pose, self._inputs.tool(side).command
        target = start
        if command.valid and not fault_in(command) and not self._is_parked(side):
            target = self.description.clamp(self.description.to_joints(command.fractions))
        return Request(start, target, self._load(side), self._rig_poses.get(side))

    def _load(self, side: Side) -> Load | None:
        for ring in self._reading.rings:
            if side in ring.holders:
                pose = self._reading.tools[side].pose
                offset = along(ring.position, contact_point(self.description, side, pose), -1.0)
                # A rig's own jaws have no ring between them.
                propped = self.description.grasp == "friction" and side not in self._rigs
                return Load(offset, ring.orientation, pose.jaw if propped else 0.0)
        return None

    def _felt_pose(self, side: Side) -> Joints:
        """Return where the rings should feel a tool: a rig where it is, not where it is sent."""
        return self._rig_poses.get(side, self._resolved[side].pose)

    def _opening(self, side: Side) -> float:
        """Follow the jaw command itself, so that jaws with no room to open can still let go."""
        description, inputs = self.description, self._inputs
        opening, command = self._openings[side], inputs.tool(side).command
        if side in self._rigs:
            return description.to_fractions(self._rig_poses[side]).jaw
        if not command.valid or fault_in(command):
            return opening
        seconds = min(inputs.physics_steps * TIMESTEP, LONGEST_MOVE)
        most = inputs.max_rates.jaw * seconds / (description.high.jaw - description.low.jaw)
        return min(max(command.jaw, opening - most), opening + most)

    def _return_ring(self, request: RingReturn) -> None:
        """Refuse a held ring for good; let any other wait until its seat is free."""
        ring, rings = request.ring, self._reading.rings
        known = 0 <= ring < len(rings) and 0 <= request.seat < len(self.description.seats)
        if not known or request.number <= self._answered_returns[ring]:
            return
        if rings[ring].holders:
            self._answered_returns[ring] = request.number
        elif self._mechanics.return_ring(ring, request.seat):
            self._answered_returns[ring] = self._last_returns[ring] = request.number

    def _is_parked(self, side: Side) -> bool:
        return side in self._rigs and not _follows(self._inputs, side)

    def _setpoint(self, side: Side) -> ToolCommand:
        tool = self._inputs.tool(side)
        stamp, source = tool.command.stamp, f"simulator/{self._inputs.simulator_id}"
        if side in self._rigs and not tool.rig.valid:
            return ToolCommand.hold(stamp=stamp, source=source)
        fractions = self.description.to_fractions(self._resolved[side].pose)
        return ToolCommand.of(fractions, stamp=stamp, source=source)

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
            contact=contact_point(self.description, side, measured),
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


def _start_seats(description: Description, directive: Directive) -> list[int]:
    if directive.attempt == 0 and not directive.start_seats:
        return list(description.seats_on(Side.LEFT))
    seats = dict.fromkeys(directive.start_seats)
    return [seat for seat in seats if 0 <= seat < len(description.seats)]
