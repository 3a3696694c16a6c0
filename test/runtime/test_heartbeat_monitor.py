from lapsim_ros.core import topics
from lapsim_ros.core.types.health import GOODBYE, HEARTBEAT_PERIOD, Diagnostics, Level, NodeHealth
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.scheduler import Scheduler


class Graph:
    def __init__(self):
        self.scheduler = Scheduler()
        self.monitor = HeartbeatMonitor(self.scheduler.ports("viewer"))
        others = self.scheduler.ports("others")
        self.publisher = others.publisher(topics.DIAGNOSTICS)
        self.heard = []
        others.subscribe(topics.DIAGNOSTICS, lambda message: self.heard.extend(message.reports))

    def beat(self, *nodes, times=1, message="running"):
        reports = tuple(NodeHealth(node=node, level=Level.OK, message=message) for node in nodes)
        for _ in range(times):
            self.publisher.publish(Diagnostics(stamp=0.0, reports=reports))
            self.scheduler.run(HEARTBEAT_PERIOD)

    def announced(self):
        return {report.node for report in self.heard if report.level is Level.STALE}


def test_a_silent_node_is_named_but_not_one_that_said_goodbye():
    graph = Graph()
    graph.beat("viewer", "camera", "referee")
    graph.beat("recorder", message=GOODBYE)
    graph.beat("viewer", "referee", times=6)
    assert [report.node for report in graph.monitor.problems()] == ["camera"]
    assert graph.announced() == set()


def test_any_node_announces_a_silent_referee():
    graph = Graph()
    graph.beat("viewer", "referee")
    graph.beat("viewer", times=6)
    assert graph.announced() == {"referee"}


def test_nobody_is_blamed_while_our_own_heartbeat_is_held_up_too():
    graph = Graph()
    graph.beat("viewer", "camera")
    graph.beat(times=10)
    assert graph.monitor.problems() == []
