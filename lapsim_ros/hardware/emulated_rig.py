"""Emulated servos that are set up as a rig file describes them."""

import math

from lapsim_ros.hardware.emulator.process import Emulator
from lapsim_ros.hardware.rig import TICKS_PER_TURN, Rig, RigJoint
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.sim.box import BoxSettings

REST = Angles(0.0, -1.72, 1.66, 0.95, 0.0, 0.0)  # folded, as an arm is left


def emulate(rig: Rig, *, real_time: bool = True) -> Emulator:
    """Start the servos of one port.

    An arm's hold its calibration, and it is folded. The others are fresh from the factory but for
    ids and baud rate, each at its known pose.
    """
    shafts = {joint.id: shaft_at(joint, _first_position(joint)) for joint in rig.joints}
    emulator = Emulator(rig.driver, rig.baud, shafts, real_time=real_time)
    for joint in rig.joints:
        if backlash := rig.emulation[joint.side].backlash:
            emulator.alter(joint.id, backlash=backlash * TICKS_PER_TURN / math.tau)
        if joint.calibration:
            emulator.call(joint.id, "calibrate", *joint.calibration)
    for side in rig.arms:
        if compliance := rig.emulation[side].sag:
            hinges = [(joint.id, shaft_at(joint, 0.0)) for joint in rig.joints_of(side)[1:4]]
            emulator.add_arm_weight(hinges, compliance)
    return emulator


def place_at_neutral(rig: Rig, emulator: Emulator) -> None:
    """Move direct tools by hand, as it were, to where the default box's tools start."""
    description = BoxSettings().describe(grasp="")
    for joint in rig.joints:
        if joint.side not in rig.arms:
            position = joint.clamp(getattr(description.neutral(joint.side), joint.axis))
            emulator.alter(joint.id, shaft=shaft_at(joint, position))


def shaft_at(joint: RigJoint, position: float) -> float:
    """Return an emulated servo's true angle in ticks, where its joint has a position."""
    return joint.to_reading(position) + (
        joint.calibration.homing_offset if joint.calibration else 0
    )


def _first_position(joint: RigJoint) -> float:
    return joint.clamp(getattr(REST, joint.axis)) if joint.calibration else joint.known_position
