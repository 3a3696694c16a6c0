"""Steer a tool by how far its leader arm has moved since it took the tool up."""

from typing import NamedTuple

from lapsim_ros.control.clutch import Clutch
from lapsim_ros.control.steering import Deflection
from lapsim_ros.core.geometry.reach import pose_for_end, tool_end
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description


class Handle(NamedTuple):
    """Where a leader arm is held. Only changes of `place` and `roll` count."""

    place: Point  # m, along the trainer's axes
    roll: float  # rad
    opening: float  # 0..1; 0 is closed


class LeaderSteering:
    """Maps one leader arm to its tool. Taking the tool up, and the clutch, never move it."""

    def __init__(self, description: Description, side: Side, start: Joints, scale: float) -> None:
        """The tool stays at `start` until the handle moves."""
        self._description = description
        self._side = side
        self._scale = scale
        self._clutch = Clutch()
        end, opening = tool_end(description, side, start), description.to_fractions(start).jaw
        last = Deflection(*end, start.roll, opening)
        self._clutch.update(last, held=False)
        self._clutch.update(last, held=True)  # so the first handle is taken as after a clutch

    def pose(self, handle: Handle, *, clutched: bool) -> Joints:
        """Return the tool's pose, with its end inside the workspace."""
        box = self._description
        x, y, z = (self._scale * value for value in handle.place)
        moved = Deflection(x, y, z, handle.roll, handle.opening)
        *place, roll, opening = self._clutch.update(moved, held=clutched)
        end = box.inside_workspace(Point(*place))
        jaw = box.low.jaw + opening * (box.high.jaw - box.low.jaw)
        return pose_for_end(box, self._side, end, roll=roll, jaw=jaw)
