"""What a plan checks of a rig and of leader arms, before any node opens a port."""

import os
from collections.abc import Mapping
from typing import Any

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.hardware.mechanism import mechanisms
from lapsim_ros.hardware.rig import Rig
from lapsim_ros.hardware.so101.leader import load_leaders


def check_hardware(settings: Mapping[str, Any], rig: Rig | None) -> None:
    """Refuse a workspace that the rig cannot reach, and leaders that cannot be used beside it."""
    leaders = load_leaders(settings["leader"].file).devices if "leader" in settings else ()
    if rig is None or "servo_bridge" not in settings:
        return
    file = settings["servo_bridge"].rig
    with prefix_errors(file):
        rig.refuse_leaders()
    if shared := {*map(os.path.realpath, leaders)} & {*map(os.path.realpath, rig.devices)}:
        raise LapsimError(
            f"--leaders and --rig both name the port {min(shared)}; "
            "import the leader arms into a file of their own"
        )
    if simulator := settings.get("simulator"):
        description = simulator.box.describe(simulator.grasp)
        with prefix_errors(file):
            for mechanism in mechanisms(rig).values():
                mechanism.check_reach(description)
