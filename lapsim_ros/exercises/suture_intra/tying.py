"""How a competent operator ties a throw with the instruments."""

import math

import numpy as np

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.exercises.deformable.reading import held_by, points_of, touch_of
from lapsim_ros.exercises.deformable.thread import THREAD
from lapsim_ros.exercises.suturing.arc import NEEDLE, along_needle
from lapsim_ros.exercises.suturing.knot import tail_length, wraps_on
from lapsim_ros.exercises.suturing.layout import TAIL
from lapsim_ros.exercises.suturing.sewing_skills import AJAR, UP, fetch_needle
from lapsim_ros.operator.arm import StuckError
from lapsim_ros.operator.move import outward
from lapsim_ros.operator.two_handed import Hand, Hands, Steps

# In metres from the stitch, with x towards the side of the hand that has the needle.
_MEETING = np.array((-0.006, 0.008, 0.014))
_WRAPPING_PLACE = np.array((0.014, 0.012, 0.014))
_NEEDLE_WAY = np.array((0.96, 0.03, 0.27))
_TAIL_WAY = np.array((-0.95, 0.25, 0.16))
_DRAWN_THROUGH = np.array((-0.076, 0.003, 0.021))  # by the left hand

_LONG_TAIL = TAIL + 0.022  # m from under the slit
_WRAP_RADIUS = 0.0075  # m
_WRAP_BEHIND = 0.008  # m from the jaws, up the tool
_WRAP_SPEED = 2.6  # rad/s
_TAIL_HOLD = 4  # particles from the end
_TAUT = 0.45  # N
_FIRMING, _FIRMEST = 0.2, 0.8  # N/s and N, for a throw that will not go down
_TAUT_SECONDS = 0.8
_UNEVEN = 0.15  # N by which one end may be tauter, which drags the drain
_PULLING = ((0.03, 0.12), (0.016, 0.008))  # N of pull, and the m/s at which it goes on then
_SPARE_TURNS = 2  # for wraps that slip off the jaws


def wraps(seen: Snapshot, side: Side) -> float:
    """Return how many turns of the thread are round a tool."""
    tool = seen.tool(side)
    shaft = np.array(shaft_direction(tool.measured))
    return wraps_on(points_of(seen.objects, THREAD), np.array(tool.contact), shaft)


def wrapping_place(stitch: Points, side: Side) -> Points:
    """Return where to hold the other tool's jaws, when one side has the needle."""
    return np.asarray(stitch + _WRAPPING_PLACE * (outward(side), 1.0, 1.0))


def has_long_tail(seen: Snapshot) -> bool:
    """Tell whether more thread must be pulled through the stitch, to leave enough for wrapping."""
    return tail_length(seen.objects) > _LONG_TAIL


def draw_through(hands: Hands, stitch: Points) -> Steps:
    """Pull the thread through the stitch with the left tool, until only the tail is left."""
    hands.left.head_for(stitch + _DRAWN_THROUGH, 0.04)
    yield from hands.left.until(lambda: not has_long_tail(hands.seen))
    yield from hands.left.wait(0.3)


def throw(hands: Hands, side: Side, turns: int, stitch: Points) -> Steps:
    """With the needle in one hand, wrap the other tool, and pull the tail through with that."""
    hand, other = hands[side], hands[side.other]
    mirror = np.array((outward(side), 1.0, 1.0))
    if held_by(hands.seen, other.side) == THREAD:
        yield from other.work_jaws(1.0)
    if held_by(hands.seen, side) == THREAD:
        yield from hand.work_jaws(1.0)
    for each in hands:
        each.twist(0.0)
    yield from fetch_needle(hands, hand, stitch + mirror * _MEETING)
    yield from _wrap(hands, hand, other, turns, wrapping_place(stitch, side))
    yield from _take_tail(hands, hand, other)
    yield from _tighten(hands, hand, other, stitch, mirror)


