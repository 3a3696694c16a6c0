import json
import math
import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lapsim_ros.core.geometry import kinematics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.sim.clearance import Clearances


@pytest.fixture(scope="module")
def reference_poses(shared_data):
    entries = json.loads((shared_data / "kinematics" / "reference_poses.json").read_text())["poses"]
    assert entries
    for entry in entries:
        pose = entry["pose"]
        yaw, pitch, roll = (math.radians(pose[name]) for name in ("yaw", "pitch", "rotation"))
        entry["pose"] = Joints(yaw, pitch, pose["insertion"], roll, math.radians(60 * pose["jaw"]))
        entry["side"] = Side(entry["side"].lower())
    return entries


@pytest.fixture
def poses(description):
    rng = random.Random(1)
    return [description.to_joints(Joints(*(rng.random() for _ in range(5)))) for _ in range(50)]


def test_the_closed_form_matches_the_reference(description, reference_poses):
    for entry in reference_poses:
        points = kinematics.tool_points(description, entry["side"], entry["pose"])
        for name in ("tip", "jaw_ends", "contact"):
            np.testing.assert_allclose(getattr(points, name), entry[name], rtol=0, atol=1e-9)


def test_the_mujoco_tool_matches_the_reference(description, reference_poses):
    clearances = Clearances(dict.fromkeys(Side, description))
    for entry in reference_poses:
        side, data = entry["side"], clearances._data
        clearances.place(side, entry["pose"])
        np.testing.assert_allclose(data.body(side).xpos, entry["tip"], rtol=0, atol=1e-9)
        for jaw, expected in zip(("jaw_a", "jaw_b"), entry["jaw_ends"], strict=True):
            end = 2 * data.geom(f"{side}_{jaw}").xpos - data.body(f"{side}_{jaw}").xpos
            np.testing.assert_allclose(end, expected, rtol=0, atol=1e-9)


def test_the_axes_are_those_of_yaw_then_pitch_then_roll(poses):
    for pose in poses:
        expected = Rotation.from_euler("YXZ", (pose.yaw, pose.pitch, pose.roll)).as_matrix()
        found = Rotation.from_quat(kinematics.orientation(pose)).as_matrix()
        np.testing.assert_allclose(found, expected, atol=1e-12)
        np.testing.assert_allclose(kinematics.opening_direction(pose), expected[:, 0], atol=1e-12)
        np.testing.assert_allclose(kinematics.shaft_direction(pose), -expected[:, 2], atol=1e-12)


@pytest.mark.parametrize("side", Side)
def test_the_inverses_give_the_pose_back(description, poses, side):
    for pose in poses:
        points = kinematics.tool_points(description, side, pose)
        rest = {"roll": pose.roll, "jaw": pose.jaw}
        from_tip = kinematics.pose_for_tip(description, side, points.tip, **rest)
        from_contact = kinematics.pose_for_contact(description, side, points.contact, **rest)
        assert from_tip == pytest.approx(pose, abs=1e-12)
        assert from_contact == pytest.approx(pose, abs=1e-12)
