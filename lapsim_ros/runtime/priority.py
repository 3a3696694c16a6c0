"""Let the path from camera to setpoint go first on a busy machine."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

_FEW_CORES = 2  # with more, the kernel finds the tracker a free one by itself


def lower_priority(niceness: int, *, idle: bool = False, spared: int | None = None) -> None:
    """Never cut in on another node; if `idle`, run only when nothing else wants the core.

    `spared` is the id of a thread that is itself on that path.
    """

    def lower(thread: int) -> None:
        if thread == spared:
            return
        os.sched_setscheduler(thread, os.SCHED_IDLE if idle else os.SCHED_BATCH, os.sched_param(0))
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + niceness)

    _for_each_thread(lower)
    keep_off_the_trackers_core()


def keep_to_the_trackers_core() -> None:
    """On two cores, stay on the second."""
    _confine(max)


def keep_off_the_trackers_core() -> None:
    """On two cores, stay on the first: a tracker that is interrupted drops frames."""
    _confine(min)


def _confine(choose: Callable[[set[int]], int]) -> None:
    cores = os.sched_getaffinity(0)
    if len(cores) == _FEW_CORES:
        _for_each_thread(lambda thread: os.sched_setaffinity(thread, {choose(cores)}))


def _for_each_thread(action: Callable[[int], None]) -> None:
    """Act on every thread, the middleware's too. Later threads inherit the result."""
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # the thread has ended, or a sandbox forbids it
            action(int(task.name))
