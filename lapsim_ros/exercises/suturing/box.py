"""The box for suturing. Its trocars are low and wide apart, so that the shafts meet at 75 degrees.

From the usual trocars, one tool cannot carry a thread round the other without striking it.
"""

import math
from dataclasses import replace

from lapsim_ros.core.geometry.kinematics import along, pose_for_tip
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.exercises.deformable.instruments import NEEDLE_DRIVER
from lapsim_ros.operator.move import outward

# All in metres from the middle of the board's top, for the right side.
_TROCAR = Point(0.145, -0.1, 0.145)
_NEUTRAL_TIP = Point(0.03, -0.012, 0.025)  # Low, since a hand has little travel in depth.
_HEIGHT = 0.08  # of the workspace
_LOW = Joints(math.radians(-78), math.radians(0), 0.1, -math.pi, 0.0)
_HIGH = Joints(math.radians(78), math.radians(55), 0.32, math.pi, math.radians(60))
_ENDOSCOPE = Point(0.0, -0.21, 0.165)
_LOOKED_AT = Point(0.0, 0.0, 0.018)


def suturing_box(box: Description, width: float, depth: float, fov: float) -> Description:
    """Return a lab's box with these trocars, a board of a size in metres, and a view in radians."""
    top = box.board_top

    def place(offset: Point, side: Side = Side.RIGHT) -> Point:
        return along(top, offset._replace(x=outward(side) * offset.x), 1.0)

    box = replace(
        box,
        low=_LOW,
        high=_HIGH,
        left_pivot=place(_TROCAR, Side.LEFT),
        right_pivot=place(_TROCAR),
        shaft_radius=0.0025,
        hinge_offset=0.001,
        contact_depth=NEEDLE_DRIVER.contact_depth,
        board_size=Point(width, depth, box.board_size.z),
        workspace_low=place(Point(-width / 2, -depth / 2, 0.0)),
        workspace_high=place(Point(width / 2, depth / 2, _HEIGHT)),
        camera_position=place(_ENDOSCOPE),
        camera_target=place(_LOOKED_AT),
        camera_fov=fov,
    )
    left, right = (_level(pose_for_tip(box, side, place(_NEUTRAL_TIP, side))) for side in Side)
    return replace(box, left_neutral=left, right_neutral=right)


def _level(pose: Joints) -> Joints:
    """Return a pose whose jaws are ajar, side by side, so that neither meets the board first."""
    roll = math.atan(math.tan(pose.yaw) / math.sin(pose.pitch))
    return pose._replace(roll=roll, jaw=_HIGH.jaw / 2)
