"""Work through many runs in parallel. One bad run does not stop the rest."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Generic, TypeVar

from tqdm import tqdm

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.system import usable_cores

T = TypeVar("T")

_AHEAD = 4  # finished jobs that may wait for each worker; it bounds the memory


class Batch(Generic[T]):
    """Iterate for each run's result, in order. Those that failed gather in `failures`."""

    def __init__(self, job: Callable[[Path], T], runs: Sequence[Path]) -> None:
        self.failures: dict[Path, str] = {}
        self._job = job
        self._runs = runs

    def __iter__(self) -> Generator[T, None, None]:
        try:
            yield from self._work()
        except BrokenExecutor as error:
            raise LapsimError(
                "a process died while analysing the runs; free some memory, and try again"
            ) from error
        if len(self.failures) == len(self._runs):
            raise LapsimError(self.failures[self._runs[0]])

    def _work(self) -> Iterator[T]:
        workers = min(len(self._runs), usable_cores())
        hidden = len(self._runs) == 1 or None  # None hides it from all but a terminal
        with (
            ProcessPoolExecutor(workers, initializer=_start_worker) as pool,
            tqdm(total=len(self._runs), unit="run", disable=hidden) as progress,
        ):
            waiting: deque[tuple[Path, Future[T]]] = deque()
            for number, run in enumerate(self._runs, start=1):
                waiting.append((run, pool.submit(self._job, run)))
                while len(waiting) > (0 if number == len(self._runs) else _AHEAD * workers):
                    yield from self._collect(*waiting.popleft())
                    progress.update()

    def _collect(self, run: Path, future: Future[T]) -> Iterator[T]:
        if (error := future.exception()) is None:
            yield future.result()
            return
        if isinstance(error, BrokenExecutor):
            raise error
        unforeseen = f"{run} cannot be analysed: {type(error).__name__}: {error}; leave it out"
        self.failures[run] = str(error) if isinstance(error, LapsimError) else unforeseen
        if len(self._runs) > 1:
            tqdm.write(f"skipped: {self.failures[run]}", file=sys.stderr)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
