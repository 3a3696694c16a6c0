"""The palm's place along one axis, from two cues that are each wrong in their own way.

The flow measures motion precisely, but it drifts, and a little of what it sees is skin stretching
as the fingers move. The landmarks never drift, but they shake, and shift a lot with the fingers.
For each frame an `Axis` does three things, which docs/reference/method.md explains:

1. Measure: take the flow's step, and add what the landmarks saw it miss.
2. Filter: follow a clear move at once, and a faint one slowly. A faint one that the fingers can
   explain is withheld, unless it turns out to be the start of a clear one.
3. Recentre: while the open hand travels, bend its path a little towards the landmarks, less their
   usual bias. Only a gross error is also corrected at rest.
"""

import math
from dataclasses import dataclass

from lapsim_ros.control.filters import beyond, blend, clamp, within
from lapsim_ros.control.hand_shape import ShapeChange

_DRIFT_TAU = 4.0  # s over which a small disagreement between the cues is made up
_DECAY_RATE = 80.0  # 1/s; far quicker than the landmarks can go wrong in a change of shape
_RECENT_TAU = 0.2  # s of motion by which a move is judged
_CLEAR_TAU, _FAINT_TAU = 0.025, 0.6  # s by which the place trails a clear and a faint move
_MOST_TRAILING = 2.0  # sways
_WORST_ERROR = 3.0  # usual errors that may be put down to the fingers
_WITHHELD_TAU = 0.4  # s for which that can be undone, if a clear move follows
_MOST_WITHHELD = 3.0  # sways that can be undone
_RESTORING_TAU = 0.05  # s
_LEARNING_SECONDS = 2.0  # of the open hand, from which its usual bias is taken
_GROSS_TAU = 0.5  # s
_LEAST_OPENNESS = 0.1  # so that no shape excuses any error at all
_RECENTRING = 0.15  # of the distance travelled


@dataclass(frozen=True, kw_only=True)
class Errors:
    """How wrong the cues usually are along an axis, in that axis's unit."""

    sway: float  # the recent motion of a hand that is meant to be still
    flow_per_outline: float  # for each unit of `ShapeChange.outline`
    flow_per_posture: float  # for each unit of `ShapeChange.posture`
    landmarks_per_outline: float
    landmark_noise: float  # how far they wander while the hand keeps its shape
    landmark_tau: float  # s in which they make up for a flow that misses more than that
    tolerance: float  # the error that recentring leaves alone
    open_bias: float  # how far they may differ between two ways of holding the hand open
    gross_error: float  # beyond this, an open hand is recentred even at rest


class Axis:
    """Estimates one coordinate of one palm.

    Attributes:
        estimate: Where the palm is believed to be.
        place: The same without the sway, which is what a tool should follow.
        travel: How far a clear move took the place in the last frame.
    """

    def __init__(self, errors: Errors, start: float) -> None:
        self._errors = errors
        self._bias = 0.0  # the landmarks' error in the last frame
        self._open_bias = self._open_seconds = 0.0  # their mean error in the open hand
        self.restart(start, likeness=0.0)

    def restart(self, by_landmarks: float, likeness: float) -> None:
        """Take up a hand that was away. `likeness` is 1 if it has the shape that it left in."""
        bias = self._open_bias + likeness * (self._bias - self._open_bias)
        self.estimate = self.place = by_landmarks - bias
        self.travel = 0.0
        self._missed = 0.0  # what the landmarks moved and the flow did not
        self._recent = 0.0  # how far the hand has moved lately
        self._withheld = 0.0  # what has lately been put down to the fingers

    def follow(
        self, by_landmarks: float, by_flow: float | None, change: ShapeChange, dt: float
    ) -> None:
        """Take one frame's step by each cue. Without flow, the landmarks must do alone."""
        errors, (outline, posture) = self._errors, change
        if by_flow is None:
            step, slopes = by_landmarks, (errors.landmarks_per_outline, 0.0)
        else:
            step = by_flow + self._missed_by_flow(by_landmarks - by_flow, outline.lately, dt)
            slopes = errors.flow_per_outline, errors.flow_per_posture
        error_now = slopes[0] * outline.now + slopes[1] * posture.now
        error_lately = slopes[0] * outline.lately + slopes[1] * posture.lately
        self._filter(step, error_now, error_lately, dt)

    def recentre(self, by_landmarks: float, openness: float, travel: float, dt: float) -> None:
        """Move towards the landmarks' place, by a small share of what an open hand travelled."""
        errors, bias = self._errors, by_landmarks - self.estimate
        if openness and self._open_seconds < _LEARNING_SECONDS:
            # People hold a hand less wide in use than in calibration, which shifts its landmarks.
            self._open_seconds += openness * dt
            usual = within(bias, errors.open_bias)
            self._open_bias += (usual - self._open_bias) * openness * dt / self._open_seconds
        error = bias - self._open_bias
        correction = within(beyond(error, errors.tolerance), _RECENTRING * openness * travel)
        gross = beyond(error, errors.gross_error / max(openness, _LEAST_OPENNESS))
        correction += blend(dt, _GROSS_TAU) * gross
        if correction * self._missed > 0:  # or the same error would be made up twice
            self._missed = beyond(self._missed, abs(correction))
        self.estimate += correction
        self.place += correction
        self._bias = bias - correction

    def _missed_by_flow(self, difference: float, unrest: float, dt: float) -> float:
        """Return this frame's share of the motion that the landmarks alone have seen.

        The flow misses a hand that bends at the wrist, and may stick to the background. But while
        the shape changes it is the landmarks that are wrong, so their claim is then forgotten.
        """
        errors = self._errors
        forgotten = _DECAY_RATE * dt * errors.landmarks_per_outline * unrest
        missed = beyond(self._missed + difference, forgotten)
        share = blend(dt, _DRIFT_TAU) * within(missed, errors.landmark_noise)
        share += blend(dt, errors.landmark_tau) * beyond(missed, errors.landmark_noise)
        self._missed = missed - share
        return share

    def _filter(self, step: float, error_now: float, error_lately: float, dt: float) -> None:
        # A move begins to be clear once it exceeds its error, and is wholly so at twice that.
        self._recent += step - blend(dt, _RECENT_TAU) * self._recent
        clear = clamp(abs(self._recent) / (self._errors.sway + error_lately) - 1)

        trailing = self.estimate + step - self.place
        withheld = (1 - clear) * within(trailing, _WORST_ERROR * error_now)
        if self._withheld * self._recent > 0:  # it may have been the start of this move
            withheld -= self._withheld * blend(clear * dt, _RESTORING_TAU)
        kept = (self._withheld + withheld) * math.exp(-dt / _WITHHELD_TAU)
        self._withheld = within(kept, _MOST_WITHHELD * self._errors.sway)
        self.estimate += step - withheld

        trailing = within(trailing - withheld, _MOST_TRAILING * self._errors.sway + error_lately)
        trailing *= math.exp(-dt / _FAINT_TAU - clear * dt / _CLEAR_TAU)
        self.travel = clear * abs(self.estimate - trailing - self.place)
        self.place = self.estimate - trailing
