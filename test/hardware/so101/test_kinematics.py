import math
import random

import pytest
from pytest import approx  # noqa: PT013

from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Side
from lapsim_ros.hardware.so101.clearance import clearances
from lapsim_ros.hardware.so101.kinematics import STRAIGHT_ELBOW, Angles, fingertip, skeleton, solve
from lapsim_ros.hardware.so101.placement import Placement
from support.rig import AWAY, DESCRIPTION

# Computed by MuJoCo from so101_new_calib.xml in TheRobotStudio/SO-ARM100, commit fda892c: angles,
# then the fingertip and the height of the moving meshes' lowest point, in mm in the arm's frame.
MAKERS = [
    ((0.0, 0.0, 0.0, 0.0, 0.0, 0.0), (358.8, -0.18, 236.77), 107.0),
    ((0.3, -0.2, 0.6, 1.17, 0.5, 0.3), (154.6, -48.01, 21.65), 19.9),
    ((-0.4, 0.45, -0.3, 1.42, -2.5, 0.52), (220.08, 92.86, 27.67), 27.6),
    ((1.5, -1.72, 1.66, 0.95, 0.0, 0.0), (10.68, -153.06, 14.63), 7.1),
    ((-1.2, 0.9, -0.9, 0.7, 2.6, 1.5), (144.19, 370.39, 65.62), 35.9),
    ((0.1, 0.3, 0.5, -1.0, 1.57, 0.9), (348.56, -35.15, 158.0), 107.0),
    ((0.7, 1.3, -0.5, -0.6, -1.3, 0.2), (310.62, -261.86, -3.9), -14.7),
]


@pytest.mark.parametrize(("angles", "tip", "lowest"), MAKERS)
def test_it_agrees_with_the_makers_model(angles, tip, lowest):
    angles = Angles(*angles)
    assert [1000 * value for value in fingertip(angles)] == approx(tip, abs=0.01)
    if lowest < 100:  # or else it is the shoulder, which never comes lower
        gap = 1000 * min(part.table for part in clearances(angles, 0.0))
        assert lowest - 14 < gap < lowest


def test_the_inverse_undoes_the_forward_kinematics():
    rng = random.Random(0)
    poses = (
        Angles(rng.uniform(-2, 2), *(rng.uniform(-1.2, 1.6) for _ in range(3)), 0.0, 0.0)
        for _ in range(500)
    )
    ahead = [angles for angles in poses if skeleton(angles).fingertip.real > 0.01]
    assert len(ahead) > 200
    for angles in ahead:
        assert solve(fingertip(angles), angles.tilt) == approx(tuple(angles), abs=1e-9)


def test_a_point_that_is_too_far_straightens_the_elbow_and_no_more():
    far = fingertip(Angles(0, 0, 0, 0, 0, 0))._replace(x=2.0)
    assert solve(far, 0.0).elbow_flex == STRAIGHT_ELBOW == approx(math.radians(-73.8), abs=0.001)


@pytest.mark.parametrize(
    ("facing", "ahead", "left"),
    [("away", 0, -1), ("towards", 0, 1), ("right", 1, 0), ("left", -1, 0)],
)
def test_the_fingertip_goes_to_the_operators_right_however_the_arm_faces(facing, ahead, left):
    placement = Placement(facing=facing)
    point = DESCRIPTION.board_top._replace(x=DESCRIPTION.board_top.x + 0.01)
    expected = (0.24 + 0.01 * ahead, 0.01 * left, 0.05)
    assert fingertip(placement.angles(DESCRIPTION, point, 0.0, 0.0)) == approx(expected)

    angles = placement.angles(DESCRIPTION, tool_end(DESCRIPTION, Side.LEFT, AWAY), *AWAY[3:])
    assert placement.pose(DESCRIPTION, Side.LEFT, angles) == approx(tuple(AWAY))
