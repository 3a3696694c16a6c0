"""The MuJoCo simulation of one attempt, in the trainer's own terms."""

import copy
import functools
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import orientation, tip_point, tool_points
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.sim import exercise_model, mjcf
from lapsim_ros.sim.inputs import TIMESTEP
from lapsim_ros.sim.jaw_relief import JawRelief
from lapsim_ros.sim.mechanics import Poses, Start
from lapsim_ros.sim.physics_model import Layer, physics_xml
from lapsim_ros.sim.shapes import compile_model

_TOOLS = len(Side) * mjcf.TOOL_COORDINATES  # entries before the objects', in `qpos` and in `qvel`
_FIRST = {side: index * mjcf.TOOL_COORDINATES for index, side in enumerate(Side)}
_FAR = 1.0  # m
_WAKING_FORCE = 1e-12  # N; any applied force keeps a body awake
_RODS = (mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_CYLINDER)


class Pose(NamedTuple):
    """A free body's position and attitude."""

    position: Point
    orientation: Quaternion


class Part(NamedTuple):
    """What a geom belongs to: a free body by its index, a tool and its jaw, or a fixed thing."""

    name: str
    body: int = NO_INDEX
    side: Side | None = None
    jaw: str = ""


class ContactPoint(NamedTuple):
    """One point of contact, with its normal force in newtons. Each is listed both ways round."""

    part: Part
    other: Part
    position: Point
    force: float


