"""MuJoCo reads the URDF, as a parser that knows nothing of the trainer's kinematics."""

import random
from xml.etree import ElementTree as ET

import mujoco
import pytest

from lapsim_ros.core.conversions.convert import Converter
from lapsim_ros.core.geometry.kinematics import tool_points
from lapsim_ros.core.geometry.urdf import make_urdf
from lapsim_ros.core.types.basics import JOINT_NAMES, Joints, Side
from lapsim_ros.hardware.crtk import grasp_frame


def test_the_urdf_has_the_trainers_kinematics(description):
    robot = ET.fromstring(make_urdf(description, Joints(1, 1, 1, 1, 1)))
    mimics = {j.get("name"): j.find("mimic") for j in robot.iterfind("joint[mimic]")}
    moving = {j.get("name") for j in robot.iterfind("joint[limit]")} - mimics.keys()
    assert moving == set(JOINT_NAMES)
    options = {"boundmass": "0.01", "boundinertia": "0.01", "fusestatic": "false"}
    ET.SubElement(ET.SubElement(robot, "mujoco"), "compiler", options)
    model = mujoco.MjModel.from_xml_string(ET.tostring(robot, encoding="unicode"))
    data = mujoco.MjData(model)
    chance = random.Random(0)
    for side in (*Side,) * 5:
        pose = description.to_joints(Joints(*(chance.random() for _ in range(5))))
        for axis, value in pose._asdict().items():
            data.joint(f"{side}_{axis}").qpos = value
        for name, mimic in mimics.items():
            data.joint(name).qpos = data.joint(mimic.get("joint")).qpos * float(
                mimic.get("multiplier")
            )
        mujoco.mj_kinematics(model, data)

        points = tool_points(description, side, pose)
        assert data.body(f"{side}_tip").xpos == pytest.approx(points.tip, abs=1e-9)
        for name, end in zip("ab", points.jaw_ends, strict=True):
            jaw = data.body(f"{side}_jaw_{name}")
            reached = jaw.xpos - description.jaw_length * jaw.xmat[2::3]
            assert reached == pytest.approx(end, abs=1e-9)
        position, (x, y, z, w) = grasp_frame(description, side, pose)
        grasp = data.body(f"{side}_grasp")
        assert grasp.xpos == pytest.approx(position, abs=1e-9)
        assert abs(grasp.xquat @ (w, x, y, z)) == pytest.approx(1)


@pytest.mark.parametrize("namespace", ["/lapsim", "lab/bench_2", "/"])
def test_the_root_is_the_frame_that_the_nodes_name(description, namespace):
    robot = ET.fromstring(make_urdf(description, Joints(1, 1, 1, 1, 1), namespace))
    links = [link.get("name") for link in robot.iterfind("link")]
    children = {child.get("link") for child in robot.iterfind("joint/child")}
    fixed_frame = Converter(lambda _: dict, namespace).frame()
    assert [link for link in links if link not in children] == [fixed_frame]
    assert {"trainer", "left_grasp", "right_grasp"} <= {*links}
