"""What is asked of a tool, and what a real one answers."""

from dataclasses import dataclass

from lapsim_ros.core.types.basics import ZERO_JOINTS, Joints

COMMAND_LIFETIME = 0.5  # s after its arrival


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCommand:
    """A target for one tool, each axis as a 0..1 fraction of its range. Jaw 0 is closed."""

    stamp: float = 0.0
    source: str = ""
    valid: bool = True
    yaw: float
    pitch: float
    insertion: float
    roll: float
    jaw: float

    @classmethod
    def of(cls, fractions: Joints, *, stamp: float = 0.0, source: str = "") -> "ToolCommand":
        """Make a valid command from five 0..1 fractions."""
        return cls(stamp=stamp, source=source, valid=True, **fractions._asdict())

    @classmethod
    def hold(cls, *, stamp: float = 0.0, source: str = "") -> "ToolCommand":
        """Make a command that keeps the tool where it is."""
        return cls(stamp=stamp, source=source, valid=False, **ZERO_JOINTS._asdict())

    @property
    def fractions(self) -> Joints:
        """The five axes."""
        return Joints(self.yaw, self.pitch, self.insertion, self.roll, self.jaw)


@dataclass(frozen=True, slots=True, kw_only=True)
class RigMeasurement:
    """Where a real tool stands, and whether it follows its setpoints."""

    stamp: float = 0.0
    valid: bool = False
    following: bool = False
    joints: Joints = ZERO_JOINTS
