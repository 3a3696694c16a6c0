"""Scenes made by hand, for testing what reads them without a simulator."""

from dataclasses import replace
from types import SimpleNamespace

from lapsim_ros.core.geometry.kinematics import contact_point, tip_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Quaternion, Side
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.scene import Plant, RingState, RingStatus, Scene, ToolState
from lapsim_ros.ui.scene_view import scene_view
from lapsim_ros.ui.situation import Situation

TIMESTEP = 1 / 960


def tool_at(description, side, pose=None, **changes):
    pose = pose or description.neutral(side)
    tool = ToolState(
        command=ToolCommand.of(description.to_fractions(pose), source="test"),
        rig=RigMeasurement(),
        plant=Plant.KINEMATIC,
        setpoint=pose,
        measured=pose,
        tip=tip_point(description, side, pose),
        contact=contact_point(description, side, pose),
    )
    return replace(tool, **changes)


def ring_on(description, seat, **changes):
    ring = RingState(
        position=description.seats[seat],
        orientation=Quaternion(),
        status=RingStatus.SEATED,
        seat=seat,
        supported=True,
    )
    return replace(ring, **changes)


def first_scene(description, start_seats=None, **changes):
    seats = start_seats or description.seats_on(Side.LEFT)
    scene = Scene(
        stamp=1.0,
        simulator_id=7,
        step=1,
        physics_steps=32,
        timestep=TIMESTEP,
        directive=Directive(attempt=1, motion_allowed=True, start_seats=seats),
        max_rates=Joints(1.0, 1.0, 0.1, 3.0, 8.0),
        left=tool_at(description, Side.LEFT),
        right=tool_at(description, Side.RIGHT),
        rings=tuple(ring_on(description, seat) for seat in seats),
    )
    return replace(scene, **changes)


def view_of(description, scene, goals=(), aids=False):
    status = SimpleNamespace(goals=goals)
    return scene_view(Situation(description=description, scene=scene, status=status), aids=aids)


def ring_returns(scorer):
    return scorer.exercise.fill_in_directive(Directive()).ring_returns


class Script:
    """Acts out a run one scene at a time, and hands each scene to `observer`."""

    def __init__(self, description, observer, start_seats=None):
        self.description = description
        self.observer = observer
        self.scene = first_scene(description, start_seats)

    def step(self, **changes):
        scene = self.scene
        changes = {"step": scene.step + 1, "stamp": scene.stamp + scene.duration} | changes
        self.scene = replace(scene, **changes)
        return self.observer(self.scene)

    def wait(self, seconds):
        for _ in range(round(seconds / self.scene.duration)):
            self.step()

    def direct(self, **changes):
        return self.step(directive=replace(self.scene.directive, **changes))

    def tool(self, side, **changes):
        return self.step(**{side.value: replace(self.scene.tool(side), **changes)})

    def ring(self, index, state=None, **changes):
        rings = list(self.scene.rings)
        rings[index] = replace(state or rings[index], **changes)
        return self.step(rings=tuple(rings))

    def hold(self, index, *holders, supported=False, **changes):
        """Hold a ring high over where it was, or else at a `position`."""
        above = self.scene.rings[index].position._replace(z=self.description.board_top.z + 0.025)
        held = {"status": RingStatus.HELD, "holders": holders, "seat": NO_INDEX, "position": above}
        return self.ring(index, supported=supported, **held | changes)

    def let_go(self, index, status):
        return self.ring(index, status=status, holders=(), seat=NO_INDEX)

    def place(self, index, seat):
        last_return = self.scene.rings[index].last_return
        return self.ring(index, ring_on(self.description, seat, last_return=last_return))

    def carry(self, index, seat, *tools):
        """Lift a ring with the first tool, pass it to each next one, and seat it."""
        for side in tools:
            self.hold(index, side)
        return self.place(index, seat)
