import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.health import GOODBYE, Diagnostics, Level, NodeHealth
from lapsim_ros.core.types.standard import Bool, Reply
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.scheduler import Scheduler


@pytest.fixture
def scheduler():
    return Scheduler()


def test_timers_fire_in_time_order(scheduler):
    ports, calls = scheduler.ports("a"), []
    ports.every(0.3, lambda: calls.append(("slow", ports.steady())))
    ports.every(0.2, lambda: calls.append(("fast", ports.steady())))
    scheduler.run(0.65)
    assert calls == [("fast", 0.2), ("slow", 0.3), ("fast", 0.4), ("slow", 0.6), ("fast", 0.6)]
    assert scheduler.elapsed == 0.65


def test_only_a_latched_topic_reaches_a_late_subscriber(scheduler):
    ports, heard = scheduler.ports("a"), []
    ports.publisher(topics.DIRECTIVE).publish(Directive(attempt=3))
    ports.publisher(topics.CLUTCH).publish(Bool(True))
    ports.subscribe(topics.DIRECTIVE, heard.append)
    ports.subscribe(topics.CLUTCH, heard.append)
    scheduler.run(0)
    assert heard == [Directive(attempt=3)]


def test_a_service_answers_or_is_said_to_be_missing(scheduler):
    ports, replies = scheduler.ports("a"), []
    ports.serve(topics.PAUSE, lambda: Reply(True))
    ports.call(topics.PAUSE, replies.append)
    ports.call(topics.STOP, replies.append)
    scheduler.run(0)
    assert [reply.success for reply in replies] == [True, False]


def test_a_node_that_waits_hears_the_others_last_words(scheduler):
    waiting, leaving, heard = scheduler.ports("a"), scheduler.ports("b"), []
    waiting.subscribe(topics.CLUTCH, heard.append)
    waiting.delay_shutdown(lambda: bool(heard))
    waiting.on_shutdown(lambda: heard.append("closed"))
    leaving.on_shutdown(lambda: leaving.publisher(topics.CLUTCH).publish(Bool(True)))
    leaving.every(1.0, leaving.finish)
    scheduler.run(10)
    scheduler.shut_down()
    assert (scheduler.elapsed, heard) == (1.0, [Bool(True), "closed"])


def test_the_heartbeat_monitor_names_a_silent_node_but_not_one_that_said_goodbye(scheduler):
    ports, heard = scheduler.ports("a"), []
    monitor = HeartbeatMonitor(ports, announce=True)
    ports.subscribe(topics.DIAGNOSTICS, heard.append)
    reports = (
        NodeHealth(node="camera", level=Level.OK, message="running"),
        NodeHealth(node="viewer", level=Level.OK, message=GOODBYE),
    )
    ports.publisher(topics.DIAGNOSTICS).publish(Diagnostics(stamp=0.0, reports=reports))
    scheduler.run(1.0)
    assert monitor.problems() == []
    scheduler.run(2.0)
    assert [(r.node, r.level) for r in heard[-1].reports] == [("camera", Level.STALE)]
    assert monitor.silent("camera")