class Bodies:
    """Steps the physics. `tools`, `poses` and `points` hold the state after the last step.

    Free bodies go by their index in `names`.
    """

    def __init__(self, start: Start) -> None:
        self.boxes, self.start_poses = start.boxes, start.poses
        self.names = exercise_model.free_bodies(start.mjcf)
        compiled, self._parts = _compiled(physics_xml(start.boxes, self.names), start.mjcf)
        self.model = model = copy.copy(compiled)
        self.data = data = mujoco.MjData(model)
        self._geoms = [
            [geom for geom, part in enumerate(self._parts) if part.body == body]
            for body in range(len(self.names))
        ]
        self._tool_geoms = [geom for geom, part in enumerate(self._parts) if part.side]
        self._layers = model.geom_conaffinity.copy()
        jaws = [geom for geom, part in enumerate(self._parts) if part.jaw]
        self._relief = JawRelief(model, jaws) if start.relieve_jaws and start.collides else None
        if not start.collides:
            model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        self._welds = [
            {
                carrier: int(model.eq(f"weld_{body}_{carrier or 'world'}").id)
                for carrier in (*Side, None)
            }
            for body in range(len(self.names))
        ]
        self._jaw_limits: dict[Side, tuple[float, float]] = {}
        self._tied: set[int] = set()
        self._just_put: set[int] = set()
        data.qpos[:_TOOLS] = data.act[:] = _coordinates(start.poses)
        mujoco.mj_kinematics(model, data)
        self._observe()

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has yet had to slip, or to be held at its end stop."""
        return bool(self._relief and self._relief.has_acted)

    def step(self, poses: Poses, physics_steps: int) -> None:
        """Run the physics while the servos' targets move evenly to these poses."""
        data = self.data
        # Each servo integrates its control into its target, which is `act`.
        data.ctrl[:] = (_coordinates(poses) - data.act) / (physics_steps * TIMESTEP)
        self._keep_awake()
        if self._relief:
            self._relief.step(data, physics_steps)
        else:
            mujoco.mj_step(self.model, data, physics_steps)
        self._observe()

    def limit_jaws(self, side: Side, closing: float, opening: float) -> None:
        """Set the most force at each jaw's end, in newtons."""
        if self._jaw_limits.get(side) == (closing, opening):
            return
        self._jaw_limits[side] = closing, opening
        jaws, length = _FIRST[side] + Joints._fields.index("jaw"), self.boxes[side].jaw_length
        self.model.actuator_forcerange[jaws : jaws + 2] = (-closing * length, opening * length)

    def radius(self, body: int) -> float:
        """Return how far a body reaches from its origin, at most, in metres."""
        geoms = self._geoms[body]
        offsets = np.linalg.norm(self.data.geom_xpos[geoms] - self.poses[body].position, axis=1)
        return float(np.max(offsets + self.model.geom_rbound[geoms], initial=0.0))

    def nearest_hold(self, body: int, point: Point) -> tuple[Point, float]:
        """Return where jaws at a point would hold a body, and half its thickness there.

        That is the nearest place on the axis of a rod, or the centre of any other geom.
        """
        holds = []
        for geom in self._geoms[body]:
            centre, size = self.data.geom_xpos[geom], self.model.geom_size[geom]
            if is_rod := int(self.model.geom_type[geom]) in _RODS:
                axis = self.data.geom_xmat[geom, 2::3]
                centre = centre + axis * min(max(axis @ (point - centre), -size[1]), size[1])
            half = size[0] if is_rod else min(size[size > 0])
            holds.append((Point(*centre.tolist()), float(half)))
        return min(holds, key=lambda hold: math.dist(hold[0], point) - hold[1])

    def speed(self, body: int, radius: float) -> float:
        """Return the speed of a body's fastest point within a radius, in m/s."""
        velocity = self.data.qvel[_TOOLS + 6 * body :][:6].tolist()
        return math.hypot(*velocity[:3]) + radius * math.hypot(*velocity[3:])

    def supports(self) -> dict[int, set[Part]]:
        """Return what each free body touches, with an empty set for any other."""
        parts: dict[int, set[Part]] = defaultdict(set)
        for point in self.points:
            if point.part.body != NO_INDEX:
                parts[point.part.body].add(point.other)
        return parts

    def is_asleep(self, body: int) -> bool:
        """Tell whether MuJoCo has found a body at rest. It then reports no contact for it."""
        return bool(self.data.tree_asleep[len(Side) + body] >= 0)

    def put(self, body: int, pose: Pose) -> None:
        """Lay a body still in a pose."""
        self.poses[body] = pose
        values = (*pose.position, *mjcf.scalar_first(pose.orientation))
        self.data.qpos[_TOOLS + 7 * body :][:7] = values
        self.data.qvel[_TOOLS + 6 * body :][:6] = 0.0
        self._just_put.add(body)

    def put_tool(self, side: Side, pose: Joints) -> None:
        """Set a tool and its servos' targets still in a pose, whatever lies in between."""
        joints = slice(_FIRST[side], _FIRST[side] + mjcf.TOOL_COORDINATES)
        self.data.qpos[joints] = self.data.act[joints] = mjcf.coordinates(pose)
        self.data.qvel[joints] = 0.0
        self.tools[side] = pose

    def tie(self, body: int, wanted: Pose, side: Side | None, tool: Joints | None) -> None:
        """Pull a body to a pose: that which it has when a tool stands at `tool`, or a fixed one."""
        position, attitude = wanted
        if side and tool:
            to_tool = rotation.inverse(orientation(tool))
            tip = tip_point(self.boxes[side], side, tool)
            offset = Point(position.x - tip.x, position.y - tip.y, position.z - tip.z)
            position, attitude = (
                rotation.rotate(to_tool, offset),
                rotation.compose(to_tool, attitude),
            )
        weld = self._welds[body][side]
        self.untie(body)
        self.model.eq_data[weld, :10] = (0.0, 0.0, 0.0, *position, *mjcf.scalar_first(attitude))
        self.data.eq_active[weld] = True
        self._tied.add(body)

    def untie(self, body: int) -> None:
        """Leave a body to gravity and contact."""
        for weld in self._welds[body].values():
            self.data.eq_active[weld] = False
        self._tied.discard(body)

    def let_tools_touch(self, body: int, *, touch: bool) -> None:
        """Switch the collisions between a body and both tools."""
        geoms = self._geoms[body]
        self.model.geom_conaffinity[geoms] = self._layers[geoms] & (
            Layer.ALL if touch else Layer.ALL ^ Layer.TOOLS
        )

    def overlaps_a_tool(self, body: int) -> bool:
        """Tell whether a body and a tool share any space."""
        return any(
            mujoco.mj_geomDistance(self.model, self.data, tool, geom, _FAR, None) < 0
            for tool in self._tool_geoms
            for geom in self._geoms[body]
        )

    def has_jaws_within(self, point: Point, radius: float) -> bool:
        """Tell whether the jaws of either tool reach into a sphere."""
        return any(
            math.dist(point, place) < radius + self.boxes[side].jaw_radius
            for side, pose in self.tools.items()
            for jaws in [tool_points(self.boxes[side], side, pose)]
            for place in (jaws.contact, *jaws.jaw_ends)
        )

    def _keep_awake(self) -> None:
        """Keep a body that has been still from falling asleep in mid-air as its support goes."""
        touched = (p.part.body for p in self.points if p.part.body != NO_INDEX and p.other.side)
        self.data.qfrc_applied.fill(0.0)
        for body in (*self._tied, *self._just_put, *touched):
            self.data.qfrc_applied[_TOOLS + 6 * body] = _WAKING_FORCE
        self._just_put.clear()

    def _observe(self) -> None:
        data = self.data
        qpos = data.qpos.tolist()
        self.tools = {
            side: Joints._make([*qpos[i : i + 4], max(qpos[i + 4] + qpos[i + 5], 0.0)])
            for side, i in _FIRST.items()
        }
        self.poses = [
            Pose(Point(*qpos[i : i + 3]), mjcf.scalar_last(qpos[i + 3 : i + 7]))
            for i in range(_TOOLS, len(qpos), 7)
        ]
        self.points = self._points() if data.ncon else []

    def _points(self) -> list[ContactPoint]:
        contacts, forces = self.data.contact, self.data.efc_force
        rows = (contacts.geom.tolist(), contacts.pos.tolist(), contacts.efc_address.tolist())
        points = []
        for geoms, position, address in zip(*rows, strict=True):
            if address >= 0:
                a, b = (self._parts[geom] for geom in geoms)
                point, force = Point(*position), float(forces[address])
                points += [ContactPoint(a, b, point, force), ContactPoint(b, a, point, force)]
        return points


@functools.lru_cache(maxsize=1)
def _compiled(box: str, exercise: str) -> tuple[mujoco.MjModel, tuple[Part, ...]]:
    """Return a model to copy, and its geoms' parts. An attempt is set up several times over."""
    model = compile_model(exercise_model.joined(box, exercise))
    names = exercise_model.free_bodies(exercise)
    return model, tuple(_part_of(model, geom, names) for geom in range(model.ngeom))


def _coordinates(poses: Mapping[Side, Joints]) -> list[float]:
    return [value for side in Side for value in mjcf.coordinates(poses[side])]


def _part_of(model: mujoco.MjModel, geom: int, free_bodies: list[str]) -> Part:
    name, body = model.geom(geom).name, model.geom_bodyid[geom]
    root = model.body(model.body_rootid[body]).name
    if root in tuple(Side):
        detail = name.partition("_")[2]
        return Part(root, side=Side(root), jaw=detail if detail in mjcf.JAWS else "")
    if root in free_bodies:
        return Part(root, body=free_bodies.index(root))
    is_wall = model.geom_contype[geom] == Layer.BOX
    return Part("box" if is_wall else name)
