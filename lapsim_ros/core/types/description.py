"""The trainer's geometry, as every consumer sees it."""

from dataclasses import dataclass

from lapsim_ros.core.types.basics import Joints, Point, Side, clip


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    """Joint ranges, pivots, tools, board and endoscope, in metres and radians."""

    stamp: float = 0.0
    grasp: str
    low: Joints
    high: Joints
    left_neutral: Joints
    right_neutral: Joints
    left_pivot: Point
    right_pivot: Point
    shaft_radius: float
    jaw_radius: float
    jaw_length: float
    hinge_offset: float
    contact_depth: float
    board_top: Point
    board_size: Point
    seats: tuple[Point, ...]
    peg_radius: float
    peg_height: float
    ring_radius: float
    ring_tube_radius: float
    workspace_low: Point
    workspace_high: Point
    camera_position: Point
    camera_target: Point
    camera_fov: float
    camera_aspect: float

    def pivot(self, side: Side) -> Point:
        """Return the fixed point that a tool's shaft passes through."""
        return self.left_pivot if side == Side.LEFT else self.right_pivot

    def neutral(self, side: Side) -> Joints:
        """Return the pose that a tool starts in."""
        return self.left_neutral if side == Side.LEFT else self.right_neutral

    def seats_on(self, side: Side) -> tuple[int, ...]:
        """Return the indices of one side's seats. The two sides pair up in this order."""
        half = len(self.seats) // 2
        return tuple(range(half) if side == Side.LEFT else range(half, 2 * half))

    def to_joints(self, fractions: Joints) -> Joints:
        """Turn five 0..1 fractions into a pose."""
        return Joints._make(map(_value_at, fractions, self.low, self.high))

    def to_fractions(self, pose: Joints) -> Joints:
        """Turn a pose into five fractions, clipped to 0..1."""
        return Joints._make(map(_fraction_of, pose, self.low, self.high))

    def clamp(self, pose: Joints) -> Joints:
        """Bring a pose inside the joint ranges."""
        return Joints._make(map(clip, pose, self.low, self.high))

    def inside_workspace(self, point: Point, margin: float = 0.0) -> Point:
        """Return the nearest point of the workspace, whose walls are moved out by a margin."""
        walls = zip(point, self.workspace_low, self.workspace_high, strict=True)
        return Point._make(clip(at, low - margin, high + margin) for at, low, high in walls)


def _value_at(fraction: float, low: float, high: float) -> float:
    return low + fraction * (high - low)


def _fraction_of(value: float, low: float, high: float) -> float:
    return (clip(value, low, high) - low) / (high - low)
