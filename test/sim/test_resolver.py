import itertools
import math
import random

import numpy as np
import pytest

from lapsim_ros.core.geometry.kinematics import (
    along,
    pose_for_contact,
    pose_for_tip,
    shaft_direction,
    tip_point,
    tool_points,
)
from lapsim_ros.core.geometry.view import CLEARANCE, board_plane, view_planes, workspace_planes
from lapsim_ros.core.parameters import build
from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.scene import Limit, Obstacle
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.mechanics import Load
from lapsim_ros.sim.resolver import Request, Resolver
from lapsim_ros.sim.settings import REFERENCE_RATES, RateSettings, SimulatorSettings
from support.scripted_world import LEFT, RIGHT, ScriptedWorld

RATES = RateSettings().joints
FASTEST = Joints(2.0, 2.0, 0.3, 10.0, 20.0)


def capsules(description, side, pose, shaft_length):
    points = tool_points(description, side, pose)
    shaft = (along(points.tip, shaft_direction(pose), -shaft_length), points.tip)
    jaws = zip(points.hinges, points.jaw_ends, strict=True)
    return [(*shaft, description.shaft_radius), *((*jaw, description.jaw_radius) for jaw in jaws)]


def between_segments(a, b, c, d):
    """The least distance lies between the two lines' nearest points, or at one of four ends."""
    a, b, c, d = map(np.array, (a, b, c, d))

    def to_segment(point, start, end):
        share = np.clip((point - start) @ (end - start) / ((end - start) @ (end - start)), 0, 1)
        return np.linalg.norm(start + share * (end - start) - point)

    s = np.linalg.lstsq(np.column_stack([b - a, c - d]), c - a, rcond=None)[0][0]
    inner = to_segment(a + np.clip(s, 0, 1) * (b - a), c, d)
    return min(inner, *(to_segment(*ends) for ends in ((a, c, d), (b, c, d), (c, a, b), (d, a, b))))


def tool_gap(description, poses):
    left, right = (capsules(description, s, poses[s], poses[s].insertion) for s in Side)
    pairs = itertools.product(left, right)
    return min(between_segments(*p[:2], *q[:2]) - p[2] - q[2] for p, q in pairs)


def plane_gap(description, side, pose, planes):
    parts = capsules(description, side, pose, 0.018)
    return min(
        plane.distance(end) - part[2] for plane in planes for part in parts for end in part[:2]
    )


def all_planes(description):
    return (board_plane(description), *workspace_planes(description), *view_planes(description))


def settle(description, targets, load=None, start=None):
    resolver = Resolver(description)
    poses = start or {side: description.neutral(side) for side in Side}
    for _ in range(120):
        requests = {
            side: Request(
                poses[side], targets.get(side, poses[side]), load if side is LEFT else None
            )
            for side in Side
        }
        resolved = resolver.resolve(requests, RATES, 1 / 60)
        poses, before = {side: resolved[side].pose for side in Side}, poses
        if all(math.dist(poses[side], before[side]) < 1e-12 for side in Side):
            break
    return resolved


@pytest.mark.parametrize(("seconds", "counted"), [(1 / 60, 1 / 60), (0.05, 0.05), (0.2, 0.05)])
def test_each_joint_moves_at_its_reference_rate_for_50_ms_at_most(description, seconds, counted):
    rates = build(SimulatorSettings, REFERENCE_RATES).max_rates.joints
    requests = {side: Request(description.neutral(side), description.high) for side in Side}
    resolved = Resolver(description).resolve(requests, rates, seconds)[LEFT]
    speeds = (np.array(resolved.pose) - description.left_neutral) / counted
    assert speeds == pytest.approx([*np.radians([22, 22]), 0.035, *np.radians([90, 480])])
    assert resolved.limits == (Limit.RATE,)


def test_a_free_target_is_reached_exactly(description):
    target = pose_for_contact(description, LEFT, Point(-0.02, 0.03, -0.1), roll=1.0, jaw=0.3)
    assert settle(description, {LEFT: target})[LEFT] == (target, (), ())


def test_interlocked_jaws_at_the_edge_of_the_workspace_can_be_drawn_back():
    description = BoxSettings().describe("friction")
    wedged = {
        LEFT: Joints(-0.4113163555, 0.0126582638, 0.2332249249, 1.0446101876, 0.2294304441),
        RIGHT: Joints(0.3012023613, 0.0222405302, 0.2215819211, 0.5892425754, 0.3928948433),
    }
    home = {side: description.neutral(side)._replace(jaw=0.8) for side in Side}
    resolved = settle(description, home, start=wedged)
    assert {side: resolved[side].pose for side in Side} == home


