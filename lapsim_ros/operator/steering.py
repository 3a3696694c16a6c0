"""Steering a tool by sight, through a mapping that the operator has to learn.

Hand vectors are (inward, up, back, twist) in nudges, so that each axis counts alike. Tool vectors
are (yaw, pitch, insertion, roll), each as the metres that it moves the jaws.
"""

import math

import numpy as np

from lapsim_ros.core.types.basics import Joints
from lapsim_ros.operator.hand_model import Array, Posture
from lapsim_ros.operator.tool_response import AXES, LESSON_PERIOD, ROLL, ToolResponse
from lapsim_ros.operator.trace import Trace

_NUDGE = np.array([0.008, 0.008, 0.04, 0.35])  # m, m, m, rad: one trial movement of the hand
_REACH = np.array([0.13, 0.11, 0.3, 1.1]) / _NUDGE  # from HOME, either way
_HAND_SPEED = np.array([0.35, 0.35, 0.35, 3.0]) / _NUDGE  # a second
LEVERS = np.array([0.23, 0.23, 1.0, 0.02])  # m for each unit of a joint

_URGENCY = 6.0  # 1/s: the share of the expected error that is removed each second
_SMOOTHING = 0.05  # s for the arm to change its speed
_USABLE_RATE = 0.9  # share of a joint's rate limit
_STILL_WINDOW = 0.2  # s
_JITTER = 0.0015  # m
_SLACK = 0.25  # share of a push against an obstacle that is expected to get through


class Steering:
    """One hand's place, moved so that the tool will be right once the screen has caught up."""

    def __init__(self) -> None:
        self.hand: Array = np.zeros(AXES)
        self.tool: Array = np.zeros(AXES)  # as last seen
        self.learnt: ToolResponse | None = None
        self._velocity: Array = np.zeros(AXES)
        self._hand_trace, self._tool_trace = Trace(), Trace()
        self._seen_at = self._taught_at = 0.0
        self._unseen_from: Array = self.hand  # the place whose effect is the last one seen
        self._blocked_at: tuple[Array, Array] | None = None  # hand and tool

    @property
    def posture(self) -> Posture:
        """The open hand at this place."""
        return Posture(*(self.hand * _NUDGE).tolist())

    @property
    def lag(self) -> float:
        """The seconds that the tool is felt to trail the hand by."""
        return self.learnt.lag if self.learnt else 0.0

    def remember_hand(self, now: float) -> None:
        """Note where the hand is; call it for every frame."""
        self._hand_trace.add(now, self.hand)

    def watch(self, pose: Joints, seen_at: float, *, blocked: bool) -> None:
        """Note where the tool was, some time ago, and whether something was in its way."""
        self.tool, self._seen_at = LEVERS * pose[:AXES], seen_at
        self._tool_trace.add(seen_at, self.tool)
        self._unseen_from = self._hand_trace.at(seen_at - self.lag)
        self._blocked_at = (self._blocked_at or (self._unseen_from, self.tool)) if blocked else None

    def learn(self) -> None:
        """Correct the response by the last movement seen, which must have been unhindered."""
        if self.learnt and self._seen_at >= self._taught_at + 0.9 * LESSON_PERIOD:
            self._taught_at = self._seen_at
            self.learnt.learn(self._hand_trace, self._tool_trace, self._seen_at)

    def seen_speed(self) -> float:
        """Return the jaws' speed on the screen, in m/s."""
        return (
            math.dist(self.tool, self._tool_trace.at(self._seen_at - _STILL_WINDOW)) / _STILL_WINDOW
        )

    def expected_pose(self, jaw: float) -> Joints:
        """Return where the tool will be once the movements not seen yet have taken effect."""
        yaw, pitch, insertion, roll = (self._expected() / LEVERS).tolist()
        return Joints(yaw, pitch, insertion, roll, jaw)

    def lag_since(self, start: float) -> float:
        """Return the seconds by which the tool trailed the hand in a movement that has ended."""
        return self._tool_trace.halfway_since(start) - self._hand_trace.halfway_since(start)

    def steer(self, target: Joints, speed: float, max_rates: Joints, seconds: float) -> None:
        """Move the hand to bring the tool towards a pose, at no more than `speed` m/s."""
        if self.learnt is None:
            return
        error = LEVERS * target[:AXES] - self._expected()
        if self._blocked_at:  # or the hand would push on and on, and take as long to come back
            hand, tool = self._blocked_at
            error -= _SLACK * (self.learnt.response @ (self._unseen_from - hand) - self.tool + tool)
        # Chasing jitter, which is gone by the time that it is seen, would only add to it.
        wanted = _URGENCY * error * np.abs(error) / np.hypot(error, _JITTER)
        *excess, roll_excess = np.abs(wanted / (_USABLE_RATE * LEVERS * max_rates[:AXES])).tolist()
        wanted[:ROLL] /= max(1.0, math.hypot(*wanted[:ROLL]) / speed, *excess)
        wanted[ROLL] /= max(1.0, roll_excess)
        self._drive(self.learnt.inverse @ wanted, seconds)

    def move_hand(self, place: Array, seconds: float) -> None:
        """Move the hand towards a place, without a look at the tool."""
        self._drive(1.5 * _URGENCY * (place - self.hand), seconds)

    def hold(self) -> None:
        """Keep the hand where it is."""
        self._velocity = np.zeros(AXES)

    def _expected(self) -> Array:
        if self.learnt is None:
            return self.tool
        return self.tool + self.learnt.response @ (self.hand - self._unseen_from)

    def _drive(self, velocity: Array, seconds: float) -> None:
        velocity = velocity / max(1.0, *np.abs(velocity / _HAND_SPEED).tolist())
        self._velocity += (1 - math.exp(-seconds / _SMOOTHING)) * (velocity - self._velocity)
        self.hand = np.minimum(np.maximum(self.hand + seconds * self._velocity, -_REACH), _REACH)
