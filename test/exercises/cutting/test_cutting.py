import copy
import math
import random

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.core.types.task import EventKind, Outcome
from lapsim_ros.exercises.cutting.blades import Bite, bite_shown
from lapsim_ros.exercises.cutting.demonstrator import Cutter, locate
from lapsim_ros.exercises.cutting.exercise import Cutting
from lapsim_ros.exercises.cutting.layout import GAUZE, Layout
from lapsim_ros.exercises.cutting.scoring import Work
from lapsim_ros.exercises.cutting.slits import Slits
from lapsim_ros.exercises.deformable.cloth import Cloth
from lapsim_ros.exercises.deformable.particles import Medium, Particles
from lapsim_ros.exercises.deformable.reading import points_of, state_of
from lapsim_ros.operator.two_handed import TwoHandedDemonstrator
from support.playing import Player

LEFT, RIGHT = api.Side
MM = 0.001
ALONG_Y = math.pi / 2


class Wobbly(Layout):
    """The line as an unsteady hand takes it: up to 3 mm to either side."""

    def on_circle(self, angles, outside=0.0):
        return super().on_circle(angles, outside + 3 * MM * np.sin(2 * np.array(angles))[..., None])

    def polar(self, places):
        angles, outside = super().polar(places)
        return angles, outside - 3 * MM * np.sin(2 * angles)


class CuttingWithWobble(Cutting):
    def make_demonstrator(self):
        line = copy.copy(self.layout)
        line.__class__ = Wobbly
        return TwoHandedDemonstrator(Cutter(line))


def cuts(player):
    gauze = state_of(player.seen.objects, GAUZE)
    return player.exercise.layout.weave.places_on(gauze.cut_links, gauze.cut_at)


def aim_at(player, flat, side=RIGHT, up=0.0):
    place = locate(player.exercise.layout, player.seen.objects, np.array(flat))
    player.go(side, place, jaw=1.0, up=up, roll=ALONG_Y, seconds=1.0)
    return bite_shown(player.seen.objects)


def snip(player, side=RIGHT):
    player.go(side, jaw=0.0, seconds=0.2)


def work_of(layout, *paths):
    """Cut along flat paths, snip by snip, with no tools."""
    cloth = Cloth(Particles(Medium(0, 0, 1)), layout.weave, layout.at_rest(layout.weave.flat), -1)
    slits = Slits(layout.weave.size)
    for path in paths:
        for line in np.stack([path[:-1], path[1:]], axis=1):
            assert slits.reaches(line)
            cloth.cut(slits.add(line))
    return Work(layout, *zip(*cloth.cuts, strict=True))


def round_it(layout, outside, degrees=360):
    circle = layout.on_circle(np.radians(np.arange(0, degrees + 1, 10) - 90), outside)
    return np.vstack([layout.entry[0], circle])


@pytest.fixture
def layout():
    return Layout(api.Point(0, 0, 0), (0.106, 0.086), random.Random(1))


def test_a_cut_with_a_wobble_of_3_mm_scores_3_mm():
    with api.Trainer(CuttingWithWobble) as trainer:
        seen = trainer.reset(3)
        while not seen.done and seen.scene.stamp < 60:
            seen = trainer.step(trainer.demonstrate())
    metrics = {metric.name: metric.value for metric in seen.metrics}
    mean = 3 * MM * 2 / math.pi
    assert seen.result.outcome is Outcome.COMPLETE
    assert metrics["worst_off_line"] == pytest.approx(3 * MM, abs=1 * MM)
    assert metrics["mean_off_line"] == pytest.approx(mean, rel=0.25)
    assert metrics["area_off_line"] == pytest.approx(mean * math.pi * 40 * MM, rel=0.25)
    assert metrics["disc_free"] == 1


@pytest.mark.parametrize("outside", [-2 * MM, 0.0, 4 * MM])
def test_a_circle_beside_the_line_is_measured_more_finely_than_the_mesh(layout, outside):
    work = work_of(layout, round_it(layout, outside))
    ring = abs(math.pi * ((layout.radius + outside) ** 2 - layout.radius**2))
    assert work.is_free
    assert not work.fault()
    assert (work.worst, work.mean) == pytest.approx((abs(outside),) * 2, abs=0.3 * MM)
    assert work.area == pytest.approx(ring, abs=15 * MM**2)


def test_a_small_gap_tears_through_and_a_wide_one_holds_the_disc(layout):
    assert work_of(layout, round_it(layout, 0.0, degrees=350)).is_free
    work = work_of(layout, round_it(layout, 0.0, degrees=330))
    assert not work.is_free
    assert work.worst < 0.3 * MM


