"""The nodes there are. `nodes/<name>.py` is each one's executable."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from lapsim_ros.core.ports import Ports

# Each node's parameters, as module:class below lapsim_ros.
_SETTINGS = {
    "camera": "vision.camera_settings:CameraSettings",
    "hand_tracker": "vision.tracker_settings:HandTrackerSettings",
    "virtual_operator": "operator.settings:VirtualOperatorSettings",
    "calibration": "control.calibration_settings:CalibrationSettings",
    "command_mapper": "control.mapper_settings:CommandMapperSettings",
    "teleop": "control.teleop_settings:TeleopSettings",
    "crtk_bridge": "hardware.crtk_settings:CrtkBridgeSettings",
    "point_visitor": "reach.settings:PointVisitorSettings",
    "player": "recording.replay.settings:PlayerSettings",
    "simulator": "sim.settings:SimulatorSettings",
    "servo_bridge": "hardware.bridge_settings:ServoBridgeSettings",
    "referee": "referee.settings:RefereeSettings",
    "recorder": "recording.settings:RecorderSettings",
    "viewer": "ui.settings:ViewerSettings",
}
NODES = tuple(_SETTINGS)


def settings_type(node: str) -> type:
    """Return the class that declares a node's parameters."""
    found: type = pkgutil.resolve_name(f"lapsim_ros.{_SETTINGS[node]}")
    return found


def wiring(node: str) -> Callable[[Ports, Any], Any]:
    """Return the class that wires a node. This imports the node's libraries, which may be slow."""
    module = importlib.import_module(f"lapsim_ros.nodes.{node}")
    found: Callable[[Ports, Any], Any] = getattr(module, node.title().replace("_", "") + "Node")
    return found
