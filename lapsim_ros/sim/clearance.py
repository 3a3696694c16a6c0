"""Distances from the tools to all that bounds them, measured in a MuJoCo model of their own."""

import copy
import functools
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from lapsim_ros.core.geometry.kinematics import along, contact_point
from lapsim_ros.core.geometry.view import (
    CLEARANCE,
    Plane,
    board_plane,
    view_planes,
    workspace_planes,
)
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Limit
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.mechanics import Load

_FAR = 10.0  # m; MuJoCo measures no further
_ORIGIN = Point(0.0, 0.0, 0.0)
_WORKING_PARTS = ("neck", *mjcf.JAWS)
_PARTS = ("shaft", *_WORKING_PARTS)
_INDEX = {Side.LEFT: 0, Side.RIGHT: 1}


class Pair(NamedTuple):
    """A part of a tool and something that it must keep clear of. Only planes have a `normal`."""

    geom: int
    other_geom: int
    limit: Limit
    normal: Point | None = None
    of_load: bool = False


class Clearances:
    """Holds a pose for each tool, and measures gaps. A gap of 0 leaves just `CLEARANCE`.

    A rig lags its setpoint, so it stands in the other tool's way twice: once where it is told to
    be, and once, as its shadow, where it was measured.
    """

    def __init__(self, boxes: Mapping[Side, Description], rigs: Collection[Side] = ()) -> None:
        self._boxes = boxes
        description = boxes[Side.LEFT]
        self._planes = [
            (Limit.BOARD, board_plane(description)),
            *((Limit.WORKSPACE, plane) for plane in workspace_planes(description)),
            *((Limit.VIEW, plane) for plane in view_planes(description)),
        ]
        self._model = copy.copy(_compiled(_model_xml(boxes, self._planes)))
        self._data = mujoco.MjData(self._model)
        self._qpos = self._data.qpos
        self._loads: dict[Side, Load | None] = dict.fromkeys(Side)
        self._tool_pairs = {side: self._pairs_of_tool(side, rigs) for side in Side}
        self._load_sizes = {side: self._model.geom(f"{side}_load").size for side in Side}
        self._load_pairs = {side: self._plane_pairs(f"{side}_load", of_load=True) for side in Side}

    def pairs(self, side: Side) -> list[Pair]:
        """Return every pair that constrains a tool with its present load."""
        return self._tool_pairs[side] + (self._load_pairs[side] if self._loads[side] else [])

    def carry(self, side: Side, load: Load | None) -> None:
        """Say what a tool holds, from its next `place` on."""
        self._loads[side] = load
        if load:
            self._data.mocap_quat[_INDEX[side]] = mjcf.scalar_first(load.orientation)
            self._load_sizes[side][:2] = load.radius, load.half_height

    def place(self, side: Side, pose: Joints) -> None:
        """Move a tool, with its load."""
        if load := self._loads[side]:
            pose = pose._replace(jaw=max(pose.jaw, load.jaw))
            contact = contact_point(self._boxes[side], side, pose)
            self._data.mocap_pos[_INDEX[side]] = along(contact, load.offset, 1.0)
        self._set(_INDEX[side], pose)

    def place_shadow(self, side: Side, pose: Joints) -> None:
        """Move a rig's shadow."""
        self._set(len(Side) + _INDEX[side], pose)

    def gaps(self, pairs: Iterable[Pair]) -> list[float]:
        """Return the gap of each pair, in metres."""
        model, data, distance = self._model, self._data, mujoco.mj_geomDistance
        return [distance(model, data, pair[0], pair[1], _FAR, None) - CLEARANCE for pair in pairs]

    def nearest_point(self, pair: Pair) -> Point:
        """Return the point midway across a pair's gap."""
        ends = np.zeros(6)
        mujoco.mj_geomDistance(self._model, self._data, pair.geom, pair.other_geom, _FAR, ends)
        return Point(*((ends[:3] + ends[3:]) / 2).tolist())

    def _set(self, tool: int, pose: Joints) -> None:
        first = tool * mjcf.TOOL_COORDINATES
        self._qpos[first : first + mjcf.TOOL_COORDINATES] = mjcf.coordinates(pose)
        mujoco.mj_kinematics(self._model, self._data)

    def _pairs_of_tool(self, side: Side, rigs: Collection[Side]) -> list[Pair]:
        others = [f"{side.other}", *([f"{side.other}_shadow"] if side.other in rigs else [])]
        pairs = [pair for part in _WORKING_PARTS for pair in self._plane_pairs(f"{side}_{part}")]
        return pairs + [
            Pair(self._id(f"{side}_{part}"), self._id(f"{other}_{other_part}"), Limit.OTHER_TOOL)
            for other in others
            for part in _PARTS
            for other_part in _PARTS
        ]

    def _plane_pairs(self, geom: str, *, of_load: bool = False) -> list[Pair]:
        return [
            Pair(self._id(geom), self._id(f"plane_{index}"), limit, plane.normal, of_load)
            for index, (limit, plane) in enumerate(self._planes)
        ]

    def _id(self, geom: str) -> int:
        return int(mujoco.mj_name2id(self._model, mujoco.mjtObj.mjOBJ_GEOM, geom))


@functools.lru_cache(maxsize=1)
def _compiled(xml: str) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(xml)


def _model_xml(boxes: Mapping[Side, Description], planes: list[tuple[Limit, Plane]]) -> str:
    bounds = "".join(
        f'<geom name="plane_{index}" type="plane" size="1 1 1" zaxis="{mjcf.numbers(normal)}" '
        f'pos="{mjcf.numbers(along(_ORIGIN, normal, offset))}"/>'
        for index, (_, (normal, offset)) in enumerate(planes)
    )
    tools = "".join(
        mjcf.tool_body(boxes[side], side, f"{side}{suffix}")
        for suffix in ("", "_shadow")
        for side in Side
    )
    loads = "".join(
        f'<body mocap="true"><geom name="{side}_load" type="cylinder" size=".01 .01"/></body>'
        for side in Side
    )
    classes = ("swing", "insertion", "roll", "jaw", "shaft")
    return f"""
    <mujoco model="clearances">
      <size memory="64K"/>
      <default>{"".join(f'<default class="{name}"/>' for name in classes)}</default>
      <worldbody>{bounds}{tools}{loads}</worldbody>
    </mujoco>"""
