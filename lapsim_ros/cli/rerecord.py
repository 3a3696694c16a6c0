"""Save messages as a run of their own."""

from collections.abc import Iterable
from dataclasses import replace

from lapsim_ros.nodes.recorder import RecorderNode
from lapsim_ros.recording.bags.format import NANOSECONDS, Message
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.runtime.scheduler import Scheduler

_SHORTEST_WAIT = 0.05  # s; the recorder's timer needs no finer clock
_LONGEST_WAIT = 10.0  # s; a longer gap between messages changes nothing more


def rerecord(messages: Iterable[Message], settings: RecorderSettings, namespace: str) -> None:
    """Record messages as if they were arriving, and return once every folder is finished."""
    scheduler = Scheduler()
    settings = replace(settings, wait_for_referee=False)  # there are no nodes to wait for
    recorder = RecorderNode(scheduler.ports("recorder"), settings, namespace)
    clock = 0
    try:
        for message in messages:
            clock = clock or message.time
            if (wait := (message.time - clock) / NANOSECONDS) >= _SHORTEST_WAIT:
                scheduler.run(min(wait, _LONGEST_WAIT))
                clock = message.time
            recorder.record(message)
    finally:
        scheduler.shut_down()