@pytest.mark.parametrize("side", Side)
def test_the_board_stops_closed_jaws_within_capture_of_every_seat(description, side):
    aside = description.neutral(side.other)._replace(yaw=0.0, pitch=0.0, insertion=0.18)
    for seat in description.seats:
        target = pose_for_contact(description, side, seat)
        pose, limits, contacts = settle(description, {side: target, side.other: aside})[side]
        assert 0.006 < math.dist(tool_points(description, side, pose).contact, seat) < 0.009
        assert plane_gap(description, side, pose, all_planes(description)) == pytest.approx(
            CLEARANCE
        )
        assert limits == (Limit.BOARD,)
        assert [(c.other, c.force) for c in contacts] == [(Obstacle.BOARD, 0.0)]
        assert (pose.yaw, pose.pitch) == (target.yaw, target.pitch)


@pytest.mark.parametrize(
    ("tip", "limit"),
    [(Point(-0.07, 0.04, -0.085), Limit.WORKSPACE), (Point(-0.02, 0.07, -0.04), Limit.VIEW)],
)
def test_walls_and_the_view_stop_a_tool_without_a_contact(description, tip, limit):
    resolved = settle(description, {LEFT: pose_for_tip(description, LEFT, tip)})[LEFT]
    assert limit in resolved.limits
    assert Obstacle.TOOL not in [contact.other for contact in resolved.contacts]
    assert plane_gap(description, LEFT, resolved.pose, all_planes(description)) > CLEARANCE - 1e-9


@pytest.mark.parametrize("beyond", [[(-0.07, 0.04)], [(0.02, -0.03), (-0.04, -0.03)]])
def test_a_tool_led_along_a_wall_does_not_dive_among_the_pegs(description, beyond):
    poses = {side: description.neutral(side) for side in Side}
    for x, y in beyond:
        target = pose_for_tip(description, LEFT, Point(x, y, -0.066))
        poses[LEFT] = settle(description, {LEFT: target}, start=poses)[LEFT].pose
    lowest = min(end.z for end in tool_points(description, LEFT, poses[LEFT]).jaw_ends)
    assert lowest > description.board_top.z + description.peg_height + 0.004
    home = description.neutral(LEFT)
    assert settle(description, {LEFT: home}, start=poses)[LEFT].pose == home


def test_the_tools_stop_each_other(description):
    targets = {s: pose_for_tip(description, s, Point(0.0, 0.042, -0.08)) for s in Side}
    resolved = settle(description, targets)
    gap = tool_gap(description, {side: resolved[side].pose for side in Side})
    assert gap == pytest.approx(CLEARANCE, abs=1e-5)
    for side in Side:
        assert resolved[side].limits == (Limit.OTHER_TOOL,)
        assert [(c.tool, c.other) for c in resolved[side].contacts] == [(side, Obstacle.TOOL)]


def test_a_held_ring_meets_the_board_before_the_jaws(description):
    load = Load(Point(0.0, 0.0, -0.0085), Quaternion(), 0.0071, 0.0016)
    target = pose_for_contact(description, LEFT, description.seats[3])
    pose, limits, contacts = settle(description, {LEFT: target}, load)[LEFT]
    underside = tool_points(description, LEFT, pose).contact.z - 0.0085 - 0.0016
    assert underside == pytest.approx(-0.112 + CLEARANCE)
    assert (limits, contacts) == ((Limit.BOARD,), ())


def test_jaws_that_a_ring_keeps_apart_are_measured_apart(description):
    load = Load(Point(0.0, 0.0, 0.0), Quaternion(), 0.0071, 0.0016, jaw=0.8)
    target = pose_for_contact(description, LEFT, description.seats[3])
    pose = settle(description, {LEFT: target}, load)[LEFT].pose
    gap = plane_gap(description, LEFT, pose._replace(jaw=0.8), all_planes(description))
    assert (pose.jaw, gap) == (0, pytest.approx(CLEARANCE))


def test_a_held_ring_stays_in_the_workspace(description):
    load = Load(Point(-0.008, 0.0, 0.0), Quaternion(), 0.0071, 0.0016)
    target = pose_for_contact(description, LEFT, Point(-0.05, 0.042, -0.1))
    pose = settle(description, {LEFT: target}, load)[LEFT].pose
    edge = tool_points(description, LEFT, pose).contact.x - 0.008 - 0.0071
    assert edge == pytest.approx(-0.053 + CLEARANCE, abs=1e-5)


@pytest.mark.parametrize(
    ("seed", "grasp", "rates"), [(1, "snap", RATES), (2, "friction", RATES), (3, "snap", FASTEST)]
)
def test_no_commands_break_a_constraint_or_move_a_pivot(seed, grasp, rates):
    description, rng = BoxSettings().describe(grasp), random.Random(seed)
    resolver, planes = Resolver(description), all_planes(description)
    poses = {side: description.neutral(side) for side in Side}
    met = set()
    for step in range(400):
        if step % 12 == 0:
            targets = {
                s: description.to_joints(Joints(*(rng.random() for _ in rates))) for s in Side
            }
        if step % 36 == 0:
            point = Point(
                rng.uniform(-0.03, 0.03), rng.uniform(0.02, 0.06), rng.uniform(-0.1, -0.07)
            )
            targets = {
                s: pose_for_tip(description, s, point, roll=rng.uniform(-3, 3)) for s in Side
            }
        seconds = rng.choice((1 / 120, 1 / 60, 0.05))
        resolved = resolver.resolve(
            {s: Request(poses[s], targets[s]) for s in Side}, rates, seconds
        )
        for side, (pose, limits, _) in resolved.items():
            assert description.clamp(pose) == pose
            assert all(np.abs(np.subtract(pose, poses[side])) <= np.array(rates) * seconds + 1e-12)
            assert plane_gap(description, side, pose, planes) >= CLEARANCE - 1e-9
            pivot = along(
                tip_point(description, side, pose), shaft_direction(pose), -pose.insertion
            )
            assert math.dist(pivot, description.pivot(side)) < 1e-12
            assert bool(limits) == (pose != targets[side])
            poses[side] = pose
            met.update(limits)
        assert tool_gap(description, poses) >= CLEARANCE - 1e-9
    assert met == set(Limit) - {Limit.RIG}


