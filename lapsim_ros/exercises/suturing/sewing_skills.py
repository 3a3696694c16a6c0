"""How a competent operator takes the needle, and drives it in by one dot and out by the other."""

import math
from collections.abc import Callable

import numpy as np

from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.deformable.reading import held_by, state_of, touch_of
from lapsim_ros.exercises.suturing.arc import DRIVING_HOLD, NEEDLE, RADIUS, along_needle, on_circle
from lapsim_ros.exercises.suturing.holes import AIM, TISSUE, is_in_tissue
from lapsim_ros.exercises.suturing.layout import UNROLLED_TURN, Handling
from lapsim_ros.operator.arm import StuckError
from lapsim_ros.operator.move import outward
from lapsim_ros.operator.two_handed import Hand, Hands, Steps

UP = np.array((0.0, 0.0, 1.0))
AJAR = 0.6  # of the jaws' range

_HOLDS = np.linspace(0.1, math.pi - 0.1, 13)  # rad along the needle
_HOVER = 0.002  # m of the point over the dot
_PRICK = 0.0015  # m along the needle
_JAW_ROOM = 0.002  # m of the jaws over the tissue, at the end of a drive
_TURNING = 1.0  # rad/s
_OFF_COURSE = (0.0008, 0.002)  # m from the circle, at which an orbit slows to a crawl


def sew(hands: Hands, dots: Points, handling: Handling) -> Steps:
    """Do the next part of a stitch through two dots."""
    seen, left, right = hands.seen, hands.left, hands.right
    needle = seen.body(NEEDLE)
    # A twist disturbs the tool's depth, so it leaves to the swivel what that can do.
    rolling = max(1 - handling.swivel / math.pi, 0.0)
    if not is_in_tissue(seen):
        if needle.holders == (right.side,):
            yield from _pierce(hands, dots)
        else:
            yield from fetch_needle(hands, right, dots.mean(axis=0) + 0.02 * UP)
    elif along_needle(needle, 0.0)[2] < dots[0, 2] + 0.001 and _turn(seen) > -math.pi:
        if needle.holders != (right.side,):
            yield from take_needle(hands, right, DRIVING_HOLD)
        yield from _push(hands, dots, rolling)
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
            apart = shaft_of(other) - shaft_of(hand)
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
        yield from hand.sweep(place() - 0.008 * shaft_of(hand) + 0.003 * UP, within=0.005)
    yield from hand.track(place, lambda: hand.is_there(within))
    yield from hand.work_jaws(0.0)
    hand.head_for(hand.jaws)


def give_way(hands: Hands, hand: Hand) -> Steps:
    """Let go of the needle, and draw back from it."""
    if held_by(hands.seen, hand.side) == NEEDLE:
        yield from hand.work_jaws(1.0)
        yield from hand.sweep(hand.jaws - 0.02 * shaft_of(hand), within=0.008)


def stand_back(hand: Hand, place: Points) -> None:
    """Send a hand to wait on its own side of a place."""
    hand.head_for(np.add(place, (outward(hand.side) * 0.028, -0.008, 0.016)), 0.08)


def shaft_of(hand: Hand) -> Points:
    """Return the direction in which a hand's tool points."""
    return np.array(shaft_direction(hand.arm.tool.measured))


def _turn(seen: Snapshot) -> float:
    """Return an upright needle's turn, from a little over 0 down."""
    x, _, z = rotation.axes(seen.body(NEEDLE).orientation)[0]
    return 1.0 - (1.0 - math.atan2(z, x)) % math.tau


def _pierce(hands: Hands, dots: Points) -> Steps:
    """Roll until the aiming spots are as far apart as the dots, and prick the first."""
    hand, entry = hands.right, dots[0] + hands.right.aim_error() * (1, 1, 0)
    turn = -math.acos(math.dist(*dots) / 2 / RADIUS)
    hand.twist(turn - UNROLLED_TURN)
    stand_back(hands.left, dots[1])
    jaws = entry - on_circle(turn) + on_circle(turn + DRIVING_HOLD)
    if state_of(hands.seen.objects, AIM).cut_links or hand.jaws[2] < jaws[2]:
        yield from hand.sweep((*hand.jaws[:2], jaws[2] + 0.008))
    yield from hand.sweep(jaws + 0.008 * UP)
    yield from hand.until(lambda: not state_of(hands.seen.objects, AIM).cut_links, patience=1.5)

    def over_the_dot(height: float) -> Points:
        return np.asarray(entry + height * UP + hand.jaws - _point(hands.seen))

    yield from hand.track(lambda: over_the_dot(_HOVER), lambda: hand.is_there(0.001))
    yield from hand.track(lambda: over_the_dot(-_PRICK), lambda: is_in_tissue(hands.seen), 0.008)


def _point(seen: Snapshot) -> Points:
    return along_needle(seen.body(NEEDLE), 0.0)


def _push(hands: Hands, dots: Points, rolling: float) -> Steps:
    """Orbit and roll about the circle through the entry hole and the second dot."""
    hand, entry = hands.right, touch_of(hands.seen.objects, NEEDLE, TISSUE)
    assert entry is not None
    leaving = dots[1] + hand.aim_error() * (1, 1, 0)
    half = min(abs(entry.position.x - leaving[0]) / 2, 0.95 * RADIUS)
    height = math.sqrt(RADIUS**2 - half**2)
    centre = np.array((entry.position.x - half, leaving[1], leaving[2] + height))
    end = math.asin((_JAW_ROOM - height) / RADIUS)
    yield from _orbit(hand, centre, end, rolling)
    yield from hand.until(lambda: hand.is_there(0.002), patience=1.5)


def _pull(hands: Hands, dots: Points, rolling: float) -> Steps:
    """Orbit and roll on along the needle's own circle, until it is out."""
    hand = hands.left
    needle = hands.seen.body(NEEDLE)
    to_jaws = hand.jaws - along_needle(needle, _HOLDS)
    centre = needle.position + to_jaws[np.linalg.norm(to_jaws, axis=1).argmin()]
    yield from _orbit(hand, centre, math.radians(95), rolling)
    away = hand.goal - dots[1]
    hand.head_for(hand.goal + 0.01 * away / np.linalg.norm(away), 0.012)
    yield from hand.until(lambda: not is_in_tissue(hands.seen), patience=2.0)
    hand.twist(0.0)
    yield from hand.sweep(hand.jaws + 0.008 * UP)


def _orbit(hand: Hand, centre: Points, end: float, rolling: float) -> Steps:
    """Carry the jaws clockwise round a centre, as far as a bearing, rolling by a share of that."""
    x, _, z = hand.jaws - centre
    start = bearing = end + (math.atan2(z, x) - end + 0.5) % math.tau - 0.5
    roll = hand.arm.roll
    for _ in hand.attempt(10.0):
        if bearing <= end:
            return
        x, y, z = hand.jaws - centre
        off = math.hypot(math.hypot(x, z) - RADIUS, y)
        bearing -= _TURNING * hand.arm.seconds * np.interp(off, _OFF_COURSE, (1.0, 0.2))
        hand.head_for(centre + on_circle(bearing))
        hand.arm.roll = roll - rolling * (start - bearing)
        yield
