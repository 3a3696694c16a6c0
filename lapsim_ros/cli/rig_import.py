"""`lapsim rig import`: write the rig file of SO-101 arms from LeRobot's calibration files."""

import argparse
import shlex
from pathlib import Path

import yaml

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.user_path import user_path
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.rig_file import FOLLOWER, LEADER, check_new_file, parse_rig
from lapsim_ros.hardware.so101.lerobot_import import arm_section, read_calibration, rig_file_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the file to write, and each arm's calibration and port."""
    parser.add_argument("file", metavar="FILE", type=Path, help="the rig file to write")
    for side in Side:
        calibration = f"LeRobot's calibration file for the {side} arm"
        parser.add_argument(f"--{side}", metavar="JSON", type=Path, help=calibration)
        port = "that arm's serial device, or 'emulated'"
        parser.add_argument(f"--{side}-port", metavar="PORT", help=port)
    parser.add_argument(
        "--role", choices=(FOLLOWER, LEADER), default=FOLLOWER, help="default: %(default)s"
    )


def import_arms(arguments: argparse.Namespace) -> None:
    """Write a rig file for SO-101 arms from LeRobot's calibration. The servos are only read."""
    check_new_file(path := user_path(arguments.file))
    text = rig_file_text(
        {
            side: arm_section(port, read_calibration(file))
            for side, (file, port) in _given_arms(arguments).items()
        },
        arguments.role,
    )
    rig = parse_rig(yaml.safe_load(text))
    calibrations = {tuple(joint.calibration for joint in rig.joints_of(side)) for side in rig.tools}
    if len(calibrations) < len(rig.tools):
        raise LapsimError("--left and --right hold the same calibration; give each arm's own file")
    with open_servos(rig, configure=False) as driver:
        driver.check()
    path.write_text(text, encoding="utf-8")
    print(f"The servos hold this calibration. Wrote {path}.")
    print(f"Next: lapsim rig check {shlex.quote(str(path))}")


def _given_arms(arguments: argparse.Namespace) -> dict[Side, tuple[Path, str]]:
    arms = {}
    for side in Side:
        file, port = getattr(arguments, side), getattr(arguments, f"{side}_port")
        if bool(file) != bool(port):
            given, missing = (side, f"{side}-port") if file else (f"{side}-port", side)
            raise LapsimError(f"--{given} needs --{missing}; give both for each arm")
        if file:
            arms[side] = file, port
    if not arms:
        raise LapsimError("no arm is named; give --left and --left-port, the right ones, or all")
    return arms
