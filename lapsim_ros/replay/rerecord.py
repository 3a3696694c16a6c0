"""Save messages as a run of their own, in a second process.

Compressing the bag and loading the analysis then take no time from the simulation.
"""

import importlib
import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor

from lapsim_ros.graph.parts.recorder import RecorderNode
from lapsim_ros.graph.scheduler import Scheduler
from lapsim_ros.settings.recorder import RecorderSettings
from lapsim_ros.wire.bag_format import NANOSECONDS, Message

_BATCH_BYTES = 500_000
_MOST_BATCHES_WAITING = 64
_LONGEST_WAIT = 10.0  # s; a longer gap between messages changes nothing more
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def rerecord(messages: Iterable[Message], settings: RecorderSettings, namespace: str) -> None:
    """Record messages as if they were arriving, and return once every folder is finished."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as worker:
        # The worker inherits this mask, so that only this process decides when to finish.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        waiting: deque[Future[None]] = deque([worker.submit(_Worker.start, settings, namespace)])
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            for batch in _batches(messages):
                waiting.append(worker.submit(_Worker.record, batch))
                if len(waiting) > _MOST_BATCHES_WAITING:
                    waiting.popleft().result()
        finally:
            waiting.append(worker.submit(_Worker.finish))
        for job in waiting:
            job.result()


def _batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        batch.append(message)
        size += len(message.data)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _end_with_parent() -> None:
    """A pool's worker would wait for ever on a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Worker:
    """The state of the second process."""

    scheduler: Scheduler
    recorder: RecorderNode
    time = 0  # of the last message, in nanoseconds

    @classmethod
    def start(cls, settings: RecorderSettings, namespace: str) -> None:
        threading.Thread(target=_end_with_parent, daemon=True).start()
        logging.basicConfig(level=logging.INFO, format="%(message)s")
        cls.scheduler = Scheduler()
        cls.recorder = RecorderNode(cls.scheduler.ports("recorder"), settings, namespace)
        importlib.import_module("lapsim_ros.analysis.report")  # now, while there is time

    @classmethod
    def record(cls, batch: list[Message]) -> None:
        for message in batch:
            cls.time = cls.time or message.time
            cls.scheduler.run(min((message.time - cls.time) / NANOSECONDS, _LONGEST_WAIT))
            cls.time = message.time
            cls.recorder.record(message)

    @classmethod
    def finish(cls) -> None:
        cls.scheduler.shut_down()
