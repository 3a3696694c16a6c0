"""The trainer box: what a lab changes to match its own. The defaults are the reference's."""

import math
from dataclasses import dataclass, field, replace

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.kinematics import tip_point, tool_points
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description

_SEAT_HEIGHT = 0.002  # m from the board to the centre of a seated ring
_HEADROOM = 0.036  # m from the neutral tip to the workspace's ceiling
_SNAP_JAW_RADIUS = 0.0025  # m
_GRIPPING_JAW_RADIUS = 0.001  # m; a thicker jaw cannot enter the gap between ring and peg
_RING_RADIUS = 0.0055  # m
_RING_TUBE_RADIUS = 0.0016  # m
_JAW_OPENING = math.radians(60)
_MOST_PEGS_A_SIDE = 12


def _point(default: tuple[float, ...], description: str) -> tuple[float, ...]:
    return param(default, f"{description}, as x, y, z", unit="m", low=-1.0, high=1.0, length=3)


def _coordinates(default: tuple[float, ...], description: str) -> tuple[float, ...]:
    return param(default, description, unit="m", low=-1.0, high=1.0)


def _swing(degrees: float, joint: str, most: float) -> tuple[float, ...]:
    angle = math.radians(degrees)
    return param(
        (-angle, angle), f"Lowest and highest {joint}", unit="rad", low=-most, high=most, length=2
    )


def _neutral(yaw_degrees: float, side: str) -> tuple[float, ...]:
    pose = (math.radians(yaw_degrees), math.radians(12), 0.2)
    return param(pose, f"Starting yaw, pitch and insertion, {side} tool", unit="rad, m", length=3)


@dataclass(frozen=True)
class ToolSettings:
    """Trocars and joint ranges."""

    left_pivot: tuple[float, ...] = _point((-0.085, 0.0, 0.12), "Left trocar")
    right_pivot: tuple[float, ...] = _point((0.085, 0.0, 0.12), "Right trocar")
    left_neutral: tuple[float, ...] = _neutral(-18, "left")
    right_neutral: tuple[float, ...] = _neutral(18, "right")
    yaw_range: tuple[float, ...] = _swing(35, "yaw", most=1.5)
    pitch_range: tuple[float, ...] = _swing(25, "pitch", most=1.5)
    insertion_range: tuple[float, ...] = param(
        (0.12, 0.28), "Least and most insertion", unit="m", low=0.02, high=1.0, length=2
    )
    roll_range: tuple[float, ...] = _swing(180, "roll", most=math.tau)


@dataclass(frozen=True)
class BoardSettings:
    """The board and its pegs. Peg N on the left pairs with peg N on the right."""

    top: tuple[float, ...] = _point((0.0, 0.042, -0.112), "Centre of the board's top face")
    size: tuple[float, ...] = param(
        (0.106, 0.086, 0.008), "Width, depth and thickness", unit="m", low=0.002, high=1.0, length=3
    )
    left_peg_x: tuple[float, ...] = _coordinates((-0.033, -0.014) * 3, "x of each left peg")
    left_peg_y: tuple[float, ...] = _coordinates(
        (0.02, 0.02, 0.042, 0.042, 0.064, 0.064), "y of each left peg"
    )
    right_peg_x: tuple[float, ...] = _coordinates((0.033, 0.014) * 3, "x of each right peg")
    right_peg_y: tuple[float, ...] = _coordinates(
        (0.02, 0.02, 0.042, 0.042, 0.064, 0.064), "y of each right peg"
    )
    peg_radius: float = param(0.0018, "Peg radius", unit="m", low=0.0005, high=0.002)
    peg_height: float = param(0.008, "Peg height", unit="m", low=0.004, high=0.025)


@dataclass(frozen=True)
class EndoscopeSettings:
    """The view, which also bounds where the tools may go."""

    position: tuple[float, ...] = _point((0.0, -0.105, 0.025), "Endoscope")
    target: tuple[float, ...] = _point((0.0, 0.042, -0.099), "The point it looks at")
    # A 48 mm lens on a sensor 27 mm high.
    fov: float = param(
        2 * math.atan(13.5 / 48), "Vertical field of view", unit="rad", low=0.1, high=2.5
    )


