"""`lapsim doctor`: check this machine, and give the fix for each problem."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator

from lapsim_ros.cli.checks.devices import check_cameras, check_serial_ports
from lapsim_ros.cli.checks.finding import Finding, Verdict
from lapsim_ros.cli.checks.software import check_software
from lapsim_ros.core.system import built_with_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--camera`."""
    parser.add_argument(
        "--camera",
        metavar="INDEX|NAME|DEVICE|FILE",
        help="The camera to check (default: the first webcam)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print a line for each finding as it comes. Return 1 if a check failed."""
    verdicts: Counter[Verdict] = Counter()
    for finding in _findings(arguments.camera):
        verdicts[finding.verdict] += 1
        print(f"{finding.verdict:<8} {finding.subject:<14} {finding.detail}", flush=True)
    print("\n" + ", ".join(f"{verdicts[v]} {v}" for v in Verdict if verdicts[v]))
    return 1 if verdicts[Verdict.FAILED] else 0


def _findings(camera: str | None) -> Iterator[Finding]:
    yield from check_software()
    if built_with_ros() or camera is not None:  # Without ROS, `track` reads only files.
        yield from check_cameras(camera)
    if sys.platform == "linux":
        yield from check_serial_ports()
