"""Jobs on a bus while no trainer runs: give a servo its id and baud rate, and jog a joint."""

import time
from collections.abc import Mapping
from contextlib import suppress

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import clip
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
_SAG_CYCLES = 50  # in which an arm makes up for its sag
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
    """Move one joint slowly, with the bridge's checks. Return where it was, and where it is.

    The other joints of an arm hold meanwhile, or it could fold up.
    """
    joints = rig.joints_of(joint.side) if joint.side in rig.arms else (joint,)
    monitor = Monitor(joints, driver.silence_hint)
    monitor.check_ready(readings := driver.read())
    goals = {each.name: readings[each.name].position for each in joints}
    start = position = goals[joint.name]
    _check_jog(rig, joint, end := start + distance, readings)
    sag = SagCompensation(joints, readings)
    driver.engage(sag.lifted(goals))
    step, cycles_at_end = SLOW * joint.max_speed * _JOG_PERIOD, 0
    try:
        while cycles_at_end < (_SAG_CYCLES if joint.side in rig.arms else _SETTLING_CYCLES):
            time.sleep(_JOG_PERIOD)
            monitor.check_alive(readings := driver.read(), _JOG_PERIOD)
            keeps_up = monitor.check_driven(readings, goals, _JOG_PERIOD)
            sag.learn(goals, readings, _JOG_PERIOD, holding=False)
            if joint.name in readings:
                position = readings[joint.name].position
            if joint.name in readings and keeps_up:
                goals[joint.name] = clip(end, goals[joint.name] - step, goals[joint.name] + step)
                cycles_at_end += goals[joint.name] == end
                driver.write(sag.lifted(goals))
    except (RigError, KeyboardInterrupt) as error:
        sag.stop(goals, readings, error.joint if isinstance(error, RigError) else "")
        stands = {name: readings[name].position for name in goals if name in readings}
        with suppress(RigError):  # stop pushing
            driver.write(sag.lifted(goals | stands | {joint.name: joint.clamp(position)}))
        raise
    return start, position


def _check_jog(rig: Rig, joint: RigJoint, end: float, readings: Mapping[str, Reading]) -> None:
    if not joint.low <= end <= joint.high:
        raise RigError(
            f"is at {readings[joint.name].position:.3f} {joint.unit}, and {end:.3f} is outside its "
            f"range of {joint.low:g} to {joint.high:g}; move it less, and mind the unit",
            joint.name,
        )
    if joint.side not in rig.arms:
        return
    angles = Angles(*positions(rig.joints_of(joint.side), readings))
    way = angles, angles._replace(**{joint.axis: end})
    if not is_safe(way, rig.arms[joint.side].base_height):
        raise RigError(
            "would take the gripper too near the table or the base; jog it less, or the other way",
            joint.name,
        )
