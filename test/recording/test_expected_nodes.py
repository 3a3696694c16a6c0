"""The first attempt waits until the recorder, too, has heard every node."""

import pytest

from lapsim_ros.core import topics
from lapsim_ros.nodes.recorder import RecorderNode
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.settings import SimulatorSettings
from support.runs import result_in


class Graph:
    """A graph in which the recorder has yet to discover one node."""

    def __init__(self, out, undiscovered):
        self.scheduler = scheduler = Scheduler()
        self.undiscovered, self.missed, self.statuses = undiscovered, [], []
        settings = RecorderSettings(out=str(out), wait_for_referee=True)
        self.recorder = scheduler.add("recorder", RecorderNode, settings)
        scheduler.tap(self._tap)
        for node in ("policy", "pedal"):
            scheduler.add(node, lambda *_: None, RecorderSettings())
        scheduler.add("simulator", SimulatorNode, SimulatorSettings(wait_for_referee=True))
        awaited = ("policy", "pedal", "simulator", "recorder")
        scheduler.add("referee", RefereeNode, RefereeSettings(wait_for=awaited))
        scheduler.ports("probe").subscribe(topics.TASK_STATUS, self.statuses.append)

    def _tap(self, topic, signal):
        if topic is topics.SETTINGS and signal.node == self.undiscovered:
            self.missed.append(signal)
        else:
            self.recorder.tap(topic, signal)


@pytest.mark.parametrize("node", ["policy", "simulator", "referee"])
def test_the_attempt_begins_as_soon_as_the_recorder_has_heard_the_last_node(tmp_path, node):
    graph = Graph(tmp_path, undiscovered=node)
    graph.scheduler.run(1.1)
    assert not graph.statuses
    graph.recorder.tap(topics.SETTINGS, *graph.missed)
    graph.scheduler.run(0.05)
    assert graph.statuses
    graph.scheduler.shut_down()
    assert result_in(tmp_path)["settings"].keys() >= {"policy", "simulator", "referee"}


def test_a_labs_own_node_need_announce_no_settings(tmp_path):
    graph = Graph(tmp_path, undiscovered="pedal")
    graph.scheduler.run(1.1)
    assert graph.statuses
    graph.scheduler.shut_down()
