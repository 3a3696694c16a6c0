"""Whether things lie where the tools can get at them."""

import numpy as np

from lapsim_ros.core.geometry import reach
from lapsim_ros.core.geometry.kinematics import pose_for_contact
from lapsim_ros.core.geometry.view import view_planes
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.core.types.scene import Limit


def is_playable(box: Description, position: Point) -> bool:
    """Tell whether a point is over the board, in view, and within some tool's ranges."""
    top, size = box.board_top, box.board_size
    if abs(position.x - top.x) > size.x / 2 or abs(position.y - top.y) > size.y / 2:
        return False
    if position.z < top.z or any(plane.distance(position) < 0 for plane in view_planes(box)):
        return False
    poses = (pose_for_contact(box, side, position, roll=box.neutral(side).roll) for side in Side)
    return any(box.clamp(pose) == pose for pose in poses)


def is_within_reach(box: Description, position: Point) -> bool:
    """Tell whether some tool's closed jaws can get to a point, past the workspace's walls too."""

    def reaches(side: Side) -> bool:
        past = reach.overshoots(box, side, reach.best_poses(box, side, np.array([position])))
        return bool(max(past[Limit.WORKSPACE][0], past[Limit.VIEW][0]) <= 0)

    return is_playable(box, position) and any(map(reaches, Side))


def out_of_reach(box: Description, model: SceneModel, objects: ObjectStates) -> str:
    """Word which of an exercise's things no tool can see or get to, with the fix; empty if none."""
    places = {shape.name: shape.position for shape in model.shapes if not shape.body}
    places |= {body.name: body.position for body in objects.bodies}
    lifted = {name: at._replace(z=max(at.z, box.board_top.z)) for name, at in places.items()}
    far = [name for name, place in lifted.items() if not is_playable(box, place)]
    if not far:
        return ""
    return f"out of view or reach: {', '.join(far)}; widen box.endoscope or box.tools' ranges"


def misfits(box: Description) -> list[str]:
    """Return what is amiss in a box that can be built but not played in, each with its fix."""
    found = []
    view = view_planes(box)
    for side in Side:
        seats = {number: box.seats[i] for number, i in enumerate(box.seats_on(side), start=1)}
        hidden = [n for n, seat in seats.items() if min(p.distance(seat) for p in view) < 0]
        if hidden:
            found.append(f"{_pegs(side, hidden)} out of view; move or widen box.endoscope")
        poses = {number: pose_for_contact(box, side, seat) for number, seat in seats.items()}
        far = [number for number, pose in poses.items() if box.clamp(pose)[:3] != pose[:3]]
        if far:
            found.append(f"{_pegs(side, far)} beyond the {side} tool; widen box.tools' ranges")
        past = reach.overshoots(box, side, np.array([box.neutral(side)[:3]]))
        found += [
            f"the {side} tool starts outside the {limit}; change box.tools.{side}_neutral"
            for limit in (Limit.WORKSPACE, Limit.VIEW)
            if past[limit][0] > 0
        ]
    return found


def _pegs(side: Side, numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers))
    return f"{side} pegs {listed} are" if len(numbers) > 1 else f"{side} peg {listed} is"
