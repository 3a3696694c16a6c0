"""How a competent operator takes the needle, and drives it in by one dot and out by the other."""

import math
from collections.abc import Callable

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.deformable.reading import held_by, touch_of
from lapsim_ros.exercises.suturing.arc import DRIVING_HOLD, NEEDLE, RADIUS, along_needle, on_circle
from lapsim_ros.exercises.suturing.holes import TISSUE, aiming_spots, is_in_tissue, stitches
from lapsim_ros.exercises.suturing.layout import UNROLLED_TURN, Handling
from lapsim_ros.operator.arm import StuckError
from lapsim_ros.operator.move import outward
from lapsim_ros.operator.two_handed import Hand, Hands, Steps

UP = np.array((0.0, 0.0, 1.0))
AJAR = 0.6  # of the jaws' range

_HOLDS = np.linspace(0.1, math.pi - 0.1, 25)  # rad along the needle
_HOVER = 0.002  # m of the point over the dot
_PRICK = 0.0015  # m along the needle
_SHOWING = 0.0003  # m of the point over the tissue, for the other tool to take it
_JAW_ROOM = 0.0035  # m of the jaws over the board, at the end of a drive
_TURNING = 0.8  # rad/s
_CORRECTION = 0.6  # of the distance from the circle, by which it aims to the other side
_OFF_COURSE = (0.0008, 0.002)  # m from the circle, at which an orbit slows to a crawl


def sew(hands: Hands, dots: Points, handling: Handling) -> Steps:
    """Do the next part of a stitch through two dots."""
    seen, left, right = hands.seen, hands.left, hands.right
    needle = seen.body(NEEDLE)
    is_buried = _point(seen)[2] < dots[0, 2] + _SHOWING
    # A twist disturbs the tool's depth, so it leaves to the swivel what that can do.
    rolling = max(1 - handling.swivel / math.pi, 0.0)
    if not is_in_tissue(seen):
        if needle.holders == (right.side,):
            yield from _pierce(hands, dots)
        else:
            yield from fetch_needle(hands, right, dots.mean(axis=0) + 0.016 * UP)
    elif needle.holders == (right.side,) and _hold_of(hands, right) < math.pi / 2:
        # It pricked as it was passed, and these jaws are too near the point to drive it.
        right.head_for(right.jaws + 0.01 * UP)
        yield from right.until(lambda: not is_in_tissue(hands.seen), patience=2.0)
    elif len(aiming_spots(seen.objects)) or (Side.LEFT not in needle.holders and is_buried):
        if needle.holders != (right.side,):
            yield from take_needle(hands, right, DRIVING_HOLD)
        yield from _push(hands, rolling)
    else:
        if left.side not in needle.holders:
            left.twist(rolling)
            yield from take_needle(hands, left, 0.1)
        yield from give_way(hands, right)
        yield from _pull(hands, dots, rolling)


def fetch_needle(hands: Hands, hand: Hand, meeting: Points) -> Steps:
    """Get the needle into one hand: from where it lies, or from the other hand at a meeting."""
    other, hold = hands[hand.side.other], DRIVING_HOLD
    if hand.side not in hands.seen.body(NEEDLE).holders:
        if held_by(hands.seen, other.side) == NEEDLE:
            other.twist(0.0)
            yield from other.go(meeting, within=0.004)
            apart = other.shaft - hand.shaft
            hold = _HOLDS[(along_needle(hands.seen.body(NEEDLE), _HOLDS) @ apart).argmax()]
        else:
            stand_back(other, np.array(hands.seen.body(NEEDLE).position))
        yield from take_needle(hands, hand, hold)
    yield from give_way(hands, other)


def take_needle(hands: Hands, hand: Hand, hold: float) -> Steps:
    """Close a hand's jaws on the needle, at an angle along it."""
    yield from close_on(hands, hand, lambda: along_needle(hands.seen.body(NEEDLE), hold))
    if held_by(hands.seen, hand.side) != NEEDLE:
        raise StuckError


def close_on(
    hands: Hands, hand: Hand, target: Callable[[], Points], within: float = 0.002
) -> Steps:
    """Bring empty jaws to a moving place along their shaft, and close them."""
    error, floor = hand.aim_error(), hands.view.box.board_top.z + 0.0035
    if hand.arm.fingers.closure > 1 - AJAR or hands.seen.holds(hand.side):
        yield from hand.work_jaws(1.0)
    hand.arm.fingers.aim_for(AJAR)

    def place() -> Points:
        x, y, z = target() + error
        return np.array((x, y, max(z, floor)))

    if math.dist(hand.jaws, place()) > 0.012:
        yield from hand.sweep(place() - 0.008 * hand.shaft + 0.003 * UP, within=0.005)
    yield from hand.track(place, lambda: hand.is_there(within))
    yield from hand.work_jaws(0.0)
    hand.head_for(hand.jaws)


