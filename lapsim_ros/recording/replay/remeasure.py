"""Carry a recorded calibration over to another profile, which measures the pinch differently."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from lapsim_ros.control import record
from lapsim_ros.control.rules import RULES, Rules
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, HandCalibration, Stage
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.vision.features import Features, features_by_side

_POSES = (Stage.OPEN, Stage.PINCH)


def remeasure(bag: Bag, calibration: Calibration, profile: str) -> Calibration:
    """Return the record that `profile` would have made of the same hands."""
    if calibration.profile == profile or not calibration.hands:
        return replace(calibration, profile=profile)
    if calibration.profile not in RULES:
        raise LapsimError(
            f"{bag.path} was calibrated for the unknown profile '{calibration.profile}'; "
            "replay it --from commands"
        )
    old, new = RULES[calibration.profile], RULES[profile]
    holds = _holds(bag, calibration.stamp, old.samples)
    hands = []
    for hand in calibration.hands:
        opened, pinched = (_features(holds[pose], hand.side) for pose in _POSES)
        if opened and pinched:
            measured = record.with_pinch(record.with_open(hand, new, opened), new, pinched, opened)
        else:
            measured = _from_lookalikes(bag, hand, old, new)
        hands.append(measured or _in_palm_sizes(hand, old, new))
    return replace(calibration, profile=profile, hands=tuple(hands))


def _holds(bag: Bag, completed: float, count: int) -> dict[Stage, deque[Hands]]:
    """Return the last frames of each pose before a calibration was completed."""
    stages = {}
    for _, _, status in bag.signals(topics.CALIBRATION_STATUS):
        if status.stamp > completed and status.stage not in _POSES:
            break
        stages[status.stamp] = status.stage
    holds: dict[Stage, deque[Hands]] = {pose: deque(maxlen=count) for pose in _POSES}
    for _, _, hands in bag.signals(topics.HANDS):
        if hands.stamp > completed:
            break
        if (stage := stages.get(hands.stamp)) in _POSES:
            holds[stage].append(hands)
    return holds


def _features(frames: Iterable[Hands], side: Side) -> list[Features]:
    return [seen[side] for seen in map(features_by_side, frames) if side in seen]


def _from_lookalikes(
    bag: Bag, hand: HandCalibration, old: Rules, new: Rules
) -> HandCalibration | None:
    """Measure the frames most like the two poses, when those were held before the bag began."""
    seen = _features((hands for _, _, hands in bag.signals(topics.HANDS)), hand.side)

    def like(pinch: float) -> list[Features]:
        def unlikeness(frame: Features) -> float:
            off = abs(old.pinch(frame) - pinch) / old.palm(hand.scale)
            return off + abs(frame.scale / hand.scale - 1)

        return sorted(seen, key=unlikeness)[: old.samples]

    pinched = [frame for frame in like(hand.pinch_closed) if old.is_pinched(frame)]
    if not pinched:
        return None
    opened = replace(
        record.with_open(hand, new, like(hand.pinch_open)), straight_angles=hand.straight_angles
    )
    # These frames are from different places, so they say nothing of how a pinch shifts the palm.
    return record.with_pinch(opened, new, pinched, pinched)


def _in_palm_sizes(hand: HandCalibration, old: Rules, new: Rules) -> HandCalibration:
    """Convert the two distances, for a hand that the bag never shows pinching."""
    factor = new.palm(hand.scale) / old.palm(hand.scale)
    return replace(
        hand, pinch_open=hand.pinch_open * factor, pinch_closed=hand.pinch_closed * factor
    )
