"""The nodes there are. Each has three modules under its name, found by that rule.

`settings/<name>.py` declares `<Name>Settings`, `graph/parts/<name>.py` wires `<Name>Node`, and
`nodes/<name>.py` is its executable.
"""

import importlib
from collections.abc import Callable
from typing import Any

from lapsim_ros.graph.ports import Ports

NODES = (
    "camera",
    "hand_tracker",
    "virtual_operator",
    "calibration",
    "command_mapper",
    "teleop",
    "crtk_bridge",
    "point_visitor",
    "player",
    "simulator",
    "servo_bridge",
    "referee",
    "recorder",
    "viewer",
)


def settings_type(node: str) -> type:
    """Return the class that declares a node's parameters."""
    found: type = _member("settings", node, "Settings")
    return found


def wiring(node: str) -> Callable[[Ports, Any], Any]:
    """Return the class that wires a node. This imports the node's libraries, which may be slow."""
    found: Callable[[Ports, Any], Any] = _member("graph.parts", node, "Node")
    return found


def _member(package: str, node: str, suffix: str) -> Any:
    module = importlib.import_module(f"lapsim_ros.{package}.{node}")
    return getattr(module, node.title().replace("_", "") + suffix)
