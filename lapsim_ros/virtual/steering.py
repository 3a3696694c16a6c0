"""Steering a tool by sight, through a mapping that the operator knows only by feel.

Hand vectors are (inward, up, back, twist) in nudges, so that each axis counts alike. Tool vectors
are (yaw, pitch, insertion, roll), each as the metres that it moves the jaws.
"""

import bisect
import math
from collections import deque

import numpy as np

from lapsim_ros.signals.basics import Joints
from lapsim_ros.virtual.hand_model import Array, Posture

AXES = 4
NUDGE = np.array([0.014, 0.014, 0.025, 0.3])  # m, m, m, rad: one trial movement of the hand
_REACH = np.array([0.13, 0.11, 0.22, 1.1]) / NUDGE  # from HOME, either way
_HAND_SPEED = np.array([0.35, 0.35, 0.35, 3.0]) / NUDGE  # a second
_LEVERS = np.array([0.23, 0.23, 1.0, 0.01])  # m for each unit of a joint
# Anyone expects a twist to roll the tool and do nothing else, and nothing else to roll it.
_COUPLED = np.equal.outer(np.arange(AXES) == 3, np.arange(AXES) == 3)

_URGENCY = 6.0  # 1/s: the share of the expected error that is removed each second
_SMOOTHING = 0.05  # s for the arm to change its speed
_USABLE_RATE = 0.9  # share of a joint's rate limit
_EXPECTED_LAG = 0.08  # s from the hand to the tool
_MEMORY = 64  # frames

_LESSON = 0.4  # s of movement that each correction of the feel looks back on
_LEARNING_RATE = 2.0  # 1/s
_LEAST_RESPONSE = 0.001  # m for a nudge; a tool that answers less is not being steered
_STILL_WINDOW = 0.15  # s


class _Trace:
    """The recent past of a vector."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_MEMORY)
        self._values: deque[Array] = deque(maxlen=_MEMORY)

    def add(self, time: float, value: Array) -> None:
        self._times.append(time)
        self._values.append(value)

    def at(self, time: float) -> Array:
        after = bisect.bisect_left(self._times, time)
        if after in {0, len(self._times)}:
            return self._values[min(after, len(self._times) - 1)]
        start, end = self._times[after - 1], self._times[after]
        first = self._values[after - 1]
        return first + (time - start) / (end - start) * (self._values[after] - first)


class Steering:
    """One hand's place, and its feel: the matrix from hand movements to the tool's."""

    def __init__(self) -> None:
        self.hand: Array = np.zeros(AXES)
        self.tool: Array = np.zeros(AXES)  # as last seen
        self._feel: Array | None = None
        self._velocity: Array = np.zeros(AXES)
        self._hand_trace, self._tool_trace = _Trace(), _Trace()
        self._seen_at = 0.0

    @property
    def has_feel(self) -> bool:
        """Whether the tool can be steered."""
        return self._feel is not None

    @property
    def posture(self) -> Posture:
        """The open hand at this place."""
        return Posture(*(self.hand * NUDGE).tolist())

    def remember_hand(self, now: float) -> None:
        """Note where the hand is; call it for every frame."""
        self._hand_trace.add(now, self.hand)

    def watch(self, pose: Joints, seen_at: float) -> None:
        """Note where the tool was, some time ago."""
        self.tool, self._seen_at = _LEVERS * pose[:AXES], seen_at
        self._tool_trace.add(seen_at, self.tool)

    def seen_speed(self) -> float:
        """Return the jaws' speed on the screen, in m/s."""
        moved = self.tool - self._tool_trace.at(self._seen_at - _STILL_WINDOW)
        return math.hypot(*moved) / _STILL_WINDOW

    def expected_pose(self, jaw: float) -> Joints:
        """Return where the tool will be once the movements not seen yet have taken effect."""
        yaw, pitch, insertion, roll = (self._expected() / _LEVERS).tolist()
        return Joints(yaw, pitch, insertion, roll, jaw)

    def adopt(self, feel: Array) -> None:
        """Take the tool's response to a nudge along each axis, one in each column, if it has one."""
        answers = np.linalg.svd(feel[:3, :3], compute_uv=False).min() > _LEAST_RESPONSE
        self._feel = _COUPLED * feel if answers else None

    def forget(self) -> None:
        """Lose the feel, as when the mapping may have changed."""
        self._feel = None

    def refine(self, max_rates: Joints, seconds: float) -> None:
        """Correct the feel by the last movement seen, which must have been unhindered."""
        if self._feel is None:
            return
        end = self._seen_at - _EXPECTED_LAG
        moved = self._hand_trace.at(end) - self._hand_trace.at(end - _LESSON)
        answered = self.tool - self._tool_trace.at(self._seen_at - _LESSON)
        surprise = answered - self._feel @ moved
        # A joint at its rate limit shows only that the feel is no stronger than the truth.
        flat_out = np.abs(answered) > 0.8 * _LESSON * _LEVERS * max_rates[:AXES]
        surprise[flat_out & (surprise * answered < 0)] = 0.0
        # Movements well under a nudge teach little, since noise and dead zones rule them.
        step = _LEARNING_RATE * seconds / (1 + moved @ moved)
        self._feel = self._feel + step * _COUPLED * np.outer(surprise, moved)

    def steer(self, target: Joints, speed: float, max_rates: Joints, seconds: float) -> None:
        """Move the hand to bring the tool towards a pose, at no more than `speed` m/s."""
        if self._feel is None:
            return
        wanted = _URGENCY * (_LEVERS * target[:AXES] - self._expected())
        rates = _USABLE_RATE * _LEVERS * max_rates[:AXES]
        wanted[:3] /= max(1.0, math.hypot(*wanted[:3]) / speed, *np.abs(wanted / rates)[:3])
        wanted[3] = min(max(wanted[3], -rates[3]), rates[3])
        # Damped, so that an axis with no effect is left alone.
        stiffness = self._feel.T @ self._feel + (0.2 * _LEAST_RESPONSE) ** 2 * np.eye(AXES)
        self._drive(np.linalg.solve(stiffness, self._feel.T @ wanted), seconds)

    def move_hand(self, place: Array, seconds: float) -> None:
        """Move the hand towards a place, without a look at the tool."""
        self._drive(1.5 * _URGENCY * (place - self.hand), seconds)

    def hold(self) -> None:
        """Keep the hand where it is."""
        self._velocity = np.zeros(AXES)

    def _expected(self) -> Array:
        if self._feel is None:
            return self.tool
        unseen = self.hand - self._hand_trace.at(self._seen_at - _EXPECTED_LAG)
        return self.tool + self._feel @ unseen

    def _drive(self, velocity: Array, seconds: float) -> None:
        velocity = velocity / max(1.0, *np.abs(velocity / _HAND_SPEED))
        self._velocity += (1 - math.exp(-seconds / _SMOOTHING)) * (velocity - self._velocity)
        self.hand = np.minimum(np.maximum(self.hand + seconds * self._velocity, -_REACH), _REACH)
