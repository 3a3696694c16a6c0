"""The MuJoCo simulation of one attempt, in the trainer's own terms."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import mujoco

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import orientation, tip_point
from lapsim_ros.core.types.basics import NO_INDEX, Joints, Point, Quaternion, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Obstacle
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.inputs import TIMESTEP
from lapsim_ros.sim.jaw_relief import JawRelief
from lapsim_ros.sim.mechanics import Poses
from lapsim_ros.sim.physics_model import RING_SEGMENTS, Layer, physics_xml

_TOOLS = len(Side) * mjcf.TOOL_COORDINATES  # entries before the rings', in `qpos` and in `qvel`
_FIRST = {side: index * mjcf.TOOL_COORDINATES for index, side in enumerate(Side)}
_FAR = 1.0  # m
_WAKING_FORCE = 1e-12  # N; any applied force keeps a body awake


class RingPose(NamedTuple):
    """A ring's centre and attitude."""

    position: Point
    orientation: Quaternion


class Part(NamedTuple):
    """What a geom belongs to: a peg or ring with its index, or a tool with its side and jaw."""

    kind: Obstacle
    number: int = NO_INDEX
    side: Side | None = None
    jaw: str = ""


class Touch(NamedTuple):
    """One point of contact, with its normal force in newtons. Each is listed both ways round."""

    part: Part
    other: Part
    position: Point
    force: float


