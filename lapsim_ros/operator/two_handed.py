"""A demonstrator for work that needs both hands at once, written as one script."""

import math
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import Limit, Obstacle
from lapsim_ros.operator.arm import CAREFUL_SPEED, RESULT_SECONDS, Arm, Movement, StuckError
from lapsim_ros.operator.view import View

Steps = Generator[None, None, Any]  # A script yields once for every camera frame.

_BLOCKED_SLACK = 2.0  # times a tolerance, for a tool that something keeps from getting nearer
_LEANING = 0.004  # m from a goal that is behind a wall
_BACK_OFF = 0.02  # m
_PATIENCE = 6.0  # s
_FINGER_SECONDS = 0.4  # from open to closed


class Hand:
    """One hand as a script leads it. It keeps steering for its goal while the script looks away."""

    def __init__(self, arm: Arm) -> None:
        self.arm, self.side = arm, arm.side
        self.goal = np.array(arm.expected)
        self.speed = CAREFUL_SPEED

    @property
    def jaws(self) -> np.ndarray:
        """Where the point between the jaws is seen."""
        return np.array(self.arm.tool.contact)

    @property
    def shaft(self) -> np.ndarray:
        """The direction in which the tool is seen to point."""
        return np.array(shaft_direction(self.arm.tool.measured))

    def head_for(self, point: ArrayLike, speed: float = CAREFUL_SPEED) -> None:
        """Set the goal of the point between the jaws, and go on at once."""
        self.goal, self.speed = np.array(point, float), speed

    def steer(self) -> None:
        """Move for one frame. Leaning on a wall would take the hand out of the picture."""
        arm = self.arm
        is_near = math.dist(arm.expected, self.goal) < _LEANING
        if is_near and {Limit.VIEW, Limit.WORKSPACE} & {*arm.tool.limits}:
            arm.steering.hold()
        else:
            arm.aim(Point(*self.goal.tolist()), self.speed)

    def twist(self, angle: float) -> None:
        """Set the goal of the roll, in radians from the neutral pose, and go on at once."""
        self.arm.roll = self.arm.box.neutral(self.side).roll + angle

    def aim_error(self) -> np.ndarray:
        """Draw by how much the operator misjudges a target, in metres."""
        return np.array(self.arm.misjudged(lambda: Point(0.0, 0.0, 0.0))())

    def is_there(self, within: float) -> bool:
        """Tell whether the jaws are seen at the goal, and felt to stay there."""
        slack = _BLOCKED_SLACK if {*self.arm.tool.limits} - {Limit.RATE} else 1.0
        return self.arm.is_at(Point(*self.goal.tolist()), slack * within)

    def go(self, point: ArrayLike, within: float = 0.002, speed: float = 0.08) -> Steps:
        """Bring the jaws to a point, and see them there."""
        self.head_for(point, speed)
        yield from self.until(lambda: self.is_there(within))

    def sweep(self, point: ArrayLike, within: float = 0.004, speed: float = 0.08) -> Steps:
        """Go until a point feels near, without waiting to see it."""
        self.head_for(point, speed)
        yield from self.until(lambda: math.dist(self.arm.expected, self.goal) < within)

    def track(
        self,
        target: Callable[[], ArrayLike],
        until: Callable[[], object],
        speed: float = CAREFUL_SPEED,
    ) -> Steps:
        """Follow a target that may move, until something is true."""
        self.head_for(target(), speed)
        for _ in self.until(until):
            yield
            self.head_for(target(), speed)

    def work_jaws(self, opening: float) -> Steps:
        """Work the jaws to a 0..1 opening, and see what came of it."""
        arm = self.arm
        arm.fingers.aim_for(opening, _FINGER_SECONDS)
        yield from self.until(
            lambda: arm.fingers.at_rest and arm.has_seen(arm.fingers.moved_at + RESULT_SECONDS)
        )

    def wait(self, seconds: float) -> Steps:
        """Let some time pass."""
        end = self.arm.now + seconds
        while self.arm.now < end:
            yield

    def attempt(self, patience: float) -> Steps:
        """Count frames for a loop that must break within some seconds, or raise `StuckError`."""
        return self.until(lambda: False, patience)

    def until(self, condition: Callable[[], object], patience: float = _PATIENCE) -> Steps:
        """Wait until something is true; raise `StuckError` if it never is."""
        end = self.arm.now + patience
        while not condition():
            if self.arm.now > end:
                raise StuckError
            yield


class Hands:
    """Both hands, and the screen as the operator sees it now."""

    def __init__(self, arms: Mapping[Side, Arm]) -> None:
        self._hands = {side: Hand(arm) for side, arm in arms.items()}
        self.left, self.right = self._hands[Side.LEFT], self._hands[Side.RIGHT]

    def __getitem__(self, side: Side) -> Hand:
        return self._hands[side]

    def __iter__(self) -> Iterator[Hand]:
        return iter((self.left, self.right))

    @property
    def view(self) -> View:
        """The trainer in play."""
        return self.left.arm.view

    @property
    def seen(self) -> Snapshot:
        """The step on the screen."""
        return self.view.seen


class TwoHandedDemonstrator:
    """Runs a script again whenever it ends or gets stuck, so it must work from any state."""

    def __init__(self, script: Callable[[Hands], Steps]) -> None:
        self._script = script
        self._arms: dict[Side, Arm] = {}
        self._hands: Hands | None = None
        self._running: Steps | None = None

    def assign(
        self,
        view: View,  # noqa: ARG002
        current: Mapping[Side, Any],  # noqa: ARG002
        able: Collection[Side],  # noqa: ARG002
    ) -> dict[Side, None]:
        """Take the script's next step, once both hands are ready. Following it is their one job."""
        if len(self._arms) == len(Side):
            self._hands = self._hands or Hands(self._arms)
            running, self._running = self._running or self._play(self._hands), None
            with suppress(StopIteration):
                next(running)
                self._running = running
        return dict.fromkeys(Side)

    def _play(self, hands: Hands) -> Steps:
        try:
            yield from self._script(hands)
        except StuckError:
            for hand in hands:
                if hand.arm.touches(Obstacle.TOOL) and not hands.seen.holds(hand.side):
                    hand.arm.fingers.aim_for(0.0)  # Open jaws hook on each other.
                    hand.head_for(hand.jaws - _BACK_OFF * hand.shaft)
                    yield from hand.wait(1.0)

    def perform(self, arm: Arm, _job: None) -> Movement:
        """Steer for the hand's goal."""
        self._arms[arm.side], start = arm, arm.expected
        arm.roll = arm.box.neutral(arm.side).roll
        while True:
            if self._hands:
                self._hands[arm.side].steer()
            else:
                arm.aim(start)
            yield