def test_no_commands_push_a_held_ring_out_of_bounds():
    scripted, rng = ScriptedWorld("snap"), random.Random(4)
    description = scripted.description
    scripted.pick(LEFT, 3, error=(2, -2, 0))
    for _ in range(20):
        for side in (LEFT, RIGHT):
            scripted.targets[side] = description.to_joints(
                Joints(*(rng.random() for _ in range(4)), 0)
            )
        scripted.wait(0.3)
    for scene in scripted.scenes:
        for plane in all_planes(description):
            x, y, z = plane.normal
            extent = 0.0071 * math.hypot(x, y) + 0.0016 * abs(z)
            assert plane.distance(scene.rings[3].position) - extent >= CLEARANCE - 1e-9
    assert scripted.ring(3).holders == (LEFT,)


@pytest.mark.parametrize("rigs", [(), (RIGHT,)])
def test_simulated_jaws_that_already_overlap_can_be_drawn_apart(rigs):
    description = BoxSettings().describe("friction")
    poses = start = {
        LEFT: Joints(-0.235504, 0.186717, 0.222379, 1.119388, 0.0),
        RIGHT: Joints(0.486046, 0.173813, 0.246147, 0.362797, 0.187146),
    }
    assert tool_gap(description, poses) < -0.001
    resolver = Resolver(description, rigs)
    for _ in range(120):
        requests = {
            side: Request(pose, description.neutral(side), measured=pose if side in rigs else None)
            for side, pose in poses.items()
        }
        resolved = resolver.resolve(requests, RATES, 1 / 60)
        poses = {side: resolution.pose for side, resolution in resolved.items()}
        assert not (rigs and resolver.has_untangled)
    if not rigs:
        assert all(poses[side].insertion < start[side].insertion - 0.01 for side in Side)
        assert tool_gap(description, poses) > 0


def test_a_command_too_small_to_be_any_travel_is_no_fault(description):
    starts = {side: description.neutral(side)._replace(jaw=0.0) for side in Side}
    requests = {side: Request(pose, pose._replace(jaw=5e-324)) for side, pose in starts.items()}
    resolved = Resolver(description).resolve(requests, Joints(1, 1, 0.1, 3, 8), 1 / 60)
    assert resolved[Side.LEFT].pose == pytest.approx(starts[Side.LEFT])


def test_coarse_walls_keep_every_constraint_and_rate_and_let_the_tools_come_home(description):
    resolver, chance = Resolver(description, coarse_walls=True), random.Random(0)
    home = poses = {side: description.neutral(side) for side in Side}
    limits = set()
    for step in range(330):
        if step % 6 == 0:
            targets = {s: description.to_joints([chance.random() for _ in RATES]) for s in Side}
        wanted = targets if step < 270 else home
        requests = {side: Request(poses[side], wanted[side]) for side in Side}
        resolved = resolver.resolve(requests, RATES, 1 / 30)
        for side, (pose, reasons, _) in resolved.items():
            assert plane_gap(description, side, pose, all_planes(description)) > CLEARANCE - 1e-9
            assert all(np.abs(np.subtract(pose, poses[side])) <= np.array(RATES) / 30 + 1e-9)
            limits.update(reasons)
        poses = {side: resolved[side].pose for side in Side}
        assert tool_gap(description, poses) > CLEARANCE - 1e-9
    assert {Limit.WORKSPACE, Limit.VIEW} <= limits
    assert poses == home


def test_coarse_walls_bring_a_tool_into_contact_with_the_board(description):
    resolver = Resolver(description, coarse_walls=True)
    poses = {side: description.neutral(side) for side in Side}
    targets = poses | {LEFT: pose_for_contact(description, LEFT, description.seats[2])}
    for _ in range(20):
        resolved = resolver.resolve({s: Request(poses[s], targets[s]) for s in Side}, RATES, 1 / 30)
        poses = {side: resolved[side].pose for side in Side}
    assert poses[LEFT] == pytest.approx(settle(description, targets)[LEFT].pose, abs=1e-5)
    assert [contact.other for contact in resolved[LEFT].contacts] == [Obstacle.BOARD]