class Bodies:
    """Steps the physics. `tools`, `rings` and `touches` hold the state after the last step."""

    def __init__(
        self,
        description: Description,
        poses: Poses,
        seats: Sequence[int],
        *,
        relieve_jaws: bool = True,
    ) -> None:
        self._description = description
        self._model = model = mujoco.MjModel.from_xml_string(physics_xml(description, seats))
        self._data = data = mujoco.MjData(model)
        self._parts = [_part_of(model, geom) for geom in range(model.ngeom)]
        self._ring_geoms = [int(model.body(f"ring_{i}").geomadr[0]) for i in range(len(seats))]
        self._tool_geoms = [geom for geom, part in enumerate(self._parts) if part.side]
        jaws = [geom for geom, part in enumerate(self._parts) if part.jaw]
        self._relief = JawRelief(model, jaws) if relieve_jaws else None
        self._welds = [
            {
                carrier: int(model.eq(f"ring_{i}_{carrier or 'world'}").id)
                for carrier in (*Side, None)
            }
            for i in range(len(seats))
        ]
        self._tied: set[int] = set()
        self._just_put: set[int] = set()
        data.qpos[:_TOOLS] = data.act[:] = _coordinates(poses)
        mujoco.mj_kinematics(model, data)
        self._observe()

    @property
    def jaws_relieved(self) -> bool:
        """Whether a jaw has yet had to slip, or to be held at its end stop."""
        return bool(self._relief and self._relief.has_acted)

    def step(self, poses: Poses, physics_steps: int) -> None:
        """Run the physics while the servos' targets move evenly to these poses."""
        data = self._data
        # Each servo integrates its control into its target, which is `act`.
        data.ctrl[:] = (_coordinates(poses) - data.act) / (physics_steps * TIMESTEP)
        self._keep_rings_awake()
        if self._relief:
            self._relief.step(data, physics_steps)
        else:
            mujoco.mj_step(self._model, data, physics_steps)
        self._observe()

    def limit_jaws(self, side: Side, closing: float, opening: float) -> None:
        """Set the most force at each jaw's end, in newtons."""
        jaws, length = _FIRST[side] + Joints._fields.index("jaw"), self._description.jaw_length
        self._model.actuator_forcerange[jaws : jaws + 2] = (-closing * length, opening * length)

    def speed(self, ring: int) -> float:
        """Return the speed of a ring's fastest point, in m/s."""
        velocity = self._data.qvel[_TOOLS + 6 * ring :][:6].tolist()
        return math.hypot(*velocity[:3]) + self._description.ring_radius * math.hypot(*velocity[3:])

    def supports(self) -> dict[int, set[Obstacle]]:
        """Return the kinds of thing that each ring touches, with an empty set for any other."""
        kinds: dict[int, set[Obstacle]] = defaultdict(set)
        for touch in self.touches:
            if touch.part.kind is Obstacle.RING:
                kinds[touch.part.number].add(touch.other.kind)
        return kinds

    def is_asleep(self, ring: int) -> bool:
        """Tell whether MuJoCo has found a ring at rest. It then reports no touches for it."""
        return bool(self._data.tree_asleep[len(Side) + ring] >= 0)

    def put(self, ring: int, position: Point) -> None:
        """Lay a ring flat and still at a point."""
        self.rings[ring] = RingPose(position, Quaternion())
        self._data.qpos[_TOOLS + 7 * ring :][:7] = (*position, *mjcf.scalar_first(Quaternion()))
        self._data.qvel[_TOOLS + 6 * ring :][:6] = 0.0
        self._just_put.add(ring)

    def tie(self, ring: int, wanted: RingPose, side: Side | None, tool: Joints | None) -> None:
        """Pull a ring to a pose: that which it has when a tool stands at `tool`, or a fixed one."""
        position, attitude = wanted
        if side and tool:
            to_tool = rotation.inverse(orientation(tool))
            tip = tip_point(self._description, side, tool)
            offset = Point(position.x - tip.x, position.y - tip.y, position.z - tip.z)
            position, attitude = (
                rotation.rotate(to_tool, offset),
                rotation.compose(to_tool, attitude),
            )
        weld = self._welds[ring][side]
        self.untie(ring)
        self._model.eq_data[weld, :10] = (0.0, 0.0, 0.0, *position, *mjcf.scalar_first(attitude))
        self._data.eq_active[weld] = True
        self._tied.add(ring)

    def untie(self, ring: int) -> None:
        """Leave a ring to gravity and contact."""
        for weld in self._welds[ring].values():
            self._data.eq_active[weld] = False
        self._tied.discard(ring)

    def let_tools_touch(self, ring: int, *, touch: bool) -> None:
        """Switch the collisions between a ring and both tools."""
        first = self._ring_geoms[ring]
        layers = Layer.ALL if touch else Layer.ALL ^ Layer.TOOLS
        self._model.geom_conaffinity[first : first + RING_SEGMENTS] = layers

    def overlaps_a_tool(self, ring: int) -> bool:
        """Tell whether a ring and a tool share any space."""
        model, data, first = self._model, self._data, self._ring_geoms[ring]
        return any(
            mujoco.mj_geomDistance(model, data, tool, segment, _FAR, None) < 0
            for tool in self._tool_geoms
            for segment in range(first, first + RING_SEGMENTS)
        )

    def _keep_rings_awake(self) -> None:
        """Keep a ring that has been still from falling asleep in mid-air as its support goes."""
        touched = (ring for ring, kinds in self.supports().items() if Obstacle.TOOL in kinds)
        self._data.qfrc_applied.fill(0.0)
        for ring in (*self._tied, *self._just_put, *touched):
            self._data.qfrc_applied[_TOOLS + 6 * ring] = _WAKING_FORCE
        self._just_put.clear()

    def _observe(self) -> None:
        data = self._data
        qpos = data.qpos.tolist()
        self.tools = {
            side: Joints._make([*qpos[i : i + 4], max(qpos[i + 4] + qpos[i + 5], 0.0)])
            for side, i in _FIRST.items()
        }
        self.rings = [
            RingPose(Point(*qpos[i : i + 3]), Quaternion._make([*qpos[i + 4 : i + 7], qpos[i + 3]]))
            for i in range(_TOOLS, len(qpos), 7)
        ]
        self.touches = self._touches() if data.ncon else []

    def _touches(self) -> list[Touch]:
        contacts, forces = self._data.contact, self._data.efc_force
        rows = (contacts.geom.tolist(), contacts.pos.tolist(), contacts.efc_address.tolist())
        touches = []
        for geoms, position, address in zip(*rows, strict=True):
            if address >= 0:
                a, b = (self._parts[geom] for geom in geoms)
                point, force = Point(*position), float(forces[address])
                touches += [Touch(a, b, point, force), Touch(b, a, point, force)]
        return touches


def _coordinates(poses: Mapping[Side, Joints]) -> list[float]:
    return [value for side in Side for value in mjcf.coordinates(poses[side])]


def _part_of(model: mujoco.MjModel, geom: int) -> Part:
    name = model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
    owner, _, detail = name.partition("_")
    if owner in tuple(Side):
        return Part(Obstacle.TOOL, side=Side(owner), jaw=detail if detail in mjcf.JAWS else "")
    if owner in (Obstacle.PEG, Obstacle.RING):
        return Part(Obstacle(owner), int(detail))
    return Part(Obstacle.BOARD)  # or the box around it
