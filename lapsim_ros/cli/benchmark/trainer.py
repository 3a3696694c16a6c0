"""Run the `lapsim` command in the background, to be measured."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lapsim_ros.core.errors import LapsimError

LAPSIM = (sys.executable, "-P", "-m", "lapsim_ros.cli.main")


class Running(NamedTuple):
    """A process. `check_alive` raises `LapsimError` once it has ended."""

    pid: int
    check_alive: Callable[[], None]
    output: Callable[[], str]


@contextmanager
def trainer(words: Sequence[str], if_ended: str) -> Iterator[Running]:
    """Run the command, with a run folder that is then thrown away."""
    with tempfile.TemporaryDirectory() as out, tempfile.NamedTemporaryFile() as log:
        output = Path(log.name).read_text
        # An open run would first search the network, which is no part of what is measured.
        private = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        command = [*LAPSIM, *words, f"--out={out}"]
        process = subprocess.Popen(command, env=private, stdout=log, stderr=log)

        def check_alive() -> None:
            if process.poll() == 0:
                raise LapsimError(if_ended)
            if process.poll():
                raise LapsimError(output().strip().rpartition("\n")[2])

        try:
            yield Running(process.pid, check_alive, output)
        finally:
            process.terminate()
            process.wait()
