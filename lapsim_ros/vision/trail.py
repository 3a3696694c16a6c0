"""Follow each hand from frame to frame by where it is and how it moves.

Distances are in palm lengths, so nothing here depends on the camera or on the size of a hand.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.detection import Detection

COAST_SECONDS = 0.6  # how long an unseen hand is expected back; crossing hides one for about 0.3 s
_BRIEF_GAP_SECONDS = (
    0.15  # after a longer gap, position alone no longer proves that it is the same hand
)
_SLACK_PALMS = 0.6
_GATE_GROWTH_PALMS_PER_SECOND = 12.0  # about 1 m/s, on top of the motion that is predicted
_WIDEST_GATE_PALMS = 2.5
_LARGEST_SIZE_RATIO = 1.6  # a fist alone shrinks the palm by a factor of 1.45
_WRONG_LABEL_PALMS = 1.0  # what a confident contrary label costs in a match
_NO_MATCH_PALMS = 10.0
_VELOCITY_SECONDS = 0.05
_LONGEST_PREDICTION_SECONDS = 0.35
_MOST_EVIDENCE_SECONDS = 2.0


class Trail:
    """One hand's recent past.

    Attributes:
        last: Its latest detection.
        seen_at: The time of that detection, in seconds.
        last_whole: Its latest detection that lay wholly in the picture, or else its first.
        sightings: How many frames it has been seen in.
        rivals: The sides that another hand held while this one was in view.
    """

    def __init__(self, detection: Detection, time: float, step: float) -> None:
        """Start at a first detection, in a frame that stands for `step` seconds."""
        self.last = self.last_whole = detection
        self.seen_at = time
        self.sightings = 1
        self.rivals: set[Side] = set()
        self._velocity = np.zeros(2)
        self._evidence = detection.vote_for(Side.RIGHT) * step

    @property
    def label(self) -> Side:
        """The side that its labels speak for, taken together."""
        return Side.RIGHT if self._evidence > 0 else Side.LEFT

    def evidence_for(self, side: Side) -> float:
        """Return the seconds of sure labels for a side, less those against it."""
        return self._evidence if side is Side.RIGHT else -self._evidence

    def limit_evidence(self, seconds: float) -> None:
        """Forget all but so much of what the labels have said."""
        self._evidence = min(max(self._evidence, -seconds), seconds)

    def extend(self, detection: Detection, time: float, step: float) -> None:
        """Add a detection."""
        elapsed = time - self.seen_at
        velocity = (detection.centre - self.last.centre) / elapsed
        self._velocity += (velocity - self._velocity) * elapsed / (elapsed + _VELOCITY_SECONDS)
        self._evidence += detection.vote_for(Side.RIGHT) * step
        self.limit_evidence(_MOST_EVIDENCE_SECONDS)
        self.last, self.seen_at = detection, time
        if detection.is_whole:
            self.last_whole = detection
        self.sightings += 1

    def mismatch(self, detection: Detection, time: float) -> float:
        """Return how badly a detection continues this trail, in palms; infinite if it cannot."""
        elapsed = time - self.seen_at
        doubt = max(0.0, -detection.vote_for(self.label))
        shift = self._velocity * min(elapsed, _LONGEST_PREDICTION_SECONDS)
        moved = detection.centre - self.last.centre
        # It may have gone on as it was going, or have stopped.
        miss = min(math.hypot(*(moved - shift)), math.hypot(*moved)) / self.last.palm
        gate = min(_SLACK_PALMS + _GATE_GROWTH_PALMS_PER_SECOND * elapsed, _WIDEST_GATE_PALMS)
        hidden = elapsed > _BRIEF_GAP_SECONDS
        if miss > gate or not similar_size(detection, self.last) or (hidden and doubt):
            return math.inf
        # All the landmarks count, since shape tells two hands apart where position cannot.
        offsets = detection.points[:, :2] - self.last.points[:, :2] - shift
        distance = float(np.linalg.norm(offsets, axis=1).mean()) / self.last.palm
        return distance + _WRONG_LABEL_PALMS * doubt


def similar_size(first: Detection, second: Detection) -> bool:
    """Tell whether two detections could be one hand at about one distance."""
    return 1 / _LARGEST_SIZE_RATIO < first.palm / second.palm < _LARGEST_SIZE_RATIO


def palms_apart(first: Detection, second: Detection) -> float:
    """Return the distance between two palms' centres, in lengths of the larger."""
    return math.dist(first.centre, second.centre) / max(first.palm, second.palm)


def match(
    trails: Sequence[Trail], detections: Sequence[Detection], time: float
) -> list[Trail | None]:
    """Return for each detection the trail that it continues, if any, at the least total cost."""
    choices = [
        [(_NO_MATCH_PALMS, None), *((trail.mismatch(detection, time), trail) for trail in trails)]
        for detection in detections
    ]

    def total_cost(pairing: Sequence[tuple[float, Trail | None]]) -> float:
        used = [trail for _, trail in pairing if trail is not None]
        return sum(cost for cost, _ in pairing) if len(set(used)) == len(used) else math.inf

    return [trail for _, trail in min(itertools.product(*choices), key=total_cost)]
