"""Where an SO-101 arm stands, and so which of its poses stands for which pose of its tool.

Each arm has its own copy of the workspace. Its fingertip is the end of the tool's closed jaws.
"""

from dataclasses import dataclass

from lapsim_ros.core.geometry.reach import pose_for_end
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.hardware.so101.kinematics import Angles, fingertip, solve

GRIPPER_SHARE = 0.5  # of the angle between the tool's jaws: the one finger moves as one of them
_HEADINGS = {"away": 1j, "towards": -1j, "right": 1 + 0j, "left": -1 + 0j}  # as x + y * 1j


@dataclass(frozen=True)
class Placement:
    """An arm's entries in a rig file. The defaults suit one that is clamped to a table."""

    board: tuple[float, ...] = param(
        (0.24, 0.0, 0.05),
        "The centre of the virtual board's top: ahead, left and up from the foot of the pan axis",
        unit="m",
        low=-1.0,
        high=1.0,
        length=3,
    )
    base_height: float = param(0.0, "Of the base, above the table", unit="m", low=0.0, high=1.0)
    tilt: float = param(0.5, "The gripper's lean from the vertical", unit="rad", low=0.0, high=1.0)
    facing: str = param("away", "Which way the arm faces the operator", choices=tuple(_HEADINGS))

    def to_arm(self, description: Description, point: Point) -> Point:
        """Turn a point of the trainer's frame into one of the arm's."""
        x, y, z = (a - b for a, b in zip(point, description.board_top, strict=True))
        flat = complex(x, y) / _HEADINGS[self.facing]
        return Point(self.board[0] + flat.real, self.board[1] + flat.imag, self.board[2] + z)

    def from_board(self, angles: Angles) -> Point:
        """Return the way from the board's centre to the fingertip, along the trainer's axes."""
        ahead, left, up = (a - b for a, b in zip(fingertip(angles), self.board, strict=True))
        flat = complex(ahead, left) * _HEADINGS[self.facing]
        return Point(flat.real, flat.imag, up)

    def end(self, description: Description, angles: Angles) -> Point:
        """Return the fingertip in the trainer's frame."""
        way = self.from_board(angles)
        return Point._make(a + b for a, b in zip(description.board_top, way, strict=True))

    def pose(self, description: Description, side: Side, angles: Angles) -> Joints:
        """Return the pose of the tool that an arm stands for. It may be out of the joint ranges."""
        end, jaw = self.end(description, angles), angles.gripper / GRIPPER_SHARE
        return pose_for_end(description, side, end, roll=roll_of(angles), jaw=jaw)

    def angles(self, description: Description, end: Point, roll: float, jaw: float) -> Angles:
        """Return the arm's pose for a tool's end, roll and jaw. It may be out of the ranges."""
        angles = solve(self.to_arm(description, end), self.tilt)
        return angles._replace(wrist_roll=roll + angles.shoulder_pan, gripper=jaw * GRIPPER_SHARE)


def roll_of(angles: Angles) -> float:
    """Return the gripper's turn above the table, to which the pan adds its own."""
    return angles.wrist_roll - angles.shoulder_pan
