"""Time the real graph on a video, and then bare MediaPipe on the same frames."""

import itertools
import os
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from lapsim_ros.cli.benchmark.trainer import trainer
from lapsim_ros.cli.benchmark.usage import Usage
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.hands import LANDMARK_COUNT
from lapsim_ros.runtime.environment import node_environment
from lapsim_ros.runtime.ros.stopwatch import Arrival, Stopwatch
from lapsim_ros.runtime.transport import transport_environment
from lapsim_ros.vision.capture import VideoFile, read_video
from lapsim_ros.vision.detectors import open_detector
from lapsim_ros.vision.model import find_model

# The right tool's command is sent second, so it is the later of the two.
_COMMAND, _SETPOINT = topics.COMMAND[Side.RIGHT], topics.SETPOINT[Side.RIGHT]
TIMED: list[Topic[Any]] = [topics.HANDS, _COMMAND, _SETPOINT]
PEG_TRANSFER = "structured"
_DRAIN_SECONDS = 0.25
_HAND_BYTES = LANDMARK_COUNT * 3 * 8  # a smaller `hands` is empty, and does not count as tracked
_WARM_UP_SHARE = 1 / 6  # of the time, in which caches still fill; 5 minutes of 30
_WARM_UP_FRAMES = 10
_MOST_BARE_FRAMES = 1800


def measure_graph(video: Path, seconds: float, detector: str, *, window: bool) -> dict[str, float]:
    """Measure peg transfer on a video, and bare MediaPipe on the frames that it was LIVE for."""
    figures, live = measure_task(video, seconds, detector, PEG_TRANSFER, window=window)
    return figures | _bare_mediapipe(video, *live)


def measure_task(
    video: Path, seconds: float, detector: str, task: str, *, window: bool
) -> tuple[dict[str, float], tuple[float, float]]:
    """Return the figures of `lapsim run` for some seconds LIVE, and their place in the video."""
    namespace = prepare_namespace()
    # Without a window, listening is what makes the viewer draw.
    timed = TIMED if window else [*TIMED, topics.ENDOSCOPE_IMAGE]
    words = ["run", f"--task={task}", f"--detector={detector}", f"--camera={video}"]
    words += [f"--namespace={namespace}", *([] if window else ["--headless"])]
    too_short = (
        f"{video} ended too soon; use a video in which two hands pass calibration and go on, "
        "or fewer --seconds"
    )
    with Stopwatch(namespace, timed, [topics.DIAGNOSTICS, topics.DIRECTIVE]) as watch:
        started = time.time()
        with trainer(words, too_short) as (pid, check_alive, _):

            def wait(until: Callable[[], bool]) -> None:
                while not until():
                    check_alive()
                    time.sleep(_DRAIN_SECONDS)
                    watch.drain()

            wait(lambda: any(each.motion_allowed for each in watch.signals[topics.DIRECTIVE]))
            before = Usage.of(pid)
            wait(lambda: time.time() > before.time + _WARM_UP_SHARE * seconds)
            warm = Usage.of(pid)
            wait(lambda: time.time() > before.time + seconds)
            after = Usage.of(pid)
            watch.drain()
    figures = latencies(watch, before.time, after.time) | after.since(before)
    figures["pss_late_growth_mb"] = after.since(warm)["pss_growth_mb"]
    figures |= _network_runs(watch, before.time, after.time)
    figures |= _conditions(video, seconds)
    # The referee begins the first attempt once every node is ready.
    figures["ready_seconds"] = watch.signals[topics.DIRECTIVE][0].stamp - started
    first_frame = watch.arrivals[topics.HANDS][0].stamp
    return figures, (before.time - first_frame, after.time - first_frame)


def prepare_namespace() -> str:
    """Return a namespace for a run, and set this process up to listen to it."""
    os.environ.update(
        node_environment(os.environ) | transport_environment(os.environ, pictures=True)
    )
    return f"bench_{os.getpid()}"


def spread(name: str, seconds: list[float]) -> dict[str, float]:
    """Return the median and 95th percentile of some durations, in milliseconds."""
    median, high = np.percentile(seconds, [50, 95]) * 1000
    return {f"{name}_ms": float(median), f"{name}_p95_ms": float(high)}


def latencies(watch: Stopwatch, begin: float, end: float) -> dict[str, float]:
    """Return the rates and the stages' times, for the frames captured between two times."""
    hands, commands, setpoints = (_first_arrivals(watch.arrivals[topic]) for topic in TIMED)
    found = {each.stamp for each in watch.arrivals[topics.HANDS] if each.size >= _HAND_BYTES}
    tracked = [stamp for stamp in found if begin <= stamp < end - _DRAIN_SECONDS]
    frames = [stamp for stamp in tracked if stamp in commands and stamp in setpoints]
    if not frames:
        raise LapsimError("no frame reached the simulator; run `lapsim doctor`")
    for stamp in frames:  # our copy of a message can arrive after the answer to it
        commands[stamp] = min(commands[stamp], setpoints[stamp])
        hands[stamp] = min(hands[stamp], commands[stamp])
    figures = {
        "tracked_fps": len(tracked) / (end - _DRAIN_SECONDS - begin),
        **spread("frame_to_hands", [hands[stamp] - stamp for stamp in frames]),
        **spread("hands_to_command", [commands[stamp] - hands[stamp] for stamp in frames]),
        **spread("command_to_setpoint", [setpoints[stamp] - commands[stamp] for stamp in frames]),
        **spread("frame_to_setpoint", [setpoints[stamp] - stamp for stamp in frames]),
    }
    if pictures := watch.arrivals.get(topics.ENDOSCOPE_IMAGE):
        shown = [picture.time for picture in pictures if begin <= picture.time < end]
        figures["endoscope_fps"] = len(shown) / (end - begin)
        figures["endoscope_longest_gap_ms"] = 1000 * float(np.diff([begin, *shown, end]).max())
    return figures


def _network_runs(watch: Stopwatch, begin: float, end: float) -> dict[str, float]:
    """Return how often the landmark network ran in a frame, by the tracker's own reports."""
    runs = [
        float(dict(report.values)["network_runs_per_frame"])
        for diagnostics in watch.signals[topics.DIAGNOSTICS]
        for report in diagnostics.reports
        if report.node == "hand_tracker" and begin <= diagnostics.stamp < end
    ]
    return {"network_runs_per_frame": float(np.mean(runs))} if runs else {}


def _conditions(video: Path, seconds: float) -> dict[str, float]:
    """Return what decides which targets apply."""
    with closing(VideoFile(video)) as source:
        return {
            "seconds": seconds,
            "source_height": source.size[1],
            "source_fps": source.rate,
            "cores": len(os.sched_getaffinity(0)),
        }


def _first_arrivals(arrivals: list[Arrival]) -> dict[float, float]:
    """Map each capture stamp to its first arrival; a setpoint repeats its stamp until the next."""
    return {arrival.stamp: arrival.time for arrival in reversed(arrivals)}


def _bare_mediapipe(video: Path, begin: float, end: float) -> dict[str, float]:
    durations = []
    with closing(open_detector("mediapipe", find_model())) as detector:
        frames = (frame for frame in read_video(video) if frame.stamp >= begin)
        for frame in itertools.islice(frames, _MOST_BARE_FRAMES):
            if frame.stamp >= end:
                break
            start = time.perf_counter()
            detector.detect(frame.pixels, 0.0)
            durations.append(time.perf_counter() - start)
    return spread("bare_mediapipe", durations[_WARM_UP_FRAMES:] or durations)
