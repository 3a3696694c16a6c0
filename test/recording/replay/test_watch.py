import math
from collections import defaultdict

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.replay import FASTEST, ReplayAction, ReplayControl
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.nodes.player import PlayerNode
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.runtime.scheduler import Scheduler


class Audience:
    """Hears all that a player sends, and works its controls."""

    def __init__(self, run, **settings):
        self.scheduler = Scheduler()
        self.heard = defaultdict(list)
        self.scheduler.tap(lambda topic, signal: self.heard[topic].append(signal))
        self._controls = self.scheduler.ports("viewer").publisher(topics.REPLAY_CONTROL)
        self.scheduler.add("player", PlayerNode, PlayerSettings(run=str(run), **settings))
        self.scheduler.run(1.0)

    @property
    def status(self):
        return self.heard[topics.REPLAY_STATUS][-1]

    @property
    def scene(self):
        return self.heard[topics.SCENE][-1]

    def ask(self, action, value=0.0, wait=0.0):
        self._controls.publish(ReplayControl(action, value))
        self.scheduler.run(wait)


@pytest.fixture
def audience(run):
    return Audience(run, exit_at_end=False)


def test_a_run_is_shown_to_its_end_and_nothing_steers(run):
    audience = Audience(run, speed=8.0)
    audience.scheduler.run(60)
    bag = Bag(run / "bag")
    assert audience.scheduler.finished
    assert audience.scheduler.elapsed == pytest.approx(0.5 + bag.duration / 8, abs=0.1)
    assert audience.scene == bag.last(topics.SCENE)
    assert audience.heard[topics.TASK_EVENTS] == [e for _, _, e in bag.signals(topics.TASK_EVENTS)]
    assert audience.heard[topics.TASK_RESULT] == [bag.last(topics.TASK_RESULT)]
    steering = {*topics.COMMAND.values(), *topics.SETPOINT.values(), topics.DIRECTIVE}
    assert not steering & audience.heard.keys()


def test_pause_holds_the_place(audience):
    audience.ask(ReplayAction.PAUSE)
    place, scene = audience.status.position, audience.scene
    audience.scheduler.run(2.0)
    assert (audience.status.position, audience.status.paused) == (place, True)
    assert audience.scene is scene
    audience.ask(ReplayAction.RESUME, wait=1.0)
    assert audience.status.position == pytest.approx(place + 1.0, abs=0.15)


@pytest.mark.parametrize("places", [(9.0,), (9.0, 2.0)])
def test_seeking_shows_that_moment_even_while_paused(run, audience, places):
    audience.ask(ReplayAction.PAUSE)
    for place in places:
        audience.ask(ReplayAction.SEEK, place)
    start = Bag(run / "bag").start_ns / 1e9
    assert audience.scene.stamp - start == pytest.approx(places[-1], abs=0.05)
    assert audience.heard[topics.TASK_STATUS][-1].stamp - start == pytest.approx(
        places[-1], abs=0.15
    )
    assert not audience.heard[topics.TASK_EVENTS]


def test_requests_out_of_range_are_clamped_or_ignored(audience):
    audience.ask(ReplayAction.SPEED, math.inf)
    audience.ask(ReplayAction.SPEED, math.nan)
    assert audience.status.speed == FASTEST
    audience.ask(ReplayAction.SEEK, -5.0)
    assert audience.status.position == 0.0
    audience.ask(ReplayAction.SEEK, math.inf)
    assert audience.status.position == audience.status.duration


def test_at_the_end_it_waits_and_play_or_loop_starts_again(audience):
    audience.ask(ReplayAction.SEEK, audience.status.duration - 0.5, wait=2.0)
    assert audience.status.paused
    assert not audience.scheduler.finished
    audience.ask(ReplayAction.RESUME, wait=1.0)
    assert audience.status.position == pytest.approx(1.0, abs=0.15)
    audience.ask(ReplayAction.LOOP, 1.0)
    audience.ask(ReplayAction.SEEK, audience.status.duration - 0.5, wait=1.5)
    assert audience.status.position == pytest.approx(1.0, abs=0.15)


def test_it_stops_when_it_hears_servos_that_it_did_not_start(audience):
    audience.scheduler.add("servo_bridge", lambda *_: None, ServoBridgeSettings())
    with pytest.raises(LapsimError, match="another --namespace"):
        audience.scheduler.run(0.1)
