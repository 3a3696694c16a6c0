"""`lapsim rig`: find, address, calibrate, check, home and jog servos, and write the URDF."""

import argparse
import os
import select
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from lapsim_ros.cli import rig_import
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.geometry.urdf import make_urdf
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.hardware.connect import open_bus, open_servos
from lapsim_ros.hardware.families import FAMILIES, bus_type
from lapsim_ros.hardware.restart import is_stopped
from lapsim_ros.hardware.rig import EMULATED_PORT, HIGHEST_ID, Rig
from lapsim_ros.hardware.rig_calibration import RigCalibration, rig_file_text
from lapsim_ros.hardware.rig_check import check_rig
from lapsim_ros.hardware.rig_file import check_bandwidth, check_baud, check_new_file, load_rig
from lapsim_ros.hardware.servo_setup import jog, readdress
from lapsim_ros.hardware.so101.joints import refuse_arm
from lapsim_ros.runtime.plan import Plan, make_plan, shipped_or_own

_USUAL_BAUD = 1_000_000
_POLL_PERIOD = 0.01  # s
_TORQUE_OFF_PROMPT = "Torque will go off, and the tools may fall. Support them, and press Enter. "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the subcommands."""
    jobs = parser.add_subparsers(title="jobs", metavar="JOB", required=True)

    def add(name: str, job: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        summary = str(job.__doc__).rstrip(".")
        added = jobs.add_parser(name, help=summary, description=job.__doc__, allow_abbrev=False)
        added.set_defaults(job=job)
        return added

    scan, change, calibrate = add("scan", _scan), add("set", _set), add("calibrate", _calibrate)
    rig_import.add_arguments(add("import", rig_import.import_arms))
    check = add("check", _check)
    home, move, release = add("home", _home), add("jog", _jog), add("release", _release)
    for each in (scan, change, calibrate):
        each.add_argument("--driver", required=True, choices=FAMILIES, help="the servo family")
        each.add_argument("--port", required=True, help="the serial device, or 'emulated'")
    for each in (check, home, move, release):
        each.add_argument("file", metavar="FILE", help="the rig file")
    scan.add_argument("--baud", type=int, help="try only this baud rate")
    for each in (change, calibrate):
        each.add_argument("--baud", type=int, default=_USUAL_BAUD, help="default: %(default)s")
    change.add_argument("--id", required=True, help="the servo's id now")
    change.add_argument("--new-id", help="default: unchanged")
    change.add_argument("--new-baud", type=int, help="default: unchanged")
    calibrate.add_argument("file", metavar="FILE", type=Path, help="the rig file to write")
    calibrate.add_argument("--tools", choices=(*map(str, Side), "both"), default="both")
    move.add_argument("joint", metavar="JOINT", help="such as left_yaw or left_shoulder_pan")
    move.add_argument("--by", required=True, help="how far, in rad, or in m for insertion")
    urdf = add("urdf", _urdf)
    for each in (check, urdf):
        each.add_argument("--config", metavar="FILE", help="a config file with a box")
    urdf.add_argument("--namespace", metavar="NAME", help="the trainer's, which prefixes its frame")


def run(arguments: argparse.Namespace) -> int:
    """Do the job that was asked for."""
    for baud in (getattr(arguments, name, None) for name in ("baud", "new_baud")):
        if baud is not None:
            check_baud(arguments.driver, baud)
    arguments.job(arguments)
    return 0


def _scan(arguments: argparse.Namespace) -> None:
    """List the servos on a bus."""
    offered = bus_type(arguments.driver).baud_rates()[::-1]
    found = 0
    for baud in [arguments.baud] if arguments.baud else offered:
        with open_bus(arguments.driver, arguments.port, baud) as bus:
            print(f"Trying {baud} baud", flush=True)
            for servo_id in bus.scan():
                found += 1
                print(f"  id {servo_id}: {bus.describe(servo_id)}", flush=True)
    if not found:
        raise LapsimError(
            "no servo answers; check power, cables and --driver, "
            "and connect new servos one at a time, since they all have id 1"
        )


def _set(arguments: argparse.Namespace) -> None:
    """Change one servo's id or baud rate."""
    if arguments.new_id is None and arguments.new_baud is None:
        raise LapsimError("there is nothing to set; give --new-id or --new-baud")
    ids = Rule(low=0, high=HIGHEST_ID)
    old_id = coerce("--id", arguments.id, int, ids)
    new_id = coerce("--new-id", arguments.new_id or old_id, int, ids)
    baud = arguments.new_baud or arguments.baud
    with open_bus(arguments.driver, arguments.port, arguments.baud) as bus:
        readdress(bus, old_id, new_id, baud)
    print(f"The servo now has id {new_id}, at {baud} baud.")


