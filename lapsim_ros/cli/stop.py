"""`lapsim stop`: latch the emergency stop of a running rig, and confirm it."""

import argparse
import os
import sys

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.system import require_one_ros
from lapsim_ros.runtime.environment import node_environment
from lapsim_ros.runtime.transport import transport_environment

NOT_CONFIRMED = 1  # the exit code
_CUT_THE_POWER = "CUT THE SERVOS' POWER"
_FIRST_WAIT = 3.0  # s, after which the person is told not to wait


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add where the rig is, and how long to try."""
    parser.add_argument(
        "--namespace",
        default="lapsim",
        metavar="NAME",
        help="The trainer's ROS namespace (default: %(default)s)",
    )
    parser.add_argument("--network", action="store_true", help="Also look on other hosts")
    parser.add_argument(
        "--timeout", default=15, metavar="S", help="Give up after this (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    """Return 0 only once the bridge reports FAULT. Any other end says to cut the power."""
    stopped = False
    try:
        _stop(arguments)
        stopped = True
    except LapsimError as error:
        sys.stderr.write(f"lapsim: {error}\n")
    finally:
        if not stopped:
            sys.stderr.write(f"lapsim: the stop is NOT confirmed; {_CUT_THE_POWER}\n")
    return 0 if stopped else NOT_CONFIRMED


def _stop(arguments: argparse.Namespace) -> None:
    seconds = coerce("--timeout", arguments.timeout, float, Rule(unit="s", low=0.1))
    require_one_ros("`lapsim stop`")
    os.environ.update(node_environment(os.environ, network=arguments.network))
    os.environ.update(transport_environment(os.environ))
    from lapsim_ros.runtime.ros.stop_client import StopClient

    with StopClient(arguments.namespace) as client:
        fault = client.request_stop(min(seconds, _FIRST_WAIT))
        if not fault and seconds > _FIRST_WAIT:
            sys.stderr.write(f"lapsim: no answer yet; {_CUT_THE_POWER} if they move\n")
            fault = client.request_stop(seconds - _FIRST_WAIT)
        if not fault:
            raise LapsimError(client.why_unanswered())
        print(f"The servos are stopped (FAULT: {fault}). F7 resets the fault.")
