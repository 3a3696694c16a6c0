import math
import random

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.exercises.needle.exercise import Needle
from lapsim_ros.exercises.suturing.arc import NEEDLE, RADIUS, along_needle
from lapsim_ros.exercises.suturing.holes import aiming_spots, is_in_tissue, stitches
from lapsim_ros.exercises.suturing.sewing_skills import sew
from lapsim_ros.operator.two_handed import TwoHandedDemonstrator
from support.suturing import Sewer

LEFT, RIGHT = api.Side
MM = 0.001


def sewing_off_by(millimetres):
    class Careless(Needle):
        def make_demonstrator(self):
            dots = self.dots(0) + np.array([0, millimetres * MM, 0])
            return TwoHandedDemonstrator(lambda hands: sew(hands, dots, self.sewing.handling))

    player = Sewer(Careless)
    return player.demonstrate(until=lambda: player.done or player.penalties, seconds=20)


def in_tissue(player):
    return is_in_tissue(api.Snapshot(player.seen.scene, player.seen.objects))


def test_a_stitch_along_the_needles_circle_hits_its_dots_and_tears_nothing():
    player = sewing_off_by(0)
    assert (player.done, player.penalties) == (1, [])
    assert player.metrics["worst_off_dot"] < 0.5 * MM
    assert player.metrics["tearing"] == 0
    steps = ["Pick up", "Lift", "green spots", "Curve right", "needle's point", "Open", "Curve up"]
    assert [next(s for s in steps if s in prompt) for prompt in player.prompts[:7]] == steps
    (start,) = (event for event in player.events if event.kind is EventKind.START)
    assert "self-seating needle, limited swivel" in start.text


def test_a_stitch_2_mm_off_counts_with_a_penalty_and_is_drawn_there():
    player = sewing_off_by(2)
    assert player.done == 1
    assert player.metrics["off_dots"] == pytest.approx(2 * MM, abs=0.4 * MM)
    assert "off its dot" in player.penalties[0]
    diagram = player.exercise.diagram(player.seen.objects)
    offsets = np.subtract(diagram.done.dots, diagram.target.dots[:2])
    assert offsets == pytest.approx(np.array([(0, 2 * MM)] * 2), abs=0.5 * MM)


def test_a_stitch_6_mm_off_does_not_count():
    player = sewing_off_by(6)
    assert player.done == 0
    assert player.penalties == ["That stitch does not count: a hole is 6 mm off its dot"]


def test_roll_sets_the_bite_and_a_prick_can_be_taken_back():
    player = Sewer(Needle)
    player.demonstrate(until=lambda: in_tissue(player))
    player.shift(RIGHT, (0, 0, 8))
    assert not in_tissue(player)
    assert not stitches(player.seen.objects)
    neutral = player.trainer.description.right_neutral.roll
    for roll, turn in ((0, 50), (20, 30), (-15, 65)):
        player.go(RIGHT, roll=neutral + math.radians(roll))
        bite = math.dist(*aiming_spots(player.seen.objects))
        assert bite == pytest.approx(2 * RADIUS * math.cos(math.radians(turn)), abs=0.1 * MM)


@pytest.mark.parametrize(("level", "give"), [("practice", 4), ("standard", 2.5)])
def test_a_needle_that_is_dragged_tears_beyond_the_give_and_one_that_is_lifted_tears_out(
    level, give
):
    player = Sewer(Needle, level=level)
    player.demonstrate(until=lambda: stitches(player.seen.objects))
    player.shift(RIGHT, (0, 7, 0))
    (stitch,) = stitches(player.seen.objects).values()
    assert stitch.tear == pytest.approx(2 * (7 - give) * MM, abs=1.5 * MM)
    player.shift(RIGHT, (0, 0, 20))
    assert not in_tissue(player)
    assert player.done == 0


def test_a_needle_that_is_ripped_out_by_its_point_counts_with_a_tear():
    player = Sewer(Needle)
    player.demonstrate(until=lambda: player.body(NEEDLE).holders == (LEFT,))
    player.shift(LEFT, (0, 0, 25), seconds=2.0)
    assert not in_tissue(player)
    assert player.done == 1
    assert any("tore" in penalty for penalty in player.penalties)


def test_the_second_holder_loses_a_needle_that_it_moves_away_from():
    player = Sewer(Needle)
    player.demonstrate(until=lambda: len(player.body(NEEDLE).holders) == 2)
    player.shift(LEFT, (-25, 0, 5))
    assert player.body(NEEDLE).holders == (RIGHT,)


def test_flailing_with_the_needle_in_tissue_stays_finite_and_completes_nothing():
    player, chance = Sewer(Needle), random.Random(1)
    player.demonstrate(until=lambda: in_tissue(player))
    for _ in range(30):
        for side in api.Side:
            place = player.exercise.dots(0)[0] + [chance.uniform(-12, 12) * MM for _ in "xyz"]
            jaw, roll = chance.choice((0, 0, 1)), chance.uniform(-2, 2)
            player.go(side, place, jaw, seconds=0.2, up=12 * MM, roll=roll)
        assert math.dist(player.body(NEEDLE).position, player.exercise.sewing.top) < 0.06
    assert not player.seen.done


def test_a_needle_that_is_let_go_falls_flat_and_can_be_taken_again():
    player = Sewer(Needle)
    player.demonstrate(until=lambda: len(aiming_spots(player.seen.objects)))
    player.go(RIGHT, jaw=1.0, seconds=3.0)
    needle = player.body(NEEDLE)
    heights = along_needle(needle, np.linspace(0, math.pi, 9))[:, 2]
    assert needle.at_rest
    assert heights == pytest.approx(player.exercise.sewing.top[2], abs=1 * MM)
    assert player.demonstrate(until=lambda: player.done, seconds=40).done == 1
