import random

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.core import topics
from lapsim_ros.core.types.task import EventKind, Outcome
from lapsim_ros.exercises.deformable.reading import instrument, points_of
from lapsim_ros.exercises.deformable.thread import LINK_LENGTH, RADIUS, THREAD
from lapsim_ros.exercises.suture_extra.exercise import SutureExtra
from lapsim_ros.exercises.suture_intra.exercise import SutureIntra
from lapsim_ros.exercises.suture_intra.tying import draw_through, throw
from lapsim_ros.exercises.suturing.knot import Throw, read_tie
from lapsim_ros.exercises.suturing.sewing_skills import sew
from lapsim_ros.operator.two_handed import TwoHandedDemonstrator
from lapsim_ros.recording.bags.reader import Bag
from support.suturing import Sewer, nearest_strands

LEFT, RIGHT = api.Side
MM = 0.001


class OneWay(SutureExtra):
    """Its demonstrator twists to the same side for every throw."""

    def twist_for(self, done):
        return super().twist_for(0)


class Hasty(SutureExtra):
    """Its demonstrator cuts after two throws."""

    def tie(self, hands, done):
        if done < 2:
            return super().tie(hands, done)
        return self.cut(hands)


def test_three_throws_of_one_hand_are_a_granny_knot():
    player = Sewer(OneWay).demonstrate()
    assert player.seen.result.outcome is Outcome.COMPLETE
    assert read_tie(player.seen.objects).knot == (3, 3)
    assert player.metrics["secure"] == 0
    assert player.penalties == ["It is a granny knot: two throws in a row have the same hand"]


def test_at_practice_the_same_throws_are_square_and_the_bag_has_the_exchanges(tmp_path):
    player = Sewer(OneWay, level="practice", out=tmp_path).demonstrate()
    assert (player.metrics["secure"], player.penalties) == (1, [])
    assert player.metrics["gap"] < 1 * MM
    assert EventKind.MISSED_GRASP not in player.kinds()
    (path,) = tmp_path.rglob("bag")
    bag = Bag(path)
    models = {model.first_step: model.tools for *_, model in bag.signals(topics.SCENE_MODEL)}
    assert [[tool.name for tool in tools] for tools in models.values()] == [
        ["needle_driver", "needle_driver"],
        ["needle_driver", "knot_pusher"],
        ["scissors", "knot_pusher"],
    ]
    exchange = list(models)[1]
    rights = {
        objects.step: instrument(api.Snapshot(player.seen.scene, objects), RIGHT)
        for *_, objects in bag.signals(topics.OBJECTS)
    }
    assert (rights[exchange - 1], rights[exchange]) == ("needle_driver", "knot_pusher")


def test_a_missing_throw_fails_the_attempt_which_counts_as_a_trial():
    player = Sewer(Hasty).demonstrate()
    result = player.seen.result
    assert (result.outcome, result.counts_as_trial) == (Outcome.STOPPED, True)
    assert result.reason == "failed: the knot has 2 of its 3 throws"
    assert player.metrics["secure"] == 0


@pytest.mark.parametrize("turns", [1, 2])
def test_the_first_throw_has_as_many_turns_as_the_thread_went_round(turns):
    class Wrapping(SutureIntra):
        def tie(self, hands, done):
            yield from draw_through(hands, self.drain.top)
            yield from throw(hands, RIGHT, turns, self.drain.top)

    player = Sewer(Wrapping)
    player.demonstrate(until=lambda: player.done == 2, seconds=40)
    assert player.exercise.knot.throws == [Throw(turns, -1)]
    assert any("over and round the left jaws, twice" in prompt for prompt in player.prompts)


def test_a_stitch_that_goes_in_by_the_slit_fails():
    class Aside(SutureIntra):
        def make_demonstrator(self):
            dots = self.drain.dots - np.array([4.5 * MM, 0, 0])
            return TwoHandedDemonstrator(lambda hands: sew(hands, dots, self.sewing.handling))

    player = Sewer(Aside, level="practice").demonstrate(seconds=20)
    assert player.seen.result.reason == "failed: the stitch missed one side of the slit"


def test_scissors_that_are_taken_too_early_are_asked_back():
    player = Sewer(SutureIntra)
    player.go(RIGHT, player.exercise.stand_place(RIGHT), up=2 * MM, jaw=0.3, seconds=2.0)
    assert player.seen.status.prompt.startswith("Rest the scissors on the orange stand")
    assert player.demonstrate(until=lambda: player.done, seconds=30).done == 1


def test_pulling_one_end_warns_and_then_pulls_the_drain_off():
    player = Sewer(SutureIntra)
    player.demonstrate(until=lambda: player.done == 2)
    player.go(LEFT, jaw=1.0)
    while "Ease off" not in player.seen.status.prompt:
        assert player.body("needle").holders
        player.shift(RIGHT, (1, 1, 0), seconds=0.1)
    assert not player.seen.done
    player.go(RIGHT, seconds=2.0)
    assert player.seen.result.reason == "failed: the drain was pulled off"


@pytest.mark.parametrize("task", [SutureIntra, SutureExtra])
def test_flailing_at_a_knot_neither_explodes_nor_passes_thread_through_thread(task):
    player, chance = Sewer(task), random.Random(3)
    player.demonstrate(until=lambda: player.done == 2)
    box, middle = player.trainer.description, player.exercise.drain.top + np.array([0, 0, 12 * MM])
    for step in range(450):
        if step % 10 == 0:
            places = {
                side: middle + [chance.uniform(-15, 15) * MM for _ in "xyz"] for side in api.Side
            }
            commands = {
                side: api.command_for(box, side, place, jaw=chance.choice((0, 1)))
                for side, place in places.items()
            }
        seen = player.trainer.step(commands)
        thread = points_of(seen.objects, THREAD)
        assert nearest_strands(thread) > RADIUS
        assert np.linalg.norm(np.diff(thread, axis=0), axis=1).max() < 2 * LINK_LENGTH
    assert seen.result is None or seen.result.outcome is Outcome.STOPPED