def _calibrate(arguments: argparse.Namespace) -> None:
    """Record each joint as you move it by hand, and write a rig file."""
    check_new_file(path := arguments.file)
    if arguments.port == EMULATED_PORT:
        ready_made = f"config/rigs/{arguments.driver}_emulated.yaml"
        raise LapsimError(f"emulated servos cannot be moved by hand; use {ready_made} as it is")
    sides = list(Side) if arguments.tools == "both" else [Side(arguments.tools)]
    needed = len(sides) * len(Joints._fields)
    check_bandwidth(arguments.driver, arguments.baud, needed)
    with open_bus(arguments.driver, arguments.port, arguments.baud) as bus:
        print("Looking for servos", flush=True)
        ids = list(bus.scan())
        if len(ids) < needed:
            raise LapsimError(
                f"{len(ids)} servos answer, but {needed} are needed; "
                "check with 'lapsim rig scan', or name one tool with --tools"
            )
        for servo_id in ids:
            bus.model_name(servo_id)
        refuse_arm(bus, ids)
        _ask(_TORQUE_OFF_PROMPT)
        calibration = RigCalibration(bus, ids, _ask, print)
        calibration.prepare()
        tools = {}
        for side in sides:  # saved one by one, so that giving up on the second loses only that
            tools[side] = calibration.tool(side)
            text = rig_file_text(arguments.driver, arguments.port, arguments.baud, tools)
            path.write_text(text, encoding="utf-8")
            print(f"\nWrote the {side} tool to {path}.")
    job = "home" if any(joint.multi_turn for joint in load_rig(path).joints) else "jog"
    print(f"Next: lapsim rig {job} {path}" + (" JOINT --by 0.01" if job == "jog" else ""))


def _check(arguments: argparse.Namespace) -> None:
    """Show where each joint stands, and whether the rig could be enabled. Nothing moves."""
    rig = _servo_rig(arguments.file)
    settings = _plan_simulator(config=arguments.config).nodes["simulator"]
    with open_servos(rig, configure=False, ready=True) as driver:
        driver.check()
        for warning in driver.warnings:
            print(warning, file=sys.stderr)
        for line in check_rig(rig, driver, settings.box.describe(settings.grasp)):
            print(line, flush=True)
    _refuse_if_stopped(rig)
    print("The leaders can steer." if rig.leads else "The rig can be enabled.")


def _home(arguments: argparse.Namespace) -> None:
    """Tell multi-turn joints which turn they are in, after each power-up."""
    rig = _servo_rig(arguments.file)
    if not (joints := [joint for joint in rig.joints if joint.multi_turn]):
        print("No joint of this rig needs homing.")
        return
    with open_servos(rig) as driver:
        readings = driver.read()
        if any(joint.name in readings and readings[joint.name].torque for joint in joints):
            _ask(_TORQUE_OFF_PROMPT)
            driver.release(joints)
        for joint in joints:
            _ask(f"Move {joint.name} to {joint.known_position:g} {joint.unit}, and press Enter. ")
            driver.home([joint])
    print("Homed, until the servos are switched off.")


def _jog(arguments: argparse.Namespace) -> None:
    """Move one joint slowly. Only an arm knows of the table, so mind the board."""
    rig = _servo_rig(arguments.file)
    joints = {joint.name: joint for joint in rig.joints}
    if (joint := joints.get(arguments.joint)) is None:
        raise LapsimError(
            f"there is no joint '{arguments.joint}'; {suggest(arguments.joint, joints)}"
        )
    distance = coerce("--by", arguments.by, float, Rule(unit=joint.unit))
    _refuse_if_stopped(rig)
    with open_servos(rig, ready=True) as driver, closing(driver):
        for warning in driver.warnings:
            print(warning, file=sys.stderr)
        start, end = jog(rig, driver, joint, distance)
    print(f"{joint.name} went from {start:.4f} to {end:.4f} {joint.unit}.")


def _release(arguments: argparse.Namespace) -> None:
    """Switch every servo's torque off. Support the tools first."""
    errors = []
    for part in _servo_rig(arguments.file).by_port():  # one that is lost must not keep the other
        try:
            with open_servos(part, configure=False) as driver:
                driver.release(part.joints)
        except LapsimError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    print("Torque is off.")


def _urdf(arguments: argparse.Namespace) -> None:
    """Print the URDF of the tools and the board."""
    plan = _plan_simulator(config=arguments.config, namespace=arguments.namespace)
    settings = plan.nodes["simulator"]
    description = settings.box.describe(settings.grasp)
    print(make_urdf(description, settings.max_rates.joints, plan.namespace), end="")


def _plan_simulator(**given: str | None) -> Plan:
    options = {name: value for name, value in given.items() if value is not None}
    return make_plan("run", options | {"rig": "", "enable_servos": False}, nodes=("simulator",))


def _refuse_if_stopped(rig: Rig) -> None:
    if any(map(is_stopped, rig.devices)):
        raise LapsimError("this rig's emergency stop is latched; start the trainer, and press F7")


def _servo_rig(file: str) -> Rig:
    rig = load_rig(shipped_or_own(file))
    if rig.ros:
        raise LapsimError(f"{file} has a ROS driver; use that driver's own tools")
    return rig


def _ask(prompt: str, meanwhile: Callable[[], None] = lambda: None) -> str:
    print(prompt, end="", flush=True)
    line = b""
    while not line.endswith(b"\n"):
        if not select.select([sys.stdin], [], [], _POLL_PERIOD)[0]:
            meanwhile()
        elif byte := os.read(sys.stdin.fileno(), 1):  # unbuffered, or select would miss a line
            line += byte
        else:
            raise LapsimError("this job asks questions; run it in a terminal")
    return os.fsdecode(line).strip()
