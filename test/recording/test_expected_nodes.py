"""The first attempt waits until the recorder, too, has heard every node."""

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.health import Level
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime import table
from lapsim_ros.runtime.replay_plan import plan_replay
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.settings import SimulatorSettings
from support.runs import demo_run, result_in


class Graph:
    """A graph whose recorder starts last, and has yet to discover one node."""

    def __init__(self, nodes, undiscovered):
        self.scheduler = scheduler = Scheduler()
        self.undiscovered, self.missed, self.statuses, self.health = undiscovered, [], [], {}
        self.recorder = None
        scheduler.tap(self._tap)
        for name in sorted(nodes, key=lambda name: (name != "referee", name == "recorder")):
            stand_in = name in ("policy", "pedal")
            node = scheduler.add(
                name, (lambda *_: 0) if stand_in else table.wiring(name), nodes[name]
            )
        self.recorder = node

    def _tap(self, topic, signal):
        if topic is topics.TASK_STATUS:
            self.statuses.append(signal)
        if topic is topics.DIAGNOSTICS:
            self.health |= {report.node: report for report in signal.reports}
        if topic is topics.SETTINGS and signal.node == self.undiscovered:
            self.missed.append(signal)
        else:
            self.recorder.tap(topic, signal)


def live(out):
    return {
        "policy": RecorderSettings(),
        "pedal": RecorderSettings(),
        "simulator": SimulatorSettings(wait_for_referee=True, rate=20),
        "referee": RefereeSettings(wait_for=("policy", "pedal", "simulator", "recorder")),
        "recorder": RecorderSettings(out=str(out), wait_for_referee=True),
    }


@pytest.mark.parametrize("node", ["policy", "simulator", "referee"])
def test_the_attempt_begins_as_soon_as_the_recorder_has_heard_the_last_node(tmp_path, node):
    graph = Graph(live(tmp_path), undiscovered=node)
    graph.scheduler.run(1.1)
    assert not graph.statuses
    assert graph.health["referee"].message == f"waiting for recorder (which waits for {node})"
    assert graph.health["referee"].level is Level.OK
    graph.recorder.tap(topics.SETTINGS, *graph.missed)
    graph.scheduler.run(0.1)
    assert graph.statuses
    graph.scheduler.shut_down()
    assert result_in(tmp_path)["settings"].keys() >= {"policy", "simulator", "referee"}


def test_a_node_that_takes_long_is_named_in_a_warning_and_still_waited_for(tmp_path):
    graph = Graph(live(tmp_path / "run"), undiscovered="policy")
    graph.scheduler.run(35)
    assert not graph.statuses
    assert not (tmp_path / "run").exists()
    assert graph.health["referee"].level is Level.WARN
    assert "policy" in graph.health["referee"].message
    graph.recorder.tap(topics.SETTINGS, *graph.missed)
    graph.scheduler.run(1)
    graph.scheduler.shut_down()
    assert result_in(tmp_path / "run")["simulated_operator"]


def test_a_labs_own_node_need_announce_no_settings(tmp_path):
    graph = Graph(live(tmp_path), undiscovered="pedal")
    graph.scheduler.run(1.1)
    assert graph.statuses
    graph.scheduler.shut_down()


def test_a_replay_waits_until_the_recorder_has_heard_the_player(tmp_path, tmp_path_factory):
    given = {"run": str(demo_run(tmp_path_factory)), "out": str(tmp_path), "without": "viewer"}
    graph = Graph(plan_replay(given).nodes, undiscovered="player")
    graph.scheduler.run(2)
    assert not graph.statuses
    assert graph.health["player"].message.startswith("waiting for referee")
    graph.recorder.tap(topics.SETTINGS, *graph.missed)
    graph.scheduler.run(2)
    assert graph.health["player"].message == "playing"
    graph.scheduler.shut_down()
    assert result_in(tmp_path)["replayed"]
