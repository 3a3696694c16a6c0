"""No sequence of setpoints takes an arm past a limit, through a singularity or into the table."""

import math
import random
from itertools import pairwise

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.hardware.driver import RigError
from lapsim_ros.hardware.emulated_rig import REST
from lapsim_ros.hardware.mechanism import mechanisms
from lapsim_ros.hardware.rig_file import parse_rig
from lapsim_ros.hardware.so101.kinematics import STRAIGHT_ELBOW, Angles, skeleton
from support.arms import ON_THE_TABLE, arms, least_gaps
from support.rig import DESCRIPTION


def any_pose(rng):
    """Most are far outside the workspace, and many at the very ends of the ranges."""
    fractions = (rng.choice([0.0, 1.0, rng.random(), rng.random()]) for _ in Joints._fields)
    pose = DESCRIPTION.to_joints(Joints(*fractions))
    if rng.random() < 0.4:  # through the board, and at the table
        return pose._replace(yaw=pose.yaw / 2, pitch=pose.pitch / 2, insertion=0.28)
    return pose


def any_arm(rng):
    """An arm in a place that is accepted, found in a pose from which it is enabled."""
    while True:
        tool = {
            "board": [rng.uniform(0.12, 0.3), rng.uniform(-0.1, 0.1), rng.uniform(-0.06, 0.08)],
            "base_height": rng.choice([0.0, rng.uniform(0.0, 0.1)]),
            "tilt": rng.uniform(0.0, 0.9),
            "facing": rng.choice(["away", "towards", "left", "right"]),
        }
        rig = parse_rig(arms(tool=tool, sides=[Side.LEFT]))
        arm, placement = mechanisms(rig)[Side.LEFT], rig.arms[Side.LEFT]
        start = Angles._make(rng.uniform(joint.low, joint.high) for joint in arm.joints)
        try:
            arm.check_reach(DESCRIPTION)
            if min(least_gaps(start, placement)) >= 0:
                return placement, arm.follower(start, DESCRIPTION)
        except RigError:
            continue


@pytest.mark.parametrize("seed", range(12))
def test_the_goals_stay_safe_from_any_place_and_pose(seed):
    rng = random.Random(seed)
    placement, follower = any_arm(rng)
    table, base = least_gaps(follower.positions, placement)
    target, followed = any_pose(rng), 0
    for _ in range(2500):
        before, seconds = follower.positions, rng.choice([0.004, 0.01, 0.05])
        if rng.random() < 0.03:
            target = any_pose(rng)
        if rng.random() < 0.005:
            follower.hold()
        setpoint = target if follower.following else DESCRIPTION.clamp(follower.goal)
        follower.follow(setpoint, follower.goal, DESCRIPTION, seconds)

        angles, share = follower.positions, 0.2 if follower.approaching else 1.0
        for joint, was, now in zip(follower.joints, before, angles, strict=True):
            assert joint.low <= now <= joint.high
            assert abs(now - was) <= share * joint.max_speed * seconds + 1e-9
        assert angles.elbow_flex >= STRAIGHT_ELBOW + math.radians(20)
        gaps = least_gaps(angles, placement)
        assert gaps[0] > min(table, 0.02) - 0.0005
        assert gaps[1] > min(base, 0.01) - 0.0005
        if follower.following:
            followed += 1
            assert skeleton(angles).fingertip.real > 0.06  # the pan's singularity is at 0
    assert followed > 1000


@pytest.mark.parametrize(("seed", "tool"), [(0, {}), (1, ON_THE_TABLE)])
def test_arms_with_backlash_and_sag_stay_safe(make_bench, seed, tool):
    rng, bench = random.Random(seed), make_bench("so101", tool=tool)
    for side in Side:
        bench.place_arm(side, REST._replace(shoulder_pan=rng.uniform(-0.5, 0.5)))
    bench.start().enable()
    arrived = len(bench.path)
    for _ in range(30):
        bench.simulator.target = any_pose(rng)
        bench.simulator.alive = rng.random() < 0.9
        bench.run(rng.uniform(0.02, 0.8))
        if rng.random() < 0.15:
            bench.call(topics.DISABLE_SERVOS)
            bench.run(0.1)
            bench.call(topics.ENABLE_SERVOS)
    assert BridgeState.FAULT not in {state.state for state in bench.states}
    for side, trail in bench.trails.items():
        placement, joints = bench.rig.arms[side], bench.rig.joints_of(side)
        assert min(least_gaps(angles, placement)[0] for angles in trail) > 0
        at_work = [least_gaps(angles, placement)[0] for angles in trail[arrived:]]
        assert 0.012 < min(at_work) < at_work[0] - 0.01  # it went down, but not too far
        for before, angles in pairwise(trail):
            for joint, was, now in zip(joints, before, angles, strict=True):
                assert joint.low - joint.slack <= now <= joint.high + joint.slack
                assert abs(now - was) <= 1.25 * joint.max_speed / bench.rig.rate + 0.005
