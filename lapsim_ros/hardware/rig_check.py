"""Say where a rig stands and whether it could be enabled, without writing to its servos."""

import math
from collections.abc import Iterator

from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.driver import Driver, Reading, positions
from lapsim_ros.hardware.mechanism import mechanisms, start_followers
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig, RigJoint
from lapsim_ros.hardware.so101.kinematics import Angles, fingertip


def check_rig(rig: Rig, driver: Driver, description: Description) -> Iterator[str]:
    """Yield a line for each joint and fingertip; then raise `RigError` if enabling would fail."""
    monitor = Monitor(rig.joints, driver.silence_hint)
    monitor.check_sound(readings := driver.read())
    for side in rig.tools:
        yield from (_joint_line(joint, readings[joint.name]) for joint in rig.joints_of(side))
        if placement := rig.arms.get(side):
            ahead, left, up = fingertip(Angles(*positions(rig.joints_of(side), readings)))
            yield (
                f"The {side} fingertip is {1000 * (up + placement.base_height):z.0f} mm above the "
                f"table, {1000 * ahead:z.0f} mm ahead of the pan axis and "
                f"{1000 * abs(left):.0f} mm to the arm's {'left' if left > 0 else 'right'}."
            )
    if not rig.leads:
        start_followers(mechanisms(rig), monitor, readings, description)


def _joint_line(joint: RigJoint, reading: Reading) -> str:
    scale, unit = (1000.0, "mm") if joint.unit == "m" else (math.degrees(1), "degrees")
    place = f"{scale * reading.position:z7.1f} {unit}" if reading.homed else "not homed"
    span = f"({scale * joint.low:z.0f} to {scale * joint.high:z.0f})"
    return f"  {joint.name:20}{place} {span}{', torque on' if reading.torque else ''}"
