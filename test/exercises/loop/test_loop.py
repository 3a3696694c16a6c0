import math
import random

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.core.types.task import EventKind, Outcome
from lapsim_ros.exercises.deformable.instruments import LOOP_APPLICATOR
from lapsim_ros.exercises.deformable.reading import points_of
from lapsim_ros.exercises.loop.exercise import Loop
from lapsim_ros.exercises.loop.layout import APPENDAGE, FOAM_RADIUS, THREAD, THREAD_RADIUS
from lapsim_ros.exercises.loop.scoring import Ligature, passage
from support.playing import Player

LEFT, RIGHT = api.Side
MM = 0.001
SPANS = ((-25, 25), (-15, 15), (3, 25))  # mm from the base, in which tools flail


class Ligating(Player):
    def __init__(self, level="practice", seed=1):
        super().__init__(Loop, seed, level=level)
        self.layout = self.exercise.layout

    @property
    def ligature(self):
        return Ligature.seen_in(self.seen.objects)

    @property
    def penalties(self):
        return [event.text for event in self.events if event.kind is EventKind.PENALTY]

    def rod_to(self, right, up, **options):
        box, end = self.trainer.description, self.layout.base + np.array([right, 0, up]) * MM
        back = (box.right_pivot - end) / math.dist(box.right_pivot, end)
        longer = LOOP_APPLICATOR.jaw_length - box.contact_depth  # than the grasper that `go` aims
        self.go(RIGHT, end + longer * back, **options)

    def close_at(self, above_mark, jaw=0.0):
        height = self.layout.mark / MM + above_mark + 1
        self.rod_to(13, 33, jaw=0.55)
        self.rod_to(13, height)
        self.rod_to(6, height, jaw=jaw, seconds=1.6)

    def cut(self):
        self.rod_to(30, 15, jaw=1.0)
        stand = self.exercise.stand_place(LEFT)
        self.go(LEFT, stand, jaw=0.3, up=7 * MM, seconds=1.5)
        self.go(LEFT, stand, up=35 * MM, jaw=1.0, roll=math.pi / 2)
        thread = points_of(self.seen.objects, THREAD)
        self.go(LEFT, (thread[0] + thread[-1]) / 2, up=20 * MM)
        self.go(LEFT, (thread[0] + thread[-1]) / 2)
        self.go(LEFT, jaw=0.0, seconds=0.3)


def test_a_tight_loop_on_the_mark_stays_there_and_has_no_penalty():
    player = Ligating()
    player.close_at(0)
    along, knot = player.ligature.along, player.ligature.loop[0]
    player.rod_to(35, 25, jaw=1.0, seconds=3.0)
    assert player.ligature.along == pytest.approx(along, abs=0.7 * MM)
    assert math.dist(player.ligature.loop[0], knot) < FOAM_RADIUS
    player.cut()
    assert player.seen.result.outcome is Outcome.COMPLETE
    assert player.metrics["off_mark"] < 1 * MM
    assert player.metrics["slack"] < 1 * MM
    assert not player.penalties


def test_a_loop_5_mm_off_its_mark_is_detected_and_drawn_there():
    player = Ligating()
    player.close_at(5)
    player.cut()
    assert player.metrics["off_mark"] == pytest.approx(5 * MM, abs=1 * MM)
    assert player.penalties == ["The loop is off the mark"]
    diagram = player.exercise.diagram(player.seen.objects)
    above = diagram.done.lines[0][0][1] - diagram.target.lines[0][0][1]
    assert above == pytest.approx(player.metrics["off_mark"])


def test_a_slack_loop_is_detected():
    player = Ligating()
    player.close_at(0, jaw=0.31)
    assert "Keep pinching" in player.seen.status.prompt
    player.cut()
    assert 4 * MM < player.metrics["slack"] < 8 * MM
    assert "The loop is slack" in player.penalties


def test_a_loop_that_closed_on_nothing_opens_again_and_counts_for_nothing():
    player = Ligating()
    wide = player.ligature.slack
    player.rod_to(20, 10, jaw=0.0, seconds=2.0)
    assert player.ligature.slack == 0
    assert player.seen.status.totals.objects_completed == 0
    assert "Open your right hand" in player.seen.status.prompt
    player.rod_to(35, 20, jaw=1.0, seconds=2.0)
    assert player.ligature.slack == pytest.approx(wide, abs=2 * MM)


def test_cutting_the_thread_of_an_open_loop_ends_the_attempt():
    player = Ligating()
    player.close_at(0, jaw=0.55)
    player.rod_to(45, 10)
    player.go(LEFT, player.exercise.stand_place(LEFT), jaw=0.3, up=7 * MM, seconds=1.5)
    thread = points_of(player.seen.objects, THREAD)
    player.go(LEFT, player.layout.base, up=35 * MM, jaw=1.0, roll=math.pi / 2)
    player.go(LEFT, thread[0], up=20 * MM)
    player.go(LEFT, (thread[0] + thread[-1]) / 2)
    player.go(LEFT, jaw=0.0, seconds=0.3)
    assert player.seen.result.has_failed


def test_a_drooping_appendage_is_not_caught_from_above():
    player = Ligating("standard")
    player.close_at(0)
    assert player.seen.status.totals.objects_completed == 0


def test_only_a_chain_that_passes_through_once_is_caught():
    angles = np.linspace(0, math.tau, 13)
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    through = np.array([(0, 0, -1), (0, 0, 3.0)])
    assert passage(ring, through) == pytest.approx(0.25)
    assert passage(ring[::-1], np.add(through, (-0.6, 0.6, 0))) == pytest.approx(0.25)
    for beside in ((1.2, 0, 0), (-1.2, 0.1, 0), (0, 2, 0)):
        assert math.isnan(passage(ring, np.add(through, beside)))
    assert math.isnan(passage(ring, np.add(through, (0, 0, 1.1))))
    assert math.isnan(passage(ring, np.vstack([through, (0.5, 0, -1)])))


def finely(chain):
    return np.linspace(chain[:-1], chain[1:], 4, endpoint=False, axis=1).reshape(-1, 3)


def least_gaps(objects):
    """Return how near the thread's axis comes to itself outside the knot, and to the foam's."""
    thread, foam = points_of(objects, THREAD), finely(points_of(objects, APPENDAGE))
    outside = finely(thread[2 : np.flatnonzero((thread != thread[-1]).any(axis=1))[-1] + 1])
    gaps = np.linalg.norm(outside[:, None] - outside, axis=2)
    return (
        gaps[np.triu_indices(len(outside), 12)].min(),
        np.linalg.norm(outside[:, None] - foam, axis=2).min(),
    )


@pytest.mark.parametrize("level", Loop.levels)
def test_flailing_round_the_appendage_passes_thread_through_nothing(level):
    player, chance, gaps = Ligating(level), random.Random(5), []
    player.close_at(0, jaw=0.55)
    for _ in range(30):
        side = chance.choice(list(api.Side))
        place = player.layout.base + [chance.uniform(*span) * MM for span in SPANS]
        player.go(side, place, jaw=chance.choice((0.0, 1.0, 1.0)), seconds=0)
        for _ in range(12):
            player.go(side, seconds=player.trainer.period)
            gaps.append(least_gaps(player.seen.objects))
    assert np.all(np.min(gaps, axis=0) > (THREAD_RADIUS, FOAM_RADIUS / 2))
    assert np.min(gaps, axis=0)[1] < FOAM_RADIUS + THREAD_RADIUS
    assert not player.seen.done
