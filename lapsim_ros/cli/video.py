"""The part of `lapsim replay` that writes a video file."""

import argparse
from collections.abc import Mapping

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.extras import require_extra
from lapsim_ros.core.parameters import build, parameters
from lapsim_ros.core.user_path import user_path
from lapsim_ros.media.settings import VideoSettings
from lapsim_ros.recording.run_folder import open_run
from lapsim_ros.runtime.live import warn
from lapsim_ros.runtime.plan import make_plan

_METAVARS = {float: "SECONDS", int: "PIXELS", bool: "on|off"}
_REPLAY_OPTIONS = ("run", "from", "speed", "bag_namespace", "config", "headless")  # that apply


def add_video_options(parser: argparse.ArgumentParser) -> None:
    """Add `--video`, and a flag for each of its settings."""
    group = parser.add_argument_group("a video")
    group.add_argument(
        "--video",
        type=user_path,
        metavar="FILE",
        help="Write the endoscope's view to a new .mp4 or .gif file, with no window",
    )
    for name, parameter in parameters(VideoSettings).items():
        group.add_argument(
            f"--{name}", metavar=_METAVARS[parameter.kind], help=parameter.rule.description
        )


def is_asked_for(arguments: argparse.Namespace) -> bool:
    """Tell whether a video is wanted, and refuse its flags if not."""
    if not arguments.video and (flags := _given_settings(arguments)):
        raise LapsimError(f"--{min(flags)} is for a video; add --video FILE, or leave it out")
    return bool(arguments.video)


def make_video(arguments: argparse.Namespace, given: Mapping[str, object]) -> int:
    """Write the video and say where. `given` are the options of the replay."""
    unused = [name for name in given if name not in _REPLAY_OPTIONS] + ["fast"] * arguments.fast
    if unused:
        raise LapsimError(
            f"--{unused[0].replace('_', '-')} has no effect on a video, "
            "which shows the run as it was recorded; leave it out"
        )
    settings = build(VideoSettings, _given_settings(arguments))
    plan = make_plan("replay", given, nodes=("player", "viewer"))
    player, viewer = plan.nodes["player"], plan.nodes["viewer"]
    if not player.run:
        raise LapsimError("no run is named; give a run folder or a ROS 2 bag")
    if player.source not in ("auto", "scene"):
        raise LapsimError(
            f"a video shows the recorded scene; first replay --from {player.source} with "
            "--fast --out DIR, then make a video of DIR"
        )
    require_extra("video", "--video", "av")
    from lapsim_ros.media.video import write_video

    warn(plan.warnings)
    with open_run(user_path(player.run), player.bag_namespace) as run:
        seconds = write_video(run, arguments.video, settings, speed=player.speed, aids=viewer.aids)
    print(f"{arguments.video}: {seconds:.1f} s, {arguments.video.stat().st_size / 1e6:.1f} MB")
    return 0


def _given_settings(arguments: argparse.Namespace) -> dict[str, str]:
    values = vars(arguments)
    return {name: values[name] for name in parameters(VideoSettings) if values[name] is not None}