def _beside(hands: Hands, hand: Hand, other: Hand, bearing: float) -> Points:
    """Return where the jaws hold the needle's blunt end beside the other tool; 0 is over it."""
    shaft = other.shaft
    up = UP - shaft[2] * shaft
    up /= np.linalg.norm(up)
    aside = np.cross(shaft, up) * outward(hand.side)  # towards the needle's hand
    around = math.cos(bearing) * up + math.sin(bearing) * aside
    swage = along_needle(hands.seen.body(NEEDLE), math.pi)
    axis = np.array(other.arm.expected)
    return np.asarray(axis - _WRAP_BEHIND * shaft + _WRAP_RADIUS * around + hand.jaws - swage)


def _wrap(hands: Hands, hand: Hand, other: Hand, turns: int, place: Points) -> Steps:
    other.arm.fingers.aim_for(0.0)
    hand.head_for(np.add(place, (outward(hand.side) * 0.03, -0.005, 0.0)), 0.08)
    yield from other.sweep(place - 0.025 * other.shaft)
    yield from hand.until(lambda: hand.is_there(0.006))
    yield from other.go(place, within=0.003)
    bearing = math.pi / 2
    yield from hand.sweep(_beside(hands, hand, other, bearing), within=0.005)
    for _ in range(turns + _SPARE_TURNS):
        end = bearing - math.tau
        while bearing > end:
            bearing -= _WRAP_SPEED * hand.arm.seconds
            hand.head_for(_beside(hands, hand, other, bearing), 0.08)
            if not hands.seen.holds(hand.side):
                raise StuckError
            yield
        yield from hand.wait(0.5)
        if wraps(hands.seen, other.side) > turns - 0.5:
            return
    raise StuckError


def _take_tail(hands: Hands, hand: Hand, other: Hand) -> Steps:
    """Go for the tail with both tools together, so that the wraps stay on."""
    apart, error = hand.goal - other.goal, other.aim_error()
    floor = hands.view.box.board_top.z

    def tail() -> Points:
        place = points_of(hands.seen.objects, THREAD)[-_TAIL_HOLD] + error
        return np.array((*place[:2], max(place[2], floor + 0.003)))

    other.arm.fingers.aim_for(AJAR)
    for _ in other.track(tail, lambda: other.is_there(0.002), 0.03):
        x, y, z = other.arm.expected + apart
        hand.head_for((x, y, max(z, floor + 0.007)))
        yield
    yield from other.work_jaws(0.0)
    if held_by(hands.seen, other.side) != THREAD:
        raise StuckError


def _tighten(hands: Hands, hand: Hand, other: Hand, stitch: Points, mirror: Points) -> Steps:
    """Draw the tail back through the wraps, and then pull both ends apart until they are taut."""
    before = hands.view.task.totals.objects_completed
    hand.head_for(stitch + 0.032 * mirror * _NEEDLE_WAY, 0.04)
    yield from other.sweep(stitch + 0.012 * UP, speed=0.04)
    ways = {hand: mirror * _NEEDLE_WAY, other: mirror * _TAIL_WAY}
    reaches = {hand: 0.04, other: 0.012}
    taut, firmness = 0.0, _TAUT
    for _ in hand.attempt(14.0):
        if taut > _TAUT_SECONDS:
            break
        pulls = {each: _pull(hands, each) for each in ways}
        wanted = min(firmness, min(pulls.values()) + _UNEVEN)
        for each, way in ways.items():
            lack = np.clip(1.5 * (1 - pulls[each] / wanted), -1.0, 1.0)
            reaches[each] += np.interp(pulls[each], *_PULLING) * lack * each.arm.seconds
            each.head_for(stitch + reaches[each] * way)
        is_down = hands.view.task.totals.objects_completed > before
        if min(pulls.values()) > 0.7 * _TAUT:
            taut += hand.arm.seconds * (1.0 if is_down else 0.2)
            firmness = min(firmness + _FIRMING * hand.arm.seconds * (not is_down), _FIRMEST)
        if not all(map(hands.seen.holds, Side)):
            raise StuckError
        yield
    for each, way in ways.items():
        each.head_for(stitch + (reaches[each] - 0.008) * way)
    yield from hand.wait(0.3)


def _pull(hands: Hands, hand: Hand) -> float:
    """Return the newtons on what a hand holds, which stand for how taut its thread looks."""
    grip = touch_of(hands.seen.objects, hand.side, held_by(hands.seen, hand.side))
    return grip.force if grip else 0.0
