"""`lapsim bench`: measure latency, CPU and memory on this machine."""

import argparse
import json
import statistics
import sys
from pathlib import Path

from lapsim_ros.cli.benchmark import table
from lapsim_ros.cli.flags import add_options
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.extras import require_extra
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.system import require_one_ros
from lapsim_ros.runtime.options import options

# Where the tests find public footage: beside the checkout.
_TEST_FOOTAGE = Path("../shared/data/hands/two_hands.mp4")
_NO_FOOTAGE = "there is no footage to measure on; name a video of two hands that pass calibration"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add what to measure, and for how long."""
    parser.add_argument(
        "video",
        nargs="?",
        type=Path,
        metavar="VIDEO",
        help=f"Two hands that pass calibration and go on (default: {_TEST_FOOTAGE})",
    )
    parser.add_argument("--seconds", default=30, metavar="S", help="Time LIVE (default: 30)")
    parser.add_argument("--runs", default=1, metavar="N", help="Give the median of N (default: 1)")
    parser.add_argument(
        "--only",
        choices=("graph", "page", "exercises", "parts", "learning"),
        help="`page` measures the graph too, to compare with; `exercises`, those with cloth or "
        "thread, takes minutes and runs only if asked for; the last two need no video",
    )
    parser.add_argument("--task", metavar="NAME", help="Measure only this one of the exercises")
    add_options(parser, "run", ("detector",))
    parser.add_argument("--window", action="store_true", help="Draw the window, not just the view")
    parser.add_argument("--json", action="store_true", help="Print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    """Measure and print. A missed target is a figure, not an error."""
    if arguments.task and arguments.only not in (None, "exercises"):
        raise LapsimError(f"--only {arguments.only} has no task to choose; leave one of them out")
    only = "exercises" if arguments.task else arguments.only
    if only != "learning":
        require_one_ros("`lapsim bench`, except with --only learning,")
    seconds = coerce("seconds", arguments.seconds, float, Rule(unit="s", low=1))
    runs = coerce("runs", arguments.runs, int, Rule(low=1))
    figures: dict[str, float] = {}
    option = options("run")["detector"]
    detector = option.parameter.check(arguments.detector or option.default("run"))
    if only == "exercises":
        figures |= _exercises(arguments, seconds, runs, detector)
    if only in (None, "graph", "page"):
        if not (video := _footage(arguments.video)):
            raise LapsimError(f"{_NO_FOOTAGE}, or use --only parts")
        chromium = _browser(only)
        figures |= _graph(video, seconds, runs, detector, chromium, window=arguments.window)
    if only in (None, "parts"):
        from lapsim_ros.cli.benchmark.parts import measure_parts

        print("measuring each part alone", file=sys.stderr)
        figures |= measure_parts()
    if only in (None, "learning"):
        figures |= _environments(asked_for=only is not None)
    rounded = {name: round(value, 3) for name, value in figures.items()}
    print(json.dumps(rounded, indent=2) if arguments.json else "\n".join(table.lines(figures)))
    return 0


def _graph(
    video: Path, seconds: float, runs: int, detector: str, chromium: str | None, *, window: bool
) -> dict[str, float]:
    from lapsim_ros.cli.benchmark.graph import measure_graph
    from lapsim_ros.cli.benchmark.page import measure_page

    measured = []
    for number in range(1, runs + 1):
        print(f"run {number} of {runs}: calibration, then {seconds:g} s LIVE", file=sys.stderr)
        one = measure_graph(video, seconds, detector, window=window)
        one["latency_ratio"] = one["frame_to_setpoint_ms"] / one["bare_mediapipe_ms"]
        one["latency_p95_ratio"] = one["frame_to_setpoint_p95_ms"] / one["bare_mediapipe_p95_ms"]
        if chromium:
            print(f"run {number} of {runs}: the same through the page", file=sys.stderr)
            one |= measure_page(chromium, video, seconds, detector)
            one["page_added_ms"] = one["page_frame_to_setpoint_ms"] - one["frame_to_setpoint_ms"]
        measured.append(one)
    return _medians(measured)


def _exercises(
    arguments: argparse.Namespace, seconds: float, runs: int, detector: str
) -> dict[str, float]:
    from lapsim_ros.cli.benchmark.exercises import (
        deformable_tasks,
        measure_exercise,
        measure_latencies,
    )

    tasks = deformable_tasks()
    if arguments.task and arguments.task not in tasks:
        fix = suggest(arguments.task, tasks)
        raise LapsimError(f"'{arguments.task}' is no exercise with cloth or thread; {fix}")
    tasks = [arguments.task] if arguments.task else tasks
    figures: dict[str, float] = {}
    if video := _footage(arguments.video):
        measured = [
            measure_latencies(video, seconds, detector, tasks, window=arguments.window)
            for _ in range(runs)
        ]
        figures |= _medians(measured)
    else:
        print(f"leaving out the latency: {_NO_FOOTAGE}", file=sys.stderr)
    for task in tasks:
        print(f"{task}: a demo", file=sys.stderr)
        figures |= _medians([measure_exercise(task) for _ in range(runs)])
    return figures


def _medians(measured: list[dict[str, float]]) -> dict[str, float]:
    shared = [name for name in measured[0] if all(name in one for one in measured)]
    return {name: statistics.median(one[name] for one in measured) for name in shared}


def _environments(*, asked_for: bool) -> dict[str, float]:
    try:
        require_extra("learn", "measuring the environments", "gymnasium")
    except LapsimError as error:
        if asked_for:
            raise
        print(f"leaving out the environments: {error}", file=sys.stderr)
        return {}
    from lapsim_ros.cli.benchmark.environments import measure_environments

    print("measuring the environments", file=sys.stderr)
    return measure_environments()


def _browser(only: str | None) -> str | None:
    from lapsim_ros.cli.benchmark.chromium import find_chromium

    chromium = None if only == "graph" else find_chromium()
    missing = "the page is measured in Chromium; run `sudo apt install chromium`"
    if only == "page" and not chromium:
        raise LapsimError(missing)
    if only is None and not chromium:
        print(f"leaving out the page: {missing}", file=sys.stderr)
    return chromium


def _footage(given: Path | None) -> Path | None:
    if given is not None:
        if not given.is_file():
            raise LapsimError(f"there is no video {given}; check the path")
        return given
    for folder in (Path(), Path(__file__).resolve().parents[2]):
        if (folder / _TEST_FOOTAGE).is_file():
            return folder / _TEST_FOOTAGE
    return None
