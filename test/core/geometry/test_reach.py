import dataclasses
import math

import numpy as np
import pytest

from lapsim_ros.core.geometry import reach
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.scene import Limit
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.clearance import Clearances

UP = Point(0.0, 0.0, 1.0)
END_LENGTH = 0.019


@pytest.fixture
def description():
    return BoxSettings().describe("assisted")


def transform(pivot, yaw, pitch, roll, length):
    """Compose the tool's end from homogeneous matrices, sharing nothing with the solver."""

    def turn(first, second, angle):
        matrix = np.eye(4)
        matrix[first, first] = matrix[second, second] = math.cos(angle)
        matrix[second, first], matrix[first, second] = math.sin(angle), -math.sin(angle)
        return matrix

    def shift(*offset):
        matrix = np.eye(4)
        matrix[:3, 3] = offset
        return matrix

    rotation = turn(2, 0, yaw) @ turn(1, 2, pitch) @ turn(0, 1, roll)
    return shift(*pivot) @ rotation @ shift(0, 0, -length)


@pytest.fixture(params=["default", "lopsided"])
def box(request, description):
    if request.param == "default":
        return description
    low, high = Joints(-1.4, -0.2, 0.05, 0.3, 0.0), Joints(0.1, 1.4, 0.21, 2.0, 1.0)
    neutral = Joints(-0.2, 0.2, 0.2, 1.15, 0.5)
    changes = {"low": low, "high": high, "left_neutral": neutral, "right_neutral": neutral}
    return dataclasses.replace(description, **changes)


def targets(seed, count=150):
    """Points all around the pivots, most of them out of reach, and others near the board."""
    random = np.random.default_rng(seed)
    near = random.uniform((-0.07, -0.02, -0.12), (0.07, 0.1, -0.02), (count, 3))
    return np.vstack([random.uniform(-0.4, 0.4, (count, 3)), near])


@pytest.mark.parametrize("side", Side)
def test_the_solver_is_never_worse_than_brute_force(box, side):
    yaws, pitches, insertions = np.linspace(box.low[:3], box.high[:3], 41).T
    axes = np.array([-transform((0, 0, 0), y, p, 0, 0)[:3, 2] for y in yaws for p in pitches])
    ends = box.pivot(side) + axes[:, None] * (insertions[:, None] + END_LENGTH)
    ends = ends.reshape(-1, 3)
    squares = (ends**2).sum(axis=1)
    for target in targets(1):
        result = reach.solve(box, side, Point(*target), UP)
        nearest = ends[np.argmin(squares - 2 * ends @ target)]
        assert result.pose == box.clamp(result.pose)
        assert result.residual <= math.dist(nearest, target) + 1e-12


@pytest.mark.parametrize("side", Side)
def test_the_figures_agree_with_an_independent_transform(box, side):
    normals = np.random.default_rng(2).normal(size=(300, 3))
    for target, normal in zip(targets(3), normals, strict=True):
        result = reach.solve(box, side, Point(*target), Point(*normal))
        yaw, pitch, insertion, roll, jaw = box.to_joints(result.command)
        frame = transform(box.pivot(side), yaw, pitch, roll, insertion + END_LENGTH)
        assert result.residual == pytest.approx(math.dist(frame[:3, 3], target), abs=1e-12)
        cosine = frame[:3, 2] @ normal / np.linalg.norm(normal)
        assert math.cos(result.angle) == pytest.approx(cosine, abs=1e-12)
        assert jaw == 0


def test_many_at_once_give_the_same_residuals(box):
    points = targets(4, 30)
    poses = reach.best_poses(box, Side.LEFT, points)
    singly = [reach.solve(box, Side.LEFT, Point(*point), UP).residual for point in points]
    assert reach.residuals(box, Side.LEFT, poses, points) == pytest.approx(singly, abs=1e-12)


@pytest.mark.parametrize("side", Side)
def test_the_bounds_are_the_simulators(box, side):
    poses = reach.best_poses(box, side, targets(5, 40))
    past, clearances = reach.overshoots(box, side, poses), Clearances(dict.fromkeys(Side, box))
    for index, pose in enumerate(poses):
        clearances.place(side, Joints(*pose, box.neutral(side).roll, 0.0))
        for limit in (Limit.BOARD, Limit.WORKSPACE, Limit.VIEW):
            gaps = clearances.gaps(pair for pair in clearances.pairs(side) if pair.limit is limit)
            assert -past[limit][index] == pytest.approx(min(gaps), abs=1e-9)


@pytest.mark.parametrize(
    ("target", "limits"),
    [
        ((0.0, 0.04, -0.11), set()),
        ((0.0, 0.04, -0.113), {"board"}),
        ((0.06, 0.07, -0.11), {"workspace"}),
        ((0.0, 0.075, -0.075), {"view"}),
        ((0.0, 0.04, -0.2), {"insertion high", "board"}),
        ((-0.08, 0.0, 0.05), {"insertion low", "workspace", "view"}),
        ((0.1, 0.04, -0.09), {"yaw low", "workspace", "view"}),
        ((0.0, 0.15, -0.09), {"pitch high", "workspace", "view"}),
    ],
)
def test_it_says_what_limits_the_tool(description, target, limits):
    assert set(reach.solve(description, Side.LEFT, Point(*target), UP).limits) == limits


def test_singular_cases_are_reported(description):
    pivot, neutral = description.left_pivot, description.left_neutral
    at_pivot = reach.solve(description, Side.LEFT, pivot, UP)
    assert "is the pivot" in at_pivot.singular
    assert at_pivot.pose[:2] == neutral[:2]
    assert at_pivot.residual == pytest.approx(description.low.insertion + END_LENGTH)
    assert "yaw axis" in reach.solve(description, Side.LEFT, pivot._replace(y=0.2), UP).singular
    ordinary = reach.solve(description, Side.LEFT, description.board_top, Point(0, 0, 0))
    assert (ordinary.singular, ordinary.angle) == ("", None)