def give_way(hands: Hands, hand: Hand) -> Steps:
    """Let go of the needle, and draw back from it."""
    if held_by(hands.seen, hand.side) == NEEDLE:
        yield from hand.work_jaws(1.0)
        yield from hand.sweep(hand.jaws - 0.02 * hand.shaft, within=0.008)


def stand_back(hand: Hand, place: Points) -> None:
    """Send a hand to wait on its own side of a place."""
    hand.head_for(np.add(place, (outward(hand.side) * 0.026, -0.006, 0.012)), 0.08)


def _pierce(hands: Hands, dots: Points) -> Steps:
    """Roll until the aiming spots are as far apart as the dots, and prick the first."""
    hand, entry = hands.right, dots[0] + hands.right.aim_error() * (1, 1, 0)
    turn = -math.acos(math.dist(*dots) / 2 / RADIUS)
    hand.twist(turn - UNROLLED_TURN)
    stand_back(hands.left, dots[1])
    jaws = entry - on_circle(turn) + on_circle(turn + DRIVING_HOLD)
    if not len(aiming_spots(hands.seen.objects)) or hand.jaws[2] < jaws[2]:
        yield from hand.sweep((*hand.jaws[:2], jaws[2] + 0.008))
    yield from hand.sweep(jaws + 0.008 * UP)
    yield from hand.until(lambda: len(aiming_spots(hands.seen.objects)), patience=1.5)

    def over_the_dot(height: float) -> Points:
        return np.asarray(entry + height * UP + hand.jaws - _point(hands.seen))

    yield from hand.track(lambda: over_the_dot(_HOVER), lambda: hand.is_there(0.001))
    yield from hand.track(lambda: over_the_dot(-_PRICK), lambda: is_in_tissue(hands.seen), 0.008)


def _point(seen: Snapshot) -> Points:
    return along_needle(seen.body(NEEDLE), 0.0)


def _hold_of(hands: Hands, hand: Hand) -> float:
    """Return the angle along the needle that is nearest to a hand's jaws."""
    gaps = np.linalg.norm(along_needle(hands.seen.body(NEEDLE), _HOLDS) - hand.jaws, axis=1)
    return float(_HOLDS[gaps.argmin()])


def _push(hands: Hands, rolling: float) -> Steps:
    """Orbit and roll along the needle's way, until its point stands well clear."""
    hand = hands.right
    centre = _centre_of_orbit(hands, hand)
    lowest = hands.view.box.board_top.z + _JAW_ROOM - centre[2]
    yield from _orbit(hands, hand, centre, math.asin(max(lowest / RADIUS, -0.7)), rolling)
    yield from hand.until(lambda: hand.is_there(0.002), patience=1.5)


def _centre_of_orbit(hands: Hands, hand: Hand) -> Points:
    """Return what the jaws must circle for the needle to keep to its holes, wherever they grip."""
    objects = hands.seen.objects
    if (bitten := touch_of(objects, NEEDLE, TISSUE)) is None:
        raise StuckError
    entry, ahead = np.array(bitten.position), aiming_spots(objects)
    if len(ahead):
        leaving = ahead[0]
    else:
        bites = stitches(objects).values()
        leaving = min(bites, key=lambda bite: math.dist(bite.torn_to[0], entry)).torn_to[1]
    height = math.sqrt(max(RADIUS**2 - (entry[0] - leaving[0]) ** 2 / 4, 0.0))
    grip = hand.jaws - along_needle(hands.seen.body(NEEDLE), _hold_of(hands, hand))
    return np.asarray((entry + leaving) / 2 + height * UP + grip)


def _pull(hands: Hands, dots: Points, rolling: float) -> Steps:
    """Orbit and roll on along the needle's way, until it is out."""
    hand = hands.left
    centre = _centre_of_orbit(hands, hand)
    yield from _orbit(hands, hand, centre, math.radians(95), rolling)
    away = hand.goal - dots[1]
    hand.head_for(hand.goal + 0.01 * away / np.linalg.norm(away), 0.012)
    yield from hand.until(lambda: not is_in_tissue(hands.seen), patience=2.0)
    hand.twist(0.0)
    yield from hand.sweep(hand.jaws + 0.008 * UP)


def _orbit(hands: Hands, hand: Hand, centre: Points, end: float, rolling: float) -> Steps:
    """Carry the jaws clockwise round a centre, as far as a bearing, rolling by a share of that."""
    x, _, z = hand.jaws - centre
    start = bearing = end + (math.atan2(z, x) - end + 0.5) % math.tau - 0.5
    roll = hand.arm.roll
    for _ in hand.attempt(10.0):
        if bearing <= end or not is_in_tissue(hands.seen):
            return
        x, y, z = hand.jaws - centre
        off = np.array((x, y, z)) - on_circle(math.atan2(z, x))
        pace = np.interp(np.linalg.norm(off), _OFF_COURSE, (1.0, 0.2))
        bearing -= _TURNING * hand.arm.seconds * pace
        hand.head_for(centre + on_circle(bearing) - _CORRECTION * off)
        hand.arm.roll = roll - rolling * (start - bearing)
        yield
