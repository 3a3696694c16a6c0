"""Read LeRobot's calibration files, and word the rig file for the arms that they describe."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.parameters import build, parameters
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.hardware.rig_file import FORMAT_VERSION, SO101
from lapsim_ros.hardware.so101.joints import FAMILY, MotorCalibration, check_sweep
from lapsim_ros.hardware.so101.kinematics import Angles
from lapsim_ros.hardware.so101.placement import Placement

_FIRST_SPEEDS = Angles(1.0, 1.0, 1.0, 1.0, 2.0, 2.0)
_FIRST_TORQUES = Angles(0.5, 0.8, 0.8, 0.5, 0.5, 0.5)  # two joints bear the arm's weight
_USUAL_FOLDER = "~/.cache/huggingface/lerobot/calibration"
_AGAIN = "give the file that lerobot-calibrate wrote for one SO-101 arm"


def read_calibration(path: Path) -> dict[str, MotorCalibration]:
    """Return each joint's calibration from one of LeRobot's files."""
    motors = {}
    with prefix_errors(str(path)):
        entries = _read_json(user_path(path))
        for axis in Angles._fields:
            if not (isinstance(entries, dict) and isinstance(entries.get(axis), dict)):
                raise LapsimError(f"it has no joint '{axis}'; {_AGAIN}")
            with prefix_errors(axis):
                motors[axis] = _motor(entries[axis])
                check_sweep(axis, motors[axis])
        if len({motor.id for motor in motors.values()}) < len(motors):
            raise LapsimError(f"two joints have the same id; {_AGAIN}")
    return motors


def arm_section(port: str, motors: Mapping[str, MotorCalibration]) -> dict[str, Any]:
    """Return an arm's section of a rig file, with cautious limits."""
    joints = {
        axis: asdict(motors[axis]) | {"max_speed": speed, "max_torque": torque}
        for axis, speed, torque in zip(Angles._fields, _FIRST_SPEEDS, _FIRST_TORQUES, strict=True)
    }
    return {"port": port, "mechanism": SO101, **asdict(Placement()), **joints}


def rig_file_text(arms: Mapping[Side, Mapping[str, Any]], role: str) -> str:
    """Return the text of a rig file with these sections."""
    top = {"version": FORMAT_VERSION, "driver": FAMILY, "role": role, "torque_at_exit": "hold"}
    content = top | {str(side): section for side, section in arms.items()}
    return (
        "# Written by `lapsim rig import`. Units: rad and m. Keys: docs/reference/hardware.md\n"
        "# After any change, run `lapsim rig check` on this file.\n"
        + yaml.safe_dump(
            content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=200
        )
    )


def _read_json(path: Path) -> Any:
    if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises where it may not look
        raise LapsimError(f"there is no such file; LeRobot keeps them in {_USUAL_FOLDER}")
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise LapsimError(f"cannot read it ({error.strerror}); check its permissions") from None
    except (ValueError, RecursionError) as error:
        raise LapsimError(f"it is damaged, or no JSON ({error}); {_AGAIN}") from None


def _motor(entries: Mapping[str, Any]) -> MotorCalibration:
    keys = parameters(MotorCalibration)
    for key in (*keys, "drive_mode"):
        if key not in entries:
            raise LapsimError(f"'{key}' is missing; {_AGAIN}")
    if coerce("drive_mode", entries["drive_mode"], int, Rule()):
        raise LapsimError(f"'drive_mode' is not 0, so this is no stock SO-101; {_AGAIN}")
    return build(MotorCalibration, {key: entries[key] for key in keys})
