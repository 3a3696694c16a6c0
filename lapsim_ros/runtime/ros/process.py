"""The life of a node process: settings, wiring, spinning, and a clean end."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from lapsim_ros.core.errors import BAD_INPUT_EXIT_CODE, LapsimError
from lapsim_ros.core.task_files import errors_as_one_line
from lapsim_ros.runtime.announce import Announcer
from lapsim_ros.runtime.claims import NodeClaims
from lapsim_ros.runtime.ros.deadline import exit_if_stuck
from lapsim_ros.runtime.ros.executor import Executor
from lapsim_ros.runtime.ros.parameters import declare_settings
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.transport import reads_pictures, transport_environment

T = TypeVar("T")

_SPIN_SECONDS = 0.1  # Python runs signal handlers only between waits
_LINGER_SECONDS = 3.0
_TEARDOWN_SECONDS = 5
_CRASH_EXIT_CODE = 1


def run_node(name: str, settings_type: type[T], wiring: Callable[[RosPorts, T], object]) -> int:
    """Run one node until a signal or `finish()`. Return 0, or 2 after one line on bad input."""
    signals: list[int] = []
    claims = NodeClaims()

    def on_signal(number: int, _frame: object) -> None:
        signals.append(number)
        claims.leave()

    # Our own handlers keep the context alive, so that a node can still publish as it shuts down.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, on_signal)
    exit_code, ros = _CRASH_EXIT_CODE, ExitStack()
    try:
        node = ros.enter_context(_ros_node(name))
        claims.enter(node.get_fully_qualified_name())
        _spin(RosPorts(node, name), settings_type, wiring, lambda: bool(signals))
        exit_code = 0
    except LapsimError as error:
        sys.stderr.write(f"{name}: {error}\n")
        exit_code = BAD_INPUT_EXIT_CODE
    finally:
        claims.leave()
        # A second signal must not turn a clean exit into a failed one while Python unloads.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        # Fast DDS 2.14 can hang when nodes leave together, as it did in 1 of 520 such exits.
        with exit_if_stuck(_TEARDOWN_SECONDS, exit_code):
            ros.close()
        claims.close()
    return exit_code


@contextmanager
def _ros_node(name: str) -> Iterator[Node]:
    os.environ.update(transport_environment(os.environ, pictures=reads_pictures(name, os.environ)))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name)
    try:
        yield node
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


@errors_as_one_line()
def _spin(
    ports: RosPorts,
    settings_type: type[T],
    wiring: Callable[[RosPorts, T], object],
    signalled: Callable[[], bool],
) -> None:
    def on_change(settings: T) -> None:
        for callback in ports.settings_callbacks:
            callback(settings)

    executor = Executor(ports.node)
    try:
        settings = declare_settings(ports.node, settings_type, on_change, ports.settings_checks)
        wiring(ports, settings)
        announcer = Announcer(ports, settings)
        gc.freeze()  # or a full collection of all that was imported would stall a frame
        while not (ports.finished or signalled()):
            executor.spin_once(_SPIN_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while time.monotonic() < deadline and not all(met() for met in ports.shutdown_conditions):
            executor.spin_once(_SPIN_SECONDS)
        announcer.say_goodbye()
    finally:
        with ExitStack() as stack:  # every callback runs, even if an earlier one fails
            stack.callback(ports.flush)
            for callback in reversed(ports.shutdown_callbacks):
                stack.callback(callback)
