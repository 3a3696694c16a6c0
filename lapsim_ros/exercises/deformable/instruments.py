"""The instruments, and how a hand exchanges one for another at its stand on the board."""

import math
from collections.abc import Sequence

from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.model import Tool

GRASPER = Tool(name="grasper", jaw_radius=0.001, jaw_length=0.018, contact_depth=0.0126)
SCISSORS = Tool(name="scissors", jaw_radius=0.001, jaw_length=0.012, contact_depth=0.008)
NEEDLE_DRIVER = Tool(name="needle_driver", jaw_radius=0.001, jaw_length=0.016, contact_depth=0.015)
KNOT_PUSHER = Tool(name="knot_pusher", jaw_radius=0.0006, jaw_length=0.016, contact_depth=0.016)
LOOP_APPLICATOR = Tool(
    name="loop_applicator", jaw_radius=0.001, jaw_length=0.018, contact_depth=0.018
)
GRASPING = frozenset((GRASPER.name, NEEDLE_DRIVER.name))

STAND_RADIUS = 0.006  # m
STAND_REACH = 0.011  # m from a stand's middle, within which the jaws are on it
EXCHANGE_SECONDS = 0.6


class Stand:
    """One hand's instruments. Empty jaws that rest on the stand get the next one."""

    def __init__(self, place: Point, tools: Sequence[Tool]) -> None:
        self.place = place
        self.tools = list(tools)  # the one in use first
        self._waited = 0.0

    def visit(self, jaws: Point, seconds: float, *, empty: bool) -> bool:
        """Follow the jaws for a step, and tell whether their instrument was exchanged."""
        distance = math.dist(jaws, self.place)
        if distance > 2 * STAND_REACH or (distance > STAND_REACH and self._waited > 0):
            self._waited = 0.0
        elif distance <= STAND_REACH and empty:
            self._waited += seconds
        if self._waited < EXCHANGE_SECONDS or len(self.tools) < 2:
            return False
        self.tools.append(self.tools.pop(0))
        self._waited = -math.inf  # until the jaws have been well away
        return True
