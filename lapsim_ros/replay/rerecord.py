"""Save a run that is being scored again as a run of its own."""

import json
from collections.abc import Callable

from lapsim_ros.graph import topics
from lapsim_ros.graph.announce import versions
from lapsim_ros.graph.parts.recorder import FLUSH_PERIOD, RecorderNode
from lapsim_ros.graph.plan import Plan
from lapsim_ros.graph.scheduler import Scheduler
from lapsim_ros.replay.rescore import Rescorer
from lapsim_ros.settings.declare import flatten
from lapsim_ros.signals.health import NodeSettings
from lapsim_ros.telemetry.recording_ledger import PLAYER
from lapsim_ros.wire.bag_format import NANOSECONDS, Message
from lapsim_ros.wire.bag_reader import Bag


def rerecord(plan: Plan, bag: Bag, rescorer: Rescorer, stopping: Callable[[], bool]) -> None:
    """Take all of a rescorer's messages, and give them to the plan's recorder if it has one."""
    scheduler = Scheduler()
    record: Callable[[Message], None] = lambda _: None  # noqa: E731 - replaced just below
    if "recorder" in plan.nodes:
        record = RecorderNode(
            scheduler.ports("recorder"), plan.nodes["recorder"], bag.namespace
        ).record
    announced = NodeSettings(
        stamp=bag.start_ns / NANOSECONDS,
        node=PLAYER,
        values=json.dumps(flatten(plan.nodes[PLAYER])),
        versions=json.dumps(versions()),
    )
    try:
        record(rescorer.message(topics.SETTINGS, announced, bag.start_ns))
        for message in rescorer.messages():
            if stopping():
                return
            behind = (message.time - bag.start_ns) / NANOSECONDS - scheduler.elapsed
            if behind >= FLUSH_PERIOD:
                scheduler.run(FLUSH_PERIOD)
            record(message)
    finally:
        scheduler.shut_down()
