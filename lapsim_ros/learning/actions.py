"""A policy's actions, five numbers in -1..1 for each tool that it steers, as 0..1 commands."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.kinematics import along, pose_for_tip, tip_point
from lapsim_ros.core.types.basics import Joints, Point, Side, clip
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.scene import Scene

RATE = 30  # Hz
KINDS = ("tip", "joints")
TIP_STEP = 0.003  # m along each axis, for an action of 1
ROLL_STEP = 0.1  # rad, likewise

_PER_TOOL = len(Joints._fields)


class Actions:
    """Converts both ways. `joints` are the commands themselves; `tip` displaces the setpoint."""

    def __init__(self, kind: str, tools: Sequence[Side]) -> None:
        self.size = _PER_TOOL * len(tools)
        self._displaces = kind == "tip"
        self._tools = tools

    def to_commands(self, action: Any, box: Description, scene: Scene) -> dict[Side, Joints]:
        """Return the command of each steered tool. Values beyond -1..1 are clipped."""
        values, commands = self._checked(action), {}
        for index, side in enumerate(self._tools):
            own = values[_PER_TOOL * index : _PER_TOOL * (index + 1)]
            fractions = Joints._make([(value + 1) / 2 for value in own])
            if self._displaces:
                x, y, z, roll, _ = own
                start = scene.tool(side).setpoint
                tip = along(tip_point(box, side, start), Point(x, y, z), TIP_STEP)
                pose = pose_for_tip(box, side, tip, roll=start.roll + ROLL_STEP * roll)
                fractions = Joints(*box.to_fractions(pose)[:-1], fractions.jaw)
            commands[side] = fractions
        return commands

    def from_commands(
        self, commands: Mapping[str, Joints], box: Description, scene: Scene
    ) -> NDArray[np.float32]:
        """Return the action that comes nearest to some commands."""
        values: list[float] = []
        for side in self._tools:
            own = [2 * fraction - 1 for fraction in commands[side]]
            if self._displaces:
                start, end = scene.tool(side).setpoint, box.to_joints(commands[side])
                move = along(tip_point(box, side, end), tip_point(box, side, start), -1.0)
                longest = max(TIP_STEP, *map(abs, move))  # so that a long move keeps its direction
                own[:3] = (metres / longest for metres in move)
                own[3] = (end.roll - start.roll) / ROLL_STEP
            values += own
        return np.clip(np.array(values, np.float32), -1.0, 1.0)

    def _checked(self, action: Any) -> list[float]:
        try:
            values = np.asarray(action, dtype=float).reshape(self.size).tolist()
        except (TypeError, ValueError):
            values = []
        if not (values and all(map(math.isfinite, values))):
            found = " ".join(reprlib.repr(action).split())
            raise LapsimError(
                f"the action {found} is not {self.size} finite numbers; "
                f"give five in -1..1 for the {' and then the '.join(self._tools)} tool"
            )
        return [clip(value, -1.0, 1.0) for value in values]
