"""Run the `lapsim` command in the background, to be measured."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from lapsim_ros.core.errors import LapsimError

LAPSIM = (sys.executable, "-P", "-m", "lapsim_ros.cli.main")


@contextmanager
def trainer(words: Sequence[str], if_ended: str) -> Iterator[tuple[int, Callable[[], None]]]:
    """Give the process id, and a check that raises `LapsimError` once the process has ended."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        # An open run would first search the network, which is no part of what is measured.
        private = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        command = [*LAPSIM, *words, f"--out={out}"]
        process = subprocess.Popen(command, env=private, stdout=log, stderr=log)

        def check_alive() -> None:
            if process.poll() == 0:
                raise LapsimError(if_ended)
            if process.poll():
                log.seek(0)
                raise LapsimError(log.read().strip().rpartition("\n")[2])

        try:
            yield process.pid, check_alive
        finally:
            process.terminate()
            process.wait()
