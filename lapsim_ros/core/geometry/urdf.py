"""A URDF of the tools and the board, whose joints are those of `joint_states`."""

import math
from collections.abc import Iterable
from xml.etree import ElementTree as ET

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Tool, with_tools

_Vector = tuple[float, float, float]

_ZERO = (0.0, 0.0, 0.0)
_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_MINUS_Y, _MINUS_Z = (0.0, -1.0, 0.0), (0.0, 0.0, -1.0)
_COLOURS = {"steel": (0.75, 0.77, 0.8, 1.0), "board": (0.2, 0.3, 0.4, 1.0)}
_NOMINAL_EFFORT = 1.0  # URDF demands one, but nothing here models forces


def make_urdf(
    description: Description,
    max_rates: Joints,
    namespace: str = "lapsim",
    tools: tuple[Tool, ...] = (),
) -> str:
    """Return the URDF. The board's link is `trainer`; each tool ends in `<side>_grasp`.

    The root is the fixed frame as the nodes in `namespace` name it, so that the links join the
    tree of their markers, poses and `/tf`.
    """
    robot = ET.Element("robot", name="lapsim")
    for name, colour in _COLOURS.items():
        ET.SubElement(ET.SubElement(robot, "material", name=name), "color", rgba=_text(colour))
    if prefix := namespace.strip("/"):
        ET.SubElement(robot, "link", name=f"{prefix}/trainer")
        _add_joint(robot, "trainer_joint", "fixed", f"{prefix}/trainer", "trainer")
    _add_board(ET.SubElement(robot, "link", name="trainer"), description)
    for side, box in with_tools(description, tools).items():
        _Tool(robot, box, max_rates, side).add()
    ET.indent(robot)
    return f'<?xml version="1.0"?>\n{ET.tostring(robot, encoding="unicode")}\n'


def _add_board(link: ET.Element, description: Description) -> None:
    top, size, height = description.board_top, description.board_size, description.peg_height
    _add_shape(link, "box", (top.x, top.y, top.z - size.z / 2), "board", size=_text(size))
    for seat in description.seats:
        _add_rod(link, (seat.x, seat.y, top.z + height / 2), description.peg_radius, height)


class _Tool:
    def __init__(
        self, robot: ET.Element, description: Description, max_rates: Joints, side: Side
    ) -> None:
        self._robot = robot
        self._description = description
        self._max_rates = max_rates
        self._side = side

    def add(self) -> None:
        side, description = self._side, self._description
        tip, jaw_length = f"{side}_tip", description.jaw_length
        self._add_axis("yaw", "trainer", f"{side}_yaw_link", _Y, description.pivot(side))
        self._add_axis("pitch", f"{side}_yaw_link", f"{side}_pitch_link", _X)
        self._add_axis("insertion", f"{side}_pitch_link", f"{side}_insertion_link", _MINUS_Z)
        shaft = self._add_axis("roll", f"{side}_insertion_link", tip, _Z)
        length = description.high.insertion
        _add_rod(shaft, (0.0, 0.0, length / 2), description.shaft_radius, length)
        # The jaw joint is the whole opening, so it moves nothing itself: each jaw mimics half.
        self._add_axis("jaw", tip, f"{side}_jaw_link", _Y)
        for name, sign, axis in (("a", -1, _Y), ("b", 1, _MINUS_Y)):
            hinge = (sign * description.hinge_offset, 0.0, 0.0)
            jaw = f"{side}_jaw_{name}"
            link, joint = self._add_link(f"{jaw}_joint", "revolute", tip, jaw, hinge)
            self._add_motion(joint, "jaw", axis, share=0.5)
            ET.SubElement(joint, "mimic", joint=f"{side}_jaw", multiplier="0.5")
            _add_rod(link, (0.0, 0.0, -jaw_length / 2), description.jaw_radius, jaw_length)
        grasp = (0.0, 0.0, -description.contact_depth)
        self._add_link(f"{side}_grasp_joint", "fixed", tip, f"{side}_grasp", grasp, math.pi)

    def _add_axis(
        self, name: str, parent: str, child: str, axis: _Vector, origin: _Vector = _ZERO
    ) -> ET.Element:
        kind = "prismatic" if name == "insertion" else "revolute"
        link, joint = self._add_link(f"{self._side}_{name}", kind, parent, child, origin)
        self._add_motion(joint, name, axis)
        return link

    def _add_link(
        self, name: str, kind: str, parent: str, child: str, origin: _Vector, about_x: float = 0.0
    ) -> tuple[ET.Element, ET.Element]:
        link = ET.SubElement(self._robot, "link", name=child)
        joint = _add_joint(self._robot, name, kind, parent, child)
        ET.SubElement(joint, "origin", xyz=_text(origin), rpy=_text((about_x, 0.0, 0.0)))
        return link, joint

    def _add_motion(self, joint: ET.Element, name: str, axis: _Vector, share: float = 1.0) -> None:
        limits = (self._description.low, self._description.high, self._max_rates)
        lower, upper, velocity = (_text([share * getattr(values, name)]) for values in limits)
        ET.SubElement(joint, "axis", xyz=_text(axis))
        effort = _text([_NOMINAL_EFFORT])
        ET.SubElement(joint, "limit", lower=lower, upper=upper, velocity=velocity, effort=effort)


def _add_joint(robot: ET.Element, name: str, kind: str, parent: str, child: str) -> ET.Element:
    joint = ET.SubElement(robot, "joint", name=name, type=kind)
    ET.SubElement(joint, "parent", link=parent)
    ET.SubElement(joint, "child", link=child)
    return joint


def _add_rod(link: ET.Element, centre: _Vector, radius: float, length: float) -> None:
    _add_shape(link, "cylinder", centre, "steel", radius=_text([radius]), length=_text([length]))


def _add_shape(link: ET.Element, shape: str, centre: _Vector, colour: str, **sizes: str) -> None:
    for purpose in ("visual", "collision"):
        element = ET.SubElement(link, purpose)
        ET.SubElement(element, "origin", xyz=_text(centre))
        ET.SubElement(ET.SubElement(element, "geometry"), shape, sizes)
        if purpose == "visual":
            ET.SubElement(element, "material", name=colour)


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{value:.12g}" for value in values)
