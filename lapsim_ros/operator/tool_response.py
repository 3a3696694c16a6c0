"""What the operator has learnt of the mapping: how far the tool answers the hand, and how late."""

import numpy as np

from lapsim_ros.operator.hand_model import Array
from lapsim_ros.operator.trace import Trace

AXES = 4
ROLL = 3
LESSON_PERIOD = 0.1  # s

# Anyone expects a twist to roll the tool and do nothing else, and nothing else to roll it.
_COUPLED = np.equal.outer(np.arange(AXES) == ROLL, np.arange(AXES) == ROLL)
_LEAST_RESPONSE = 0.0005  # m for a nudge; a tool that answers less is not being steered
_LAGS = np.arange(0.05, 0.9, 0.025)  # s; the lags that can be told apart
_LAG_MEMORY = 3.0  # s
_FIRST_LAG_WEIGHT = 0.005  # m/s; how firmly the first impression of the lag is held
_LOOK_BACK = 0.4  # s of movement in each lesson
_LEARNING_RATE = 3.0  # 1/s
_TRUST_IN_SHORTFALL = 0.2


def is_steerable(response: Array) -> bool:
    """Tell whether nudges moved the jaws in all three directions."""
    return bool(np.linalg.svd(response[:ROLL, :ROLL], compute_uv=False).min() > _LEAST_RESPONSE)


class ToolResponse:
    """`response` has the tool's answer to a nudge along each axis in its columns."""

    def __init__(self, response: Array, lag: float) -> None:
        self._misfits = (_FIRST_LAG_WEIGHT * (_LAGS - lag)) ** 2
        self._believe(_COUPLED * response)

    @property
    def rolls(self) -> bool:
        """Whether a twist of the hand turns the tool."""
        return bool(abs(self.response[ROLL, ROLL]) > _LEAST_RESPONSE)

    def learn(self, hand: Trace, tool: Trace, seen_at: float) -> None:
        """Take a lesson from the last movement seen, which must have been unhindered."""
        answered = tool.at(seen_at) - tool.at(seen_at - _LOOK_BACK)
        moves = hand.changes(seen_at - _LAGS, _LOOK_BACK)
        surprises = answered - moves @ self.response.T
        misfits = np.square(surprises[:, :ROLL]).sum(axis=1)
        self._misfits += LESSON_PERIOD / _LAG_MEMORY * (misfits - self._misfits)
        best = self._misfits.argmin()
        moved, surprise = moves[best], surprises[best]
        # Dead zones and rate limits make a tool fall short, but only a stronger mapping overshoots.
        surprise[np.abs(answered) < np.abs(answered - surprise)] *= _TRUST_IN_SHORTFALL
        # Movements well under a nudge teach little, since noise and dead zones rule them.
        step = _LEARNING_RATE * LESSON_PERIOD / (1.0 + moved @ moved)
        self._believe(self.response + step * _COUPLED * np.outer(surprise, moved))

    def _believe(self, response: Array) -> None:
        self.response = response
        self.lag = float(_LAGS[self._misfits.argmin()])
        # Damped, so that an axis with no effect is left alone.
        stiffness = response.T @ response + (0.2 * _LEAST_RESPONSE) ** 2 * np.eye(AXES)
        self.inverse = np.linalg.solve(stiffness, response.T)
