"""`lapsim track`: vision, calibration and mapping on a video, as fast as they go."""

import argparse
import csv
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from lapsim_ros.cli.flags import add_options, given_options
from lapsim_ros.control import calibration_file
from lapsim_ros.control.offline import OfflineControl, Row
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.vision.flexion import FINGERS

COLUMNS = (
    *("time_s", "side", "stage", "valid", *Joints._fields, "tip_x", "tip_y", "tip_z"),
    *("center_x", "center_y", "scale", "pinch", "gap"),
    *(f"flexion_{finger}" for finger in FINGERS),
    "hint",
)

_OPTIONS = (
    *("mirrored", "detector", "hands", "profile", "fulcrum", "jaw"),
    *("calibration", "save_calibration", "config"),
)
_NODES = ("hand_tracker", "calibration", "command_mapper", "simulator")
_logger = logging.getLogger("lapsim")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("video", metavar="VIDEO", help="Footage that starts with calibration")
    parser.add_argument("--csv", required=True, metavar="FILE", help="The table to write")
    add_options(parser, "run", _OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    """Write a row for each frame and hand, and say how far calibration came."""
    from lapsim_ros.vision.capture import VideoFile
    from lapsim_ros.vision.tracker import HandTracker

    nodes = make_plan("run", given_options(arguments, "run"), nodes=_NODES).nodes
    if missing := [node for node in _NODES if node not in nodes]:
        raise LapsimError(f"tracking needs {missing[0]}; do not leave it out in the config file")
    calibration, simulator = nodes["calibration"], nodes["simulator"]
    description = simulator.box.describe(simulator.grasp)
    control = OfflineControl(calibration, nodes["command_mapper"], description)
    table, summary = Path(os.path.expanduser(arguments.csv)), _Summary()  # noqa: PTH111
    with closing(VideoFile(arguments.video)) as video:
        if os.path.exists(table) and table.samefile(video.path):  # noqa: PTH110 - never raises
            raise LapsimError(f"--csv would overwrite the video {table}; name another file")
        loaded = control.guide.record
        if loaded and (warning := calibration_file.camera_warning(loaded, *video.size)):
            _logger.warning(warning)
        with closing(HandTracker(nodes["hand_tracker"])) as tracker:
            _write(table, summary.watch(control.rows(map(tracker.track, video.frames()))))
    if damage := video.damage:
        _logger.warning(damage)
    print(f"{table}: {summary}; the landmark network ran {tracker.network_runs} times")
    if calibration.save:
        if control.guide.record is None:
            raise LapsimError("there is no calibration to save; film every pose held for longer")
        print(
            f"calibration saved as {calibration_file.save(control.guide.record, calibration.save)}"
        )
    return 0


class _Summary:
    """Counts frames, and notes when calibration ended or what held it up."""

    def __init__(self) -> None:
        self._frames = 0
        self._live_at: float | None = None
        self._stage = Stage.HOME
        self._hints: Counter[str] = Counter()

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._frames += row.side is Side.LEFT
            if row.status.stage is not self._stage:
                self._stage, self._hints = row.status.stage, Counter()
            if row.status.hint:
                self._hints[row.status.hint] += 1
            if row.status.ready and self._live_at is None:
                self._live_at = row.status.stamp
            yield row

    def __str__(self) -> str:
        if self._live_at is not None:
            return f"{self._frames} frames, LIVE at {self._live_at:.1f} s"
        why = "".join(f' (mostly "{hint}")' for hint, _ in self._hints.most_common(1))
        return f"{self._frames} frames; calibration did not get past {self._stage}{why}"


def _write(path: Path, rows: Iterable[Row]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(map(_cells, rows))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LapsimError(f"cannot write {path} ({error.strerror}); name another file") from None


def _cells(row: Row) -> dict[str, object]:
    """Return a row by column. What is unknown is left out, and so stays empty."""
    command, flexion, hand = row.output
    numbers = {"time_s": command.stamp}
    if row.tip:
        numbers |= command.fractions._asdict()
        numbers |= {f"tip_{axis}": value for axis, value in row.tip._asdict().items()}
    if hand:
        numbers |= {"center_x": hand.center[0], "center_y": hand.center[1], "scale": hand.scale}
        numbers |= {"pinch": hand.pinch, "gap": hand.gap}
        numbers |= {f"flexion_{name}": value for name, value in zip(FINGERS, flexion, strict=True)}
    return {
        "side": row.side,
        "stage": row.status.stage,
        "valid": int(command.valid),
        "hint": row.status.hint,
        **{name: f"{value:.6f}" for name, value in numbers.items()},
    }
