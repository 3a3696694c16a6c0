"""How the virtual operator cuts out the disc.

The grasper stays to the left of the scissors, so that their shafts never cross. It holds the left
margin while the left half is cut, and then the disc itself.
"""

import math
from typing import NamedTuple

import numpy as np

from lapsim_ros.core.geometry.kinematics import opening_direction, pose_for_contact
from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.exercises.cutting.blades import Bite, bite_shown, snip_length
from lapsim_ros.exercises.cutting.layout import GAUZE, WAY_IN, Layout
from lapsim_ros.exercises.deformable.cloth import Drape
from lapsim_ros.exercises.deformable.reading import points_of, state_of
from lapsim_ros.operator.two_handed import Hand, Hands, Steps

_LEFT_HALF = math.radians(165)  # of the way round, clockwise from the way in
_CLOCKWISE = math.radians(250)  # after which the rest is cut from the other end
_UNBROKEN = 0.005  # m between the parted links of one cut
_ON_LINE = 0.0034  # m; more than the mesh, and near enough for the next snip to join
_PULL = np.array([-0.6, 0.0, 0.8])  # the direction in which the grasper pulls
_FIRST_PULL, _LONGEST_PULL = 0.006, 0.02  # m
_TURNED, _WIDE_TURN = 0.15, 0.8  # rad
_TURNING_ROOM = (0.006, 0.0, 0.0)  # m
_MOST_ROLL = math.radians(100)
_OPEN = 0.8  # of the jaws' range
_PULLING = 0.008  # m/s
_LOWEST = 0.007  # m above the board, at which open jaws clear it


class Snip(NamedTuple):
    """The flat line to cut next, and the flat place to hold meanwhile."""

    line: Points
    hold: Points


def next_snip(layout: Layout, objects: ObjectStates, length: float) -> Snip:
    """Return how to carry on from where the cuts end."""
    gauze = state_of(objects, GAUZE)
    places = layout.weave.places_on(gauze.cut_links, gauze.cut_at)
    margin = layout.on_circle(math.pi, 0.45 * layout.radius)
    (x, edge), (_, goal) = layout.entry
    beside = places[abs(places[:, 0] - x) < _ON_LINE]
    reached = edge + _unbroken(beside[:, 1] - edge, _UNBROKEN)
    if goal - reached > _ON_LINE:
        end = min(goal, reached + 0.9 * length)
        return Snip(np.array([(x, end - length), (x, end)]), margin)
    angles, outside = layout.polar(places)
    turns, gap = WAY_IN - angles[abs(outside) < _ON_LINE], _UNBROKEN / layout.radius
    done, direction = _unbroken(turns % math.tau, gap), -1
    hold = margin if done < _LEFT_HALF else layout.on_circle(math.pi, -0.6 * layout.radius)
    if done > _CLOCKWISE:
        done, direction = _unbroken(-turns % math.tau, gap), 1
    ends = WAY_IN + direction * (done + np.array([0, length / layout.radius]))
    sagitta = length**2 / (8 * layout.radius)
    return Snip(layout.on_circle(ends, sagitta / 2), hold)


def _unbroken(values: Points, gap: float) -> float:
    """Return how far some values reach from 0 without a gap."""
    values = np.sort(np.append(values, 0.0))
    return float(values[(np.diff(values, append=math.inf) > gap).argmax()])


def locate(layout: Layout, objects: ObjectStates, places: Points) -> Points:
    """Return where some flat places are seen."""
    drape = Drape(layout.weave, state_of(objects, GAUZE).cut_links)
    return drape.locate(points_of(objects, GAUZE), places)


class Cutter:
    """The script, which remembers where it took hold."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._hold: Points = np.full(2, np.nan)
        self._from = layout.middle  # where the gauze that it holds belongs
        self._pulled = 0.0  # m

    def __call__(self, hands: Hands) -> Steps:
        """Make the next snip, or take hold for it."""
        box = hands.view.box
        snip = next_snip(self._layout, hands.seen.objects, snip_length(box, box.high.jaw))
        if hands.seen.holds(Side.LEFT) and np.array_equal(snip.hold, self._hold):
            yield from self._cut(hands, snip.line)
        else:
            yield from self._take_hold(hands, snip.hold)

    def _take_hold(self, hands: Hands, place: Points) -> Steps:
        grasper, error = hands.left, hands.left.aim_error()
        hands.right.arm.fingers.aim_for(1.0)
        if hands.right.jaws[0] < self._layout.middle[0] + self._layout.radius / 2:  # in the way
            hands.right.head_for(self._layout.at_rest(self._layout.on_circle(0.0)), 0.08)
        yield from grasper.work_jaws(_OPEN)
        yield from grasper.track(
            lambda: self._off_the_board(locate(self._layout, hands.seen.objects, place) + error),
            lambda: grasper.is_there(0.003),
        )
        yield from grasper.work_jaws(0.0)
        self._hold, self._pulled, self._from = place, 0.0, self._layout.at_rest(place) + error
        self._pull(grasper, _FIRST_PULL)
        yield from grasper.until(lambda: grasper.is_there(0.003))

    def _off_the_board(self, place: Points) -> Points:
        return np.append(place[:2], max(place[2], self._layout.board.z + _LOWEST))

    def _pull(self, grasper: Hand, further: float) -> None:
        self._pulled = min(self._pulled + further, _LONGEST_PULL)
        grasper.head_for(self._from + self._pulled * _PULL)

    def _cut(self, hands: Hands, line: Points) -> Steps:
        scissors, arm, error = hands.right, hands.right.arm, hands.right.aim_error()
        arm.fingers.aim_for(1.0)
        places = line.mean(axis=0) + np.outer((0.0, -0.25, 0.25), line[1] - line[0])

        def is_lined_up() -> bool:
            middle, start, end = locate(self._layout, hands.seen.objects, places)
            scissors.head_for(self._off_the_board(middle + error))
            arm.roll = _roll_along(scissors, end - start)
            unturned = abs(arm.tool.measured.roll - arm.roll)
            if unturned > _WIDE_TURN:  # Open blades would swing into the grasper.
                scissors.head_for(scissors.goal + _TURNING_ROOM)
            if bite_shown(hands.seen.objects) is Bite.SLIPS:
                self._pull(hands.left, _PULLING * arm.seconds)
                return not hands.seen.holds(Side.LEFT)
            is_open = hands.view.opening(Side.RIGHT) > _OPEN
            return is_open and unturned < _TURNED and scissors.is_there(0.0012)

        yield from scissors.until(is_lined_up, patience=4.0)
        if bite_shown(hands.seen.objects) is Bite.CUTS:
            yield from scissors.work_jaws(0.0)
        else:
            yield from scissors.wait(0.1)


def _roll_along(scissors: Hand, way: Points) -> float:
    """Return the roll at which the blades open along a way, with the least twist of the wrist."""
    pose = pose_for_contact(scissors.arm.box, scissors.side, Point(*scissors.goal.tolist()))
    x, y = (way @ opening_direction(pose._replace(roll=roll)) for roll in (0.0, math.pi / 2))
    present = scissors.arm.roll
    roll = present + math.remainder(math.atan2(y, x) - present, math.pi)
    return roll if abs(roll) < _MOST_ROLL else math.remainder(roll, math.pi)
