"""Long jobs in processes of their own, which report their progress and can be stopped at once."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from ctypes import c_double
from multiprocessing.connection import Connection
from typing import TypeVar

from tqdm import tqdm

from lapsim_ros.core.system import usable_cores

T = TypeVar("T")

_MOST_WORKERS = 8  # Each has a renderer and an encoder of its own.
_BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
_BAR_PERIOD = 0.5  # s

_progress: c_double  # in a worker: how many jobs all workers have done together


@contextmanager
def in_workers(
    jobs: Sequence[Callable[[Callable[[float], None]], T]],
) -> Iterator[Iterator[Future[T]]]:
    """Give the jobs' futures in order, each once it is done. Leaving the block stops the rest.

    A job is passed a function to call with each further share of it, 0..1, that it has done.
    """
    context = multiprocessing.get_context("spawn")  # OpenGL does not survive a fork.
    progress = context.RawValue(c_double)  # A rare lost update only slows the bar.
    alive, keep_alive = context.Pipe(duplex=False)
    workers = min(len(jobs), usable_cores(), _MOST_WORKERS)

    def when_done(future: Future[T]) -> Future[T]:
        while wait([future], _BAR_PERIOD).not_done:
            bar.update(min(progress.value, len(jobs)) - bar.n)
        return future

    with (
        ProcessPoolExecutor(workers, context, _start_worker, (progress, alive)) as pool,
        alive,
        keep_alive,
        tqdm(total=len(jobs), bar_format=_BAR, smoothing=0, leave=False) as bar,
    ):
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # which starting workers inherit
        try:
            futures = [pool.submit(_work, job) for job in jobs]
        finally:
            signal.signal(signal.SIGINT, handler)
        yield map(when_done, futures)


def _start_worker(progress: c_double, alive: Connection) -> None:
    global _progress  # noqa: PLW0603 - a pool has no other way to pass shared memory
    _progress = progress
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows it is not inherited.
    threading.Thread(target=_exit_when_closed, args=(alive,), daemon=True).start()


def _exit_when_closed(alive: Connection) -> None:
    """End this worker when the parent leaves the block, or dies."""
    multiprocessing.connection.wait([alive])
    os._exit(0)


def _work(job: Callable[[Callable[[float], None]], T]) -> T:
    return job(_advance)


def _advance(share: float) -> None:
    _progress.value += share
