"""`lapsim replay`: watch a recorded run, make a video of it, score it again, or try settings."""

import argparse
import logging
from collections import deque
from collections.abc import Callable
from itertools import takewhile

from lapsim_ros.cli import video
from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.run_folder import Run, open_run
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.live import run_live, warn
from lapsim_ros.runtime.options import options
from lapsim_ros.runtime.plan import Plan
from lapsim_ros.runtime.replay_plan import plan_replay, repeats_exactly
from lapsim_ros.runtime.supervisor import stop_signals
from lapsim_ros.sim.settings import SimulatorSettings

MISMATCH_EXIT_CODE = 1
_LABELS = ("participant", "condition")
_SPARE_SECONDS = 60.0  # of virtual time, beyond the length of the bag
_logger = logging.getLogger("lapsim")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the run, the options of the graph, `--fast`, and those of a video."""
    parser.add_argument("run", nargs="?", metavar="RUN", help="A run folder, or any ROS 2 bag")
    add_options(parser, "replay", names=options("replay").keys() - {"run"})
    parser.add_argument(
        "--fast",
        action="store_true",
        help="Compute in one process, at full speed and with no window. From commands, with the "
        "recorded settings, this repeats the run exactly, and exits 1 if the result differs",
    )
    video.add_video_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Play the bag until it ends, or until the window closes."""
    given = given_options(arguments, "replay")
    if "run" not in given and given.get("web", "true") != "true":  # as in `--web RUN`
        given |= {"run": given["web"], "web": "true"}
    if video.is_asked_for(arguments):
        return video.make_video(arguments, given)
    if not arguments.fast:
        return run_live(plan_replay(given))
    plan = plan_replay(given | {"headless": True}, compute=True)
    in_process.check(plan)
    warn(plan.warnings)
    player = plan.nodes["player"]
    if player.source == "scene":
        raise LapsimError("--fast has no window to watch in; use --speed, or --from commands")
    with (
        open_run(user_path(player.run), player.bag_namespace) as run,
        stop_signals() as stop,
    ):
        if simulator := repeats_exactly(plan, run):
            labels = {name: str(given[name]) for name in _LABELS if name in given}
            return _rescore(plan, run, simulator, labels, stop)
        scheduler = in_process.start(plan)
        try:
            scheduler.run(run.bag.duration + _SPARE_SECONDS, until=stop)
        finally:
            scheduler.shut_down()
    return 0


def _rescore(
    plan: Plan,
    run: Run,
    simulator: SimulatorSettings,
    labels: dict[str, str],
    stopping: Callable[[], bool],
) -> int:
    from lapsim_ros.cli.rerecord import rerecord
    from lapsim_ros.recording.replay.rescore import Rescorer
    from lapsim_ros.recording.replay.verdict import judge

    if run.recovered:
        _logger.warning("%s was cut short; scoring what was saved", run.folder)
    rescorer = Rescorer(run, simulator, plan.nodes["referee"], labels)
    messages = takewhile(lambda _: not stopping(), rescorer.messages(plan.nodes["player"]))
    if "recorder" in plan.nodes:
        rerecord(messages, plan.nodes["recorder"], run.bag.namespace)
    else:
        deque(messages, maxlen=0)
    if stopping():
        return 0
    recorded_versions = run.saved.versions if run.saved else {}
    verdicts = [judge(attempt, recorded_versions) for attempt in rescorer.attempts.values()]
    if not verdicts:
        print("The run ended before its first scene was scored, so there is nothing to compare.")
    for number, verdict in enumerate(verdicts, start=1):
        print(f"Attempt {number}: " * (len(verdicts) > 1) + verdict.text)
    return 0 if all(verdict.agrees for verdict in verdicts) else MISMATCH_EXIT_CODE
