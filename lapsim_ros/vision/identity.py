"""Decide which hand steers which tool.

The detector's label is wrong in up to 2% of frames, and it knows nothing of bystanders. So a side
belongs to a trail, not to a label: the trail keeps it for as long as it can be followed, and labels
count only as evidence gathered over time. In doubt a hand is left out, which holds its tool still.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.trail import COAST_SECONDS, Trail, match, palms_apart, similar_size

_LONGEST_STEP_SECONDS = 0.1  # no one frame counts for more
_NEW_SCENE_SECONDS = 1.0  # after such a gap in the pictures, the past says nothing
_SAME_HAND_PALMS = 0.2
_CONFIRMING_FRAMES = 3
_CONFIRMING_SECONDS = 0.06
_UNCLAIMED_COAST_FRAMES = 5
_PROVEN_SECONDS = 0.5
_CONTRADICTED_SECONDS = 0.25
_TOUCHING_PALMS = 1.0
_NEARBY_PALMS = 2.5
_WAIT_ELSEWHERE_SECONDS = 1.0
_WAIT_STRANGER_SECONDS = 5.0


@dataclass
class _Claim:
    """A trail's hold on a side. It outlives the trail, as a memory of where that hand was."""

    trail: Trail
    proven: bool = False


class HandIdentity:
    """Gives each side at most one detection a frame."""

    def __init__(self) -> None:
        self._time = 0.0
        self._trails: list[Trail] = []
        self._claims: dict[Side, _Claim] = {}

    def assign(self, detections: Sequence[Detection], elapsed: float) -> dict[Side, Detection]:
        """Return the operator's hands among a frame's detections.

        Args:
            detections: Every hand that was found.
            elapsed: Seconds since the last frame, above zero; infinite for the first.
        """
        new_scene = elapsed > _NEW_SCENE_SECONDS
        if new_scene:
            self._trails, self._claims = [], {}
        else:
            self._time += elapsed
        self._follow(_distinct(detections), min(elapsed, _LONGEST_STEP_SECONDS))
        self._revoke_contradicted()
        for side in Side:
            self._offer(side, at_once=new_scene)
        return {
            side: self._claims[side].trail.last
            for side in Side
            if self._in_view(side) and not self._in_doubt(side)
        }

    def strangers(self) -> list[Trail]:
        """Return the hands in the last frame that have no side."""
        claimed = {claim.trail for claim in self._claims.values()}
        return [t for t in self._trails if t.seen_at == self._time and t not in claimed]

    def _follow(self, detections: Sequence[Detection], step: float) -> None:
        claimed = {claim.trail for claim in self._claims.values()}
        self._trails = [
            trail
            for trail in self._trails
            if self._time - trail.seen_at
            <= (COAST_SECONDS if trail in claimed else _UNCLAIMED_COAST_FRAMES * step)
        ]
        trails = match(self._trails, detections, self._time)
        for detection, trail in zip(detections, trails, strict=True):
            if trail is None:
                self._trails.append(Trail(detection, self._time, step))
            else:
                trail.extend(detection, self._time, step)

    def _revoke_contradicted(self) -> None:
        for side, claim in list(self._claims.items()):
            if self._touching(side):  # the trails may have been exchanged, so be quick to heal
                claim.trail.limit_evidence(_PROVEN_SECONDS)
            evidence = claim.trail.evidence_for(side)
            claim.proven |= evidence >= _PROVEN_SECONDS
            # Beside a hand that is plainly the other one, a proven hand outlasts any label.
            vouched_for = claim.proven and self._plainly_held(side.other)
            if evidence < -_CONTRADICTED_SECONDS and not vouched_for:
                claim.trail.rivals.clear()
                del self._claims[side]

    def _offer(self, side: Side, *, at_once: bool) -> None:
        """Give a side that has no hand in view to the best hand that may have it."""
        free = self.strangers()
        if self._in_view(side):
            for trail in free:
                trail.rivals.add(side)
            return
        candidates = [
            trail
            for trail in free
            if trail.label is side and (at_once or self._may_take(trail, side))
        ]
        if candidates:
            if side in self._claims and self._claims[side].trail in self._trails:
                self._trails.remove(self._claims[side].trail)
            # The operator is nearer to the camera than anyone else.
            self._claims[side] = _Claim(max(candidates, key=lambda trail: trail.last.palm))

    def _may_take(self, trail: Trail, side: Side) -> bool:
        if trail.sightings < _CONFIRMING_FRAMES or trail.evidence_for(side) < _CONFIRMING_SECONDS:
            return False
        claim = self._claims.get(side)
        if claim is None or not claim.proven:
            return True
        absent = self._time - claim.trail.seen_at
        if side in trail.rivals or not similar_size(trail.last, claim.trail.last_whole):
            return absent > _WAIT_STRANGER_SECONDS
        nearby = palms_apart(trail.last, claim.trail.last) < _NEARBY_PALMS
        return nearby or absent > _WAIT_ELSEWHERE_SECONDS

    def _in_view(self, side: Side) -> bool:
        return side in self._claims and self._claims[side].trail.seen_at == self._time

    def _plainly_held(self, side: Side) -> bool:
        claim = self._claims.get(side)
        return claim is not None and claim.trail in self._trails and claim.trail.label is side

    def _touching(self, side: Side) -> bool:
        other = self._claims.get(side.other)
        if other is None or other.trail not in self._trails:
            return False
        return palms_apart(self._claims[side].trail.last, other.trail.last) < _TOUCHING_PALMS

    def _in_doubt(self, side: Side) -> bool:
        """Tell whether this could be the other hand, passing over it."""
        return self._claims[side].trail.last.label is not side and self._touching(side)


def _distinct(detections: Sequence[Detection]) -> list[Detection]:
    """Drop what is not finite, and the less sure of two detections of one hand."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda found: -found.confidence):
        if np.isfinite(detection.landmarks).all() and not any(
            _same_hand(detection, other) for other in kept
        ):
            kept.append(detection)
    return kept


def _same_hand(first: Detection, second: Detection) -> bool:
    gaps = np.linalg.norm(first.points[:, :2] - second.points[:, :2], axis=1)
    return bool(gaps.mean() < _SAME_HAND_PALMS * first.palm)