@dataclass(frozen=True)
class BoxSettings:
    """Everything that goes into the `description` topic."""

    tools: ToolSettings = field(default_factory=ToolSettings)
    board: BoardSettings = field(default_factory=BoardSettings)
    endoscope: EndoscopeSettings = field(default_factory=EndoscopeSettings)

    def __post_init__(self) -> None:
        """Refuse a box that cannot be built."""
        _check_tools(self.tools)
        _check_pegs(self.board)
        if math.dist(self.endoscope.position[:2], self.endoscope.target[:2]) == 0:
            raise LapsimError("box.endoscope looks straight down; move its position towards -y")
        _check_start(self.describe("snap"))  # whose jaws are the thickest

    def describe(self, grasp: str) -> Description:
        """Work out the geometry for a grasp mode."""
        tools, board = self.tools, self.board
        ranges = (tools.yaw_range, tools.pitch_range, tools.insertion_range, tools.roll_range)
        low, high = zip(*ranges, (0.0, _JAW_OPENING), strict=True)
        top, size = Point(*board.top), Point(*board.size)
        yaw, pitch, insertion = zip(tools.left_neutral, tools.right_neutral, strict=True)
        roll = sum(tools.roll_range) / 2
        left, right = (
            Joints(yaw[i], pitch[i], insertion[i], roll, _JAW_OPENING / 2) for i in (0, 1)
        )
        flat = Description(
            grasp=grasp,
            low=Joints(*low),
            high=Joints(*high),
            left_neutral=left,
            right_neutral=right,
            left_pivot=Point(*tools.left_pivot),
            right_pivot=Point(*tools.right_pivot),
            shaft_radius=0.003,
            jaw_radius=_SNAP_JAW_RADIUS if grasp == "snap" else _GRIPPING_JAW_RADIUS,
            jaw_length=0.018,
            hinge_offset=0.0015,
            contact_depth=0.0126,
            board_top=top,
            board_size=size,
            seats=tuple(Point(x, y, top.z + _SEAT_HEIGHT) for x, y in _pegs(board)),
            peg_radius=board.peg_radius,
            peg_height=board.peg_height,
            ring_radius=_RING_RADIUS,
            ring_tube_radius=_RING_TUBE_RADIUS,
            workspace_low=Point(top.x - size.x / 2, top.y - size.y / 2, top.z),
            workspace_high=Point(top.x + size.x / 2, top.y + size.y / 2, top.z),
            camera_position=Point(*self.endoscope.position),
            camera_target=Point(*self.endoscope.target),
            camera_fov=self.endoscope.fov,
            camera_aspect=4 / 3,
        )
        ceiling = max(tip_point(flat, side, flat.neutral(side)).z for side in Side) + _HEADROOM
        return replace(flat, workspace_high=flat.workspace_high._replace(z=ceiling))


def _pegs(board: BoardSettings) -> list[tuple[float, float]]:
    xs, ys = board.left_peg_x + board.right_peg_x, board.left_peg_y + board.right_peg_y
    return list(zip(xs, ys, strict=True))


def _check_tools(tools: ToolSettings) -> None:
    for joint in ("yaw", "pitch", "insertion", "roll"):
        low, high = getattr(tools, f"{joint}_range")
        if low >= high:
            raise LapsimError(f"box.tools.{joint}_range is empty; give the lower value first")
    ranges = (tools.yaw_range, tools.pitch_range, tools.insertion_range)
    for side in Side:
        pose = getattr(tools, f"{side}_neutral")
        if not all(low < value < high for value, (low, high) in zip(pose, ranges, strict=True)):
            raise LapsimError(
                f"box.tools.{side}_neutral is outside the joint ranges; move it or widen them"
            )


def _check_start(box: Description) -> None:
    ends = {side: tool_points(box, side, box.neutral(side)).jaw_ends for side in Side}
    for side in Side:
        if min(end.z for end in ends[side]) - box.jaw_radius < box.board_top.z + box.peg_height:
            raise LapsimError(
                f"the {side} tool would start below the pegs' tops; "
                f"give box.tools.{side}_neutral less insertion"
            )
    shafts = [(box.pivot(side), tip_point(box, side, box.neutral(side))) for side in Side]
    if any(right.x - left.x < 2 * box.shaft_radius for left, right in zip(*shafts, strict=True)):
        raise LapsimError(
            "the tools would start touching or crossed; put box.tools.left_pivot at a lower x "
            "than right_pivot, and turn left_neutral and right_neutral apart"
        )


def _check_pegs(board: BoardSettings) -> None:
    lists = (board.left_peg_x, board.left_peg_y, board.right_peg_x, board.right_peg_y)
    if len(set(map(len, lists))) > 1 or not 1 <= len(lists[0]) <= _MOST_PEGS_A_SIDE:
        raise LapsimError(
            f"box.board lists {', '.join(str(len(values)) for values in lists)} peg coordinates; "
            f"give all four lists the same length, from 1 to {_MOST_PEGS_A_SIDE}"
        )
    outer_radius = _RING_RADIUS + _RING_TUBE_RADIUS
    pegs = _pegs(board)
    for index, peg in enumerate(pegs):
        if any(abs(peg[i] - board.top[i]) + outer_radius > board.size[i] / 2 for i in (0, 1)):
            raise LapsimError(
                f"box.board has a peg at {peg}, whose ring would overhang; "
                "move it in or enlarge box.board.size"
            )
        if any(math.dist(peg, other) < 2 * outer_radius for other in pegs[:index]):
            raise LapsimError(
                f"box.board has a peg at {peg}, too near another; "
                f"keep pegs {2 * outer_radius:.4f} m apart"
            )
