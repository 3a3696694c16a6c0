"""The bridge on a virtual clock, driving emulated SO-101 arms on a pseudo-terminal each."""

import json
from dataclasses import asdict

from pytest import approx  # noqa: PT013

from lapsim_ros.core import topics
from lapsim_ros.core.geometry.reach import tool_end
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.hardware.emulated_rig import emulate, shaft_at
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.hardware.so101.clearance import clearances
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import Placement
from support.rig import DESCRIPTION, NEUTRAL, PERIOD, RigBench, mirrored, shipped, write_rig

# Roll and gripper have the ids of a direct tool's roll and jaw, so that tests can serve both.
IDS = Angles(1, 2, 3, 6, 4, 5)
PAN, LIFT, ELBOW, WRIST, _, _ = IDS
ON_THE_TABLE = asdict(Placement())
FLAWLESS = {"emulated_backlash": 0, "emulated_sag": 0}
# What 0.87 degrees of play leave at the tool, which must not be out by more; rad and m.
_PLAY = Joints(yaw=0.01, pitch=0.01, insertion=0.0015, roll=0.02, jaw=0.02)


def arms(joints=None, tool=None, sides=tuple(Side), **top):
    """The shipped emulated arms, with some entries changed."""
    entries = shipped("so101_emulated") | {"rate": 1 / PERIOD} | top
    for side in Side:
        entries[side] |= tool or {}
        entries[side]["gripper"]["max_torque"] = 0.7
        for axis, servo_id in IDS._asdict().items():
            entries[side][axis] |= {"id": servo_id} | (joints or {}).get(axis, {})
        if side not in sides:
            del entries[side]
    return entries


def least_gaps(angles, placement):
    parts = clearances(angles, placement.base_height)
    return min(part.table for part in parts), min(part.base for part in parts)


def write_calibration(folder, side, **changes):
    """Save a shipped arm's calibration as LeRobot does."""
    section = shipped("so101_emulated")[side]
    keys = ("homing_offset", "range_min", "range_max")
    motors = {
        axis: {"id": section[axis]["id"], "drive_mode": 0}
        | {key: section[axis][key] for key in keys}
        | changes.get(axis, {})
        for axis in Angles._fields
    }
    path = folder / f"my_{side}.json"
    path.write_text(json.dumps(motors, indent=4))
    return path


class ArmBench(RigBench):
    """Arms at neutral. `servos` are the left one's, and `trails` hold each one's true angles."""

    def _connect(self, folder, entries, real_time):
        parts = load_rig(write_rig(folder, entries)).by_port()
        self.arms = {
            part.tools[0]: self.enter_context(emulate(part, real_time=real_time)) for part in parts
        }
        own_ports = {str(s): entries[s] | {"port": arm.port} for s, arm in self.arms.items()}
        self.file = write_rig(folder, entries | own_ports)
        self.rig = load_rig(self.file)
        self.servos = self.arms[self.rig.tools[0]]
        self.trails = {side: [] for side in self.arms}
        self.place(NEUTRAL)

    def enable(self):
        """Enable, and wait until the arms follow and have made up for their sag."""
        reply = self.call(topics.ENABLE_SERVOS)
        assert reply.success, reply.message
        self.run(PERIOD)
        self.scheduler.run(30.0, until=self.are_following)
        assert self.are_following(), self.state
        for arm in self.arms.values():
            for hinge in (LIFT, ELBOW, WRIST):
                arm.alter(hinge, is_resting=False)  # whoever held it there lets go
        self.run(1.0)
        return self

    def are_following(self):
        return all(self.node.bridge.measurement(side, 0.0).following for side in self.arms)

    def near(self, pose):
        return tuple(approx(value, abs=play) for value, play in zip(pose, _PLAY, strict=True))

    def place(self, pose):
        for side, placement in self.rig.arms.items():
            end = tool_end(DESCRIPTION, side, pose if side is Side.LEFT else mirrored(pose))
            self.place_arm(side, placement.angles(DESCRIPTION, end, pose.roll, pose.jaw))

    def place_arm(self, side, angles):
        for joint, angle in zip(self.rig.joints_of(side), angles, strict=True):
            self.arms[side].alter(joint.id, shaft=shaft_at(joint, angle))

    def angles(self, side=Side.LEFT):
        shafts = self.arms[side].look("shaft")
        return Angles._make(
            joint.to_position(shafts[joint.id] - joint.calibration.homing_offset)
            for joint in self.rig.joints_of(side)
        )

    @property
    def everything(self):
        return [angle for side in self.arms for angle in self.angles(side)]

    @property
    def pose(self):
        return self._pose(self.angles(self.rig.tools[0]))

    @property
    def torques(self):
        return {torque for arm in self.arms.values() for torque in arm.look("torque").values()}

    def _pose(self, angles):
        side = self.rig.tools[0]
        return self.rig.arms[side].pose(DESCRIPTION, side, angles)

    def _let_time_pass(self):
        for side, arm in self.arms.items():
            arm.advance(PERIOD)
            self.trails[side].append(self.angles(side))
        self.path.append(self._pose(self.trails[self.rig.tools[0]][-1]))
