"""The nodes there are. `nodes/<name>.py` holds each one's `<Name>Node` and its `main`."""

import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

from lapsim_ros.core.ports import Ports


class Node(NamedTuple):
    """What must be known of a node without importing it."""

    settings: str  # the class that declares its parameters, as module:class below lapsim_ros
    pictures: bool = False  # it may subscribe to pictures, and so receives by shared memory
    real_time: bool = False  # it cannot run on the virtual clock
    always: bool = False  # it is part of every run and demo, whatever steers


TABLE = {
    "camera": Node("vision.camera_settings:CameraSettings", real_time=True),
    "hand_tracker": Node("vision.tracker_settings:HandTrackerSettings", pictures=True),
    "virtual_operator": Node("operator.settings:VirtualOperatorSettings"),
    "calibration": Node("control.calibration_settings:CalibrationSettings"),
    "command_mapper": Node("control.mapper_settings:CommandMapperSettings"),
    "teleop": Node("control.teleop_settings:TeleopSettings"),
    "leader": Node("control.leader_settings:LeaderSettings", real_time=True),
    "crtk_bridge": Node("hardware.crtk_settings:CrtkBridgeSettings"),
    "point_visitor": Node("reach.settings:PointVisitorSettings"),
    "policy": Node("learning.settings:PolicySettings"),
    "player": Node("recording.replay.settings:PlayerSettings"),
    "simulator": Node("sim.settings:SimulatorSettings", always=True),
    "servo_bridge": Node("hardware.bridge_settings:ServoBridgeSettings", real_time=True),
    "referee": Node("referee.settings:RefereeSettings", always=True),
    "recorder": Node("recording.settings:RecorderSettings", pictures=True, always=True),
    "viewer": Node("ui.settings:ViewerSettings", pictures=True, always=True),
    "web": Node("ui.web.settings:WebSettings", real_time=True),
}
NODES = tuple(TABLE)


def settings_type(node: str) -> type:
    """Return the class that declares a node's parameters."""
    found: type = pkgutil.resolve_name(f"lapsim_ros.{TABLE[node].settings}")
    return found


def wiring(node: str) -> Callable[[Ports, Any], Any]:
    """Return the class that wires a node. This imports the node's libraries, which may be slow."""
    name = f"lapsim_ros.nodes.{node}:{node.title().replace('_', '')}Node"
    found: Callable[[Ports, Any], Any] = pkgutil.resolve_name(name)
    return found
