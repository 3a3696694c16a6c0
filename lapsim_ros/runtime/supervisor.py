"""Start a plan's nodes as processes and look after them, as `ros2 launch` does.

A node that exits 0 ends the run. One that exits 2 has named bad input, which ends the run too.
Any other death is a fault, and the node is started again.
"""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import yaml

from lapsim_ros.core.errors import BAD_INPUT_EXIT_CODE
from lapsim_ros.runtime.environment import node_environment
from lapsim_ros.runtime.plan import Plan
from lapsim_ros.runtime.restarts import SHUTDOWN_SECONDS, RestartBudget

_POLL_SECONDS = 0.1
_STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if hasattr(signal, "SIGHUP"):  # Windows lacks it, and `--fast` runs there.
    _STOP_SIGNALS.append(signal.SIGHUP)
_PR_SET_PDEATHSIG = 1


class Supervisor:
    """The node processes of one plan. Leaving the `with` block ends them all."""

    def __init__(self, plan: Plan) -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._plan = plan
        self._folder = tempfile.TemporaryDirectory(prefix="lapsim-")
        self._restarts = RestartBudget()
        self._libc = ctypes.CDLL(None)
        self._environment = {**os.environ, **node_environment(os.environ, network=plan.network)}
        self._environment.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}")

    def __enter__(self) -> "Supervisor":
        for node in self._plan.nodes:
            self._start(node)
        return self

    def __exit__(self, *_exception: object) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGTERM)
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        for node, process in self.processes.items():
            try:
                process.wait(max(0.0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                _say(f"{node} did not stop, so it was killed")
                process.kill()
                process.wait()
        self._folder.cleanup()

    def poll(self) -> int | None:
        """Restart nodes that have died. Return the run's exit code once it is over."""
        for node, process in list(self.processes.items()):
            code = process.poll()
            if code in (0, BAD_INPUT_EXIT_CODE):
                return code
            if code is not None:
                self._restart(node, code)
        return None

    def _restart(self, node: str, code: int) -> None:
        self._restarts.spend(node)
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        _say(f"{node} died ({cause}); restarting it")
        self._start(node)

    def _start(self, node: str) -> None:
        parameters = Path(self._folder.name) / f"{node}.yaml"
        parameters.write_text(parameter_file(self._plan.parameters(node)), encoding="utf-8")
        command = [sys.executable, "-P", "-m", f"lapsim_ros.nodes.{node}", "--ros-args"]
        command += ["-r", f"__ns:=/{self._plan.namespace}", "--params-file", str(parameters)]
        for old, new in self._plan.remappings(node):
            command += ["-r", f"{old}:={new}"]
        # The nodes share our process group, so that Ctrl-Z and `fg` reach them too.
        self.processes[node] = subprocess.Popen(
            command,
            env=self._environment | self._plan.environment(node),
            stdin=subprocess.DEVNULL,
            preexec_fn=partial(_prepare_node, self._libc),  # noqa: PLW1509 - only system calls
        )


def run_processes(plan: Plan) -> int:
    """Run a plan until it ends or a signal comes, and return the exit code."""
    with stop_signals() as stopping, Supervisor(plan) as supervisor:
        while not stopping():
            if (code := supervisor.poll()) is not None:
                return code
            time.sleep(_POLL_SECONDS)
    return 0


@contextmanager
def stop_signals() -> Iterator[Callable[[], bool]]:
    """Hold back Ctrl-C and its kin, and give a way to ask whether one has come."""
    received: list[int] = []
    before = [
        (number, signal.signal(number, lambda got, _frame: received.append(got)))
        for number in _STOP_SIGNALS
    ]
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in before:
            signal.signal(number, handler)


class _QuotingDumper(yaml.SafeDumper):
    """Quotes all text, or ROS would read a participant called `y` or `1e3` as another type."""


_QuotingDumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"')
)


def parameter_file(values: dict[str, object]) -> str:
    """Return the text of a ROS parameter file."""
    content = {"/**": {"ros__parameters": values}}
    return yaml.dump(content, Dumper=_QuotingDumper, allow_unicode=True)


def _prepare_node(libc: ctypes.CDLL) -> None:
    """Let a node end with us, and not by a key before it is ready to end in good order."""
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_IGN)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _say(message: str) -> None:
    sys.stderr.write(f"lapsim: {message}\n")
