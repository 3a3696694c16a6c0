"""How a competent operator takes another instrument, and cuts the ends of a knot."""

import math
from collections.abc import Mapping

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.model import Tool
from lapsim_ros.exercises.deformable.instruments import SCISSORS
from lapsim_ros.exercises.deformable.reading import instrument, points_of, state_of
from lapsim_ros.exercises.deformable.thread import THREAD
from lapsim_ros.exercises.suturing.knot import in_the_drain
from lapsim_ros.exercises.suturing.sewing_skills import UP, close_on, stand_back
from lapsim_ros.operator.move import outward
from lapsim_ros.operator.two_handed import Hand, Hands, Steps

_EASING = 0.15  # of the way to the knot, for a hand that still holds an end
_APPROACH = np.array((-0.016, 0.012, 0.02))  # m from the right stand; far enough to begin anew
_STUB = 0.016  # m from the knot to where an end is cut


def exchange(hands: Hands, hand: Hand, stand: Point, wanted: Tool) -> Steps:
    """Rest a hand's tool on its stand until it has an instrument."""
    if hands.seen.holds(hand.side):
        yield from hand.work_jaws(1.0)
    while (before := instrument(hands.seen, hand.side)) != wanted.name:
        yield from hand.sweep(np.add(stand, _APPROACH * (outward(hand.side), 1.0, 1.0)))
        hand.head_for(stand + 0.006 * UP)
        yield from hand.until(lambda: instrument(hands.seen, hand.side) != before)


def cut_an_end(hands: Hands, stands: Mapping[Side, Point]) -> Steps:
    """Cut an end that is still whole, with the nearer of the hands whose stands have scissors."""
    objects = hands.seen.objects
    inside = in_the_drain(objects)
    knot = points_of(objects, THREAD)[inside]
    step = -1 if any(cut > inside for cut in state_of(objects, THREAD).cut_links) else 1

    def place() -> Points:
        end = points_of(hands.seen.objects, THREAD)[inside::step]
        distances = np.linalg.norm(end - knot, axis=1)
        return np.asarray(end[np.argmax(distances >= min(_STUB, distances.max()))])

    # A shaft that reached across the knot could hook it.
    hand = hands[min(stands, key=lambda side: math.dist(stands[side], place()))]
    other = hands[hand.side.other]
    if hands.seen.holds(other.side):
        other.head_for(other.jaws + _EASING * (knot - other.jaws))
    else:
        stand_back(other, knot + 0.01 * UP)
    yield from exchange(hands, hand, stands[hand.side], SCISSORS)
    yield from close_on(hands, hand, place)
