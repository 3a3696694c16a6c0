"""Jobs on a bus while no trainer runs: give a servo its id and baud rate, and jog a joint."""

import time
from collections.abc import Mapping
from contextlib import suppress

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.hardware.bus import ServoBus, ServoError
from lapsim_ros.hardware.driver import Driver, Reading, RigError, positions
from lapsim_ros.hardware.follower import SLOW
from lapsim_ros.hardware.monitor import Monitor
from lapsim_ros.hardware.rig import Rig, RigJoint
from lapsim_ros.hardware.sag import SagCompensation
from lapsim_ros.hardware.so101.approach import is_safe
from lapsim_ros.hardware.so101.kinematics import Angles

_JOG_PERIOD = 0.02  # s
_SETTLING_CYCLES = 15
_STORING_TIME = 0.1  # s


def readdress(bus: ServoBus, servo_id: int, new_id: int, new_baud: int) -> None:
    """Change one servo's id and baud rate for good."""
    bus.model_name(servo_id)
    if bus.read_one(servo_id, bus.TORQUE).get(bus.TORQUE):
        raise ServoError(servo_id, "holds its position; support it, and switch it off and on")
    old_baud = bus.port.baud
    for baud in {old_baud, new_baud}:
        bus.port.open(baud)
        if (new_id, baud) != (servo_id, old_baud) and bus.read([new_id], bus.MODEL):
            raise LapsimError(f"id {new_id} is taken at {baud} baud; choose another")
    bus.port.open(old_baud)
    bus.lock_settings(servo_id, locked=False)
    if new_id != servo_id:
        bus.send(bus.ID, {servo_id: new_id})
        bus.read_one(new_id, bus.ID)
    if new_baud != old_baud:
        bus.send(bus.BAUD, {new_id: bus.BAUD_RATES.index(new_baud)})
        time.sleep(_STORING_TIME)
        bus.port.open(new_baud)
        bus.read_one(new_id, bus.ID)
    bus.lock_settings(new_id, locked=True)


def jog(rig: Rig, driver: Driver, joint: RigJoint, distance: float) -> tuple[float, float]:
    """Move one joint slowly, with the bridge's checks. Return where it was, and where it is."""
    monitor = Monitor([joint], driver.silence_hint)
    monitor.check_ready(readings := driver.read())
    start = goal = position = readings[joint.name].position
    end = start + distance
    if not joint.low <= end <= joint.high:
        raise RigError(
            f"is at {start:.3f} {joint.unit}, and {end:.3f} is outside its range of "
            f"{joint.low:g} to {joint.high:g}; move it less, and mind the unit",
            joint.name,
        )
    if joint.side in rig.arms:
        Monitor(rig.joints_of(joint.side), driver.silence_hint).check_sound(readings)
        _check_clearance(rig, joint, end, readings)
    sag = SagCompensation([joint], readings)
    driver.engage(sag.lifted({joint.name: start}))
    step, cycles_at_end = SLOW * joint.max_speed * _JOG_PERIOD, 0
    try:
        while cycles_at_end < _SETTLING_CYCLES:
            time.sleep(_JOG_PERIOD)
            monitor.check_alive(readings := driver.read(), _JOG_PERIOD)
            keeps_up = monitor.check_driven(readings, {joint.name: goal}, _JOG_PERIOD)
            if joint.name in readings:
                position = readings[joint.name].position
            if joint.name in readings and keeps_up:
                goal = min(max(end, goal - step), goal + step)
                cycles_at_end += goal == end
                driver.write(sag.lifted({joint.name: goal}))
    except (RigError, KeyboardInterrupt):
        with suppress(RigError):
            driver.write(sag.lifted({joint.name: joint.clamp(position)}))  # stop pushing
        raise
    return start, position


def _check_clearance(
    rig: Rig, joint: RigJoint, end: float, readings: Mapping[str, Reading]
) -> None:
    angles = Angles(*positions(rig.joints_of(joint.side), readings))
    way = angles, angles._replace(**{joint.axis: end})
    if not is_safe(way, rig.arms[joint.side].base_height):
        raise RigError(
            "would take the gripper too near the table or the base; jog it less, or the other way",
            joint.name,
        )
