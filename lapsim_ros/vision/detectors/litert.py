"""The default back end: MediaPipe's two networks on LiteRT, run only when they are needed.

Optical flow follows each hand in every frame. A frame waits for the landmark network only if a
hand's fingers have moved or the flow has lost it. What can wait, which is renewing the landmarks of
a still hand and searching for a second one, is done between frames.
"""

import math
from pathlib import Path

from lapsim_ros.vision.detection import Detection
from lapsim_ros.vision.detectors import MOST_HANDS
from lapsim_ros.vision.followed_hand import FollowedHand
from lapsim_ros.vision.networks import HandNetworks, overlap
from lapsim_ros.vision.patch import Pixels, Placement

# Even a still hand is renewed at this age. The frames spare a machine that is falling behind.
_OLDEST_SECONDS, _OLDEST_FRAMES = 0.23, 6
_SHORTEST_PERIOD = 0.025  # s between runs, so that a fast camera's frames are not dropped for them
_SEARCH_PERIOD = 0.12  # s between searches for a second hand
_SEARCH_AFTER_LOSS = 0.3  # s in which a hand that was lost is searched for in every frame
_SAME_CROP = 0.5  # overlap at which a palm belongs to a hand that is already followed


class LiteRtDetector:
    """Finds hands in successive unmirrored pictures."""

    def __init__(self, model: Path) -> None:
        """Load the networks of a Hand Landmarker bundle, or raise `LapsimError`."""
        self.network_runs = 0
        self._networks = HandNetworks(model)
        self._hands: list[FollowedHand] = []
        self._shape: tuple[int, ...] = ()
        self._since_search = self._since_loss = math.inf
        self._unused: Pixels | None = None  # the last frame, if no network has run on it

    def detect(self, pixels: Pixels, elapsed: float) -> list[Detection]:
        """Return the hands in RGB pixels (height, width, 3), `elapsed` seconds after the last."""
        self.prepare()
        if pixels.shape != self._shape:
            self._hands, self._shape = [], pixels.shape
        self._since_search += elapsed
        self._since_loss += elapsed
        for hand in self._hands:
            hand.carry(pixels, elapsed)

        # Hands that need the network take turns, so neither is more than a frame behind.
        lost = [hand for hand in self._hands if hand.is_lost]
        urgent = [hand for hand in self._hands if _is_urgent(hand) and not hand.is_lost]
        rested = all(hand.age >= _SHORTEST_PERIOD for hand in self._hands)
        due = lost + (_oldest(urgent) if rested else [])
        self._renew(pixels, due)
        self._unused = pixels if rested and not due else None
        overdue = self._since_search >= 2 * _SEARCH_PERIOD
        if not self._hands or self._since_loss <= _SEARCH_AFTER_LOSS or overdue:
            self._search(pixels)
        return [hand.detection(pixels) for hand in self._hands]

    def prepare(self) -> None:
        """Run one network on the last frame, if one is due and that frame needed none."""
        pixels, self._unused = self._unused, None
        if pixels is None:
            return
        if due := _oldest([hand for hand in self._hands if _is_old(hand)]):
            self._renew(pixels, due)
        elif self._since_search >= _SEARCH_PERIOD:
            self._search(pixels)

    def close(self) -> None:
        """Do nothing, since the networks hold only memory."""

    def _renew(self, pixels: Pixels, due: list[FollowedHand]) -> None:
        if not due:
            return
        followed, self._hands = self._hands, []
        for hand in followed:
            self._keep(self._look(pixels, hand.crop) if hand in due else hand)
        if len(self._hands) < len(followed):
            self._since_loss = 0.0

    def _search(self, pixels: Pixels) -> None:
        if len(self._hands) == MOST_HANDS:
            return
        self._since_search, self._unused = 0.0, None
        for crop in self._networks.find_palms(pixels)[:MOST_HANDS]:
            is_new = all(overlap(crop, hand.crop) <= _SAME_CROP for hand in self._hands)
            if is_new and len(self._hands) < MOST_HANDS:
                self._keep(self._look(pixels, crop))

    def _look(self, pixels: Pixels, crop: Placement) -> FollowedHand | None:
        self.network_runs += 1
        landmarks = self._networks.find_landmarks(pixels, crop)
        return landmarks and FollowedHand(pixels, landmarks, crop)

    def _keep(self, hand: FollowedHand | None) -> None:
        if hand and not any(map(hand.is_same_as, self._hands)):
            self._hands.append(hand)


def _is_old(hand: FollowedHand, times: int = 1) -> bool:
    return hand.age >= times * _OLDEST_SECONDS and hand.frames >= times * _OLDEST_FRAMES


def _is_urgent(hand: FollowedHand) -> bool:
    """Tell whether its fingers have moved, or the other hand has left no time between frames."""
    return hand.has_changed or _is_old(hand, times=2)


def _oldest(hands: list[FollowedHand]) -> list[FollowedHand]:
    """Return the hand that the network saw longest ago, if there is one."""
    return sorted(hands, key=lambda hand: hand.age)[-1:]
