"""An SO-101 arm's joints, from the calibration that LeRobot recorded for them."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.basics import Side
from lapsim_ros.hardware.bus import ServoBus
from lapsim_ros.hardware.driver import RigError
from lapsim_ros.hardware.rig import HIGHEST_ID, TICKS_PER_TURN, RigJoint, StoredCalibration
from lapsim_ros.hardware.so101.kinematics import STRAIGHT_ELBOW

FAMILY, MODEL = "feetech", "STS3215"
_TICKS_PER_RADIAN = TICKS_PER_TURN / math.tau
# Degrees from stop to stop. A joint's zero is the middle of its sweep, so a short one is wrong.
_SWEEPS = {
    "shoulder_pan": (120, 270),
    "shoulder_lift": (198, 230),
    "elbow_flex": (190, 220),
    "wrist_flex": (188, 230),
    "wrist_roll": (180, 360),
    "gripper": (60, 170),
}
_HINGE_IDS = {2: "shoulder_lift", 3: "elbow_flex", 4: "wrist_flex"}  # as LeRobot numbers them
_OWN_LIMITS = {
    "elbow_flex": (STRAIGHT_ELBOW + math.radians(20), math.inf),  # so that it never flips
    "wrist_roll": (-2.6, 2.6),  # LeRobot records a whole turn, but there is a stop at 2.74
}
# A quarter of the first is a jam. That must exceed backlash, yet lie within a setpoint's lead.
_MAX_ERROR, _LOOSE_MAX_ERROR = 0.08, 0.5


@dataclass(frozen=True)
class MotorCalibration:
    """What LeRobot's calibration file says of one servo."""

    id: int = param(0, "The servo's id", low=0, high=HIGHEST_ID)
    homing_offset: int = param(0, "Already part of each reading", low=-2047, high=2047)
    range_min: int = param(0, "The tick at one stop", low=0, high=TICKS_PER_TURN - 1)
    range_max: int = param(0, "The tick at the other", low=0, high=TICKS_PER_TURN - 1)


@dataclass(frozen=True)
class ArmJointEntry(MotorCalibration):
    """One joint of an arm in a rig file."""

    max_speed: float = param(0.0, "The speed limit", unit="rad/s", low=0.01, high=5.0)
    max_torque: float = param(0.0, "The fraction of the servo's full drive", low=0.01, high=1.0)
    max_error: float = param(0.0, "The following error that is a fault", low=1e-4, high=2.0)
    angle_offset: float = param(0.0, "Added to the angle", unit="rad", low=-3.2, high=3.2)


def check_sweep(axis: str, motor: MotorCalibration) -> None:
    """Refuse a calibration in which a joint was not moved from stop to stop."""
    degrees = _sweep(motor.range_min, motor.range_max)
    least, most = _SWEEPS[axis]
    if not least <= degrees <= most:
        raise LapsimError(
            f"its range spans {degrees:.0f} degrees, but an SO-101's spans {least} to {most}; "
            "run lerobot-calibrate again, start with every joint at mid-range, "
            "and move each from stop to stop"
        )


def refuse_arm(bus: ServoBus, ids: Collection[int]) -> None:
    """Refuse an SO-101 where direct joints are expected, since those have their limits written."""
    hinges = [
        axis
        for servo_id, axis in _HINGE_IDS.items()
        if servo_id in ids
        and bus.model_name(servo_id) == MODEL
        and bus.tick_setting(servo_id)
        and _SWEEPS[axis][0] <= _sweep(*bus.position_limits(servo_id)) <= _SWEEPS[axis][1]
    ]
    if len(hinges) > 1:  # a single one may have been taken from an arm
        raise RigError(
            f"port '{bus.port.device}' leads to an SO-101, whose calibration from LeRobot would be "
            "overwritten; check the port, or use 'lapsim rig import' for that arm"
        )


def arm_joint(side: Side, axis: str, entry: ArmJointEntry) -> RigJoint:
    """Return a joint in the makers' angles: zero at mid-range, but a closed gripper at zero."""
    check_sweep(axis, entry)
    zero = entry.range_min if axis == "gripper" else (entry.range_min + entry.range_max) / 2
    low, high = (
        entry.angle_offset + (tick - zero) / _TICKS_PER_RADIAN
        for tick in (entry.range_min, entry.range_max)
    )
    lowest, highest = _OWN_LIMITS.get(axis, (low, high))
    loose = axis in ("wrist_roll", "gripper")
    return RigJoint(
        side=side,
        axis=axis,
        id=entry.id,
        known_reading=zero,
        known_position=entry.angle_offset,
        readings_per_unit=_TICKS_PER_RADIAN,
        low=max(low, lowest),
        high=min(high, highest),
        max_speed=entry.max_speed,
        max_error=entry.max_error or (_LOOSE_MAX_ERROR if loose else _MAX_ERROR),
        max_torque=entry.max_torque,
        model=MODEL,
        calibration=StoredCalibration(entry.homing_offset, entry.range_min, entry.range_max),
        sags=axis in ("shoulder_lift", "elbow_flex"),
    )


def _sweep(lowest: int, highest: int) -> float:
    return math.degrees((highest - lowest) / _TICKS_PER_RADIAN)