def test_a_nick_in_the_disc_counts_and_one_in_the_waste_does_not(layout):
    def nicked(outside):
        nick = np.array([layout.on_circle(0.3), layout.on_circle(0.3, outside)])
        return work_of(layout, round_it(layout, 0.0), nick).worst

    assert nicked(-6 * MM) > 3 * MM
    assert nicked(6 * MM) < 1 * MM


def test_gauze_that_is_merely_cut_from_its_clips_is_no_disc(layout):
    across = [np.array([(-0.04, y), (0.04, y)]) for y in (-0.026, 0.026)]
    work = work_of(layout, *across)
    assert work.is_free
    assert "larger than the disc" in work.fault()


def test_the_gauze_parts_where_the_guide_was_and_only_from_an_edge():
    player = Player(Cutting, level="practice")
    layout = player.exercise.layout
    assert aim_at(player, layout.centre) is Bite.STABS
    assert aim_at(player, layout.centre) is Bite.STABS
    assert "cannot stab" in player.seen.status.prompt
    snip(player)
    assert aim_at(player, layout.entry.mean(axis=0), up=0.012) is Bite.TOO_HIGH
    snip(player)
    assert not len(cuts(player))

    assert aim_at(player, layout.entry.mean(axis=0)) is Bite.CUTS
    snip(player)
    assert len(cuts(player)) >= 3
    assert cuts(player)[:, 0] == pytest.approx(layout.centre[0], abs=1 * MM)
    start = next(event for event in player.events if event.kind is EventKind.START)
    assert "slack gauze cuts" in start.text
    assert EventKind.MISSED_GRASP not in player.kinds()


def test_a_cut_through_the_disc_ends_the_attempt():
    player = Player(Cutting, level="practice")
    x, y = player.exercise.layout.entry[0]
    for way in (4, 13, 22):
        aim_at(player, (x, y + way * MM))
        snip(player)
    assert player.seen.result.has_failed
    assert "into the disc" in player.seen.result.reason
    assert player.metrics["disc_free"] == 0


def test_at_the_standard_level_the_gauze_must_be_pulled_and_can_be_pulled_out_of_the_jaws():
    player = Player(Cutting, level="standard")
    layout = player.exercise.layout
    dashes, hold = layout.entry.mean(axis=0), layout.at_rest(layout.on_circle(math.pi, -8 * MM))
    assert aim_at(player, dashes) is Bite.SLIPS
    snip(player)
    assert not len(cuts(player))

    player.go(LEFT, hold, jaw=1.0)
    player.go(LEFT, jaw=0.0, seconds=0.3)
    assert aim_at(player, dashes) is Bite.SLIPS
    player.go(LEFT, np.add(hold, (-5 * MM, 0, 5 * MM)))
    assert aim_at(player, dashes) is Bite.CUTS
    snip(player)
    assert len(cuts(player))

    assert EventKind.RELEASE not in player.kinds()
    player.go(LEFT, np.add(hold, (-0.025, 0.03, 0.01)), seconds=1.0)
    assert EventKind.RELEASE in player.kinds()


def test_the_left_hand_can_take_the_scissors():
    player = Player(Cutting, level="practice")
    player.go(LEFT, player.exercise.stand_place(LEFT), jaw=0.3, up=7 * MM, seconds=1.6)
    assert aim_at(player, player.exercise.layout.entry.mean(axis=0), LEFT) is Bite.CUTS
    snip(player, LEFT)
    assert len(cuts(player))


def test_flailing_in_the_gauze_never_bursts_it_or_frees_a_disc():
    player, chance = Player(Cutting, seed=4, level="practice"), random.Random(4)
    layout, longest = player.exercise.layout, 0.0
    for _ in range(60):
        place = layout.middle + [chance.uniform(-span, span) for span in (0.035, 0.035, 0.01)]
        side, roll = chance.choice(list(api.Side)), chance.uniform(-2, 2)
        player.go(side, place, jaw=1 - round(player.jaws[side]), roll=roll, seconds=0.4)
        whole = np.delete(layout.weave.links, state_of(player.seen.objects, GAUZE).cut_links, 0)
        starts, ends = points_of(player.seen.objects, GAUZE)[whole.T]
        longest = np.max([longest, *np.linalg.norm(ends - starts, axis=1)])
    assert len(cuts(player))
    assert EventKind.GRASP in player.kinds()
    assert longest < 4 * layout.weave.spacing
    assert player.metrics["disc_free"] == 0
