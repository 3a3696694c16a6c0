"""The public Python interface. Names here stay; every other module is private.

`Trainer` runs the simulator and the referee in this process, for a lab's own controller.
`load_run` and the metrics read recordings. `Exercise` is the base of a lab's own exercise, and
`Task` of other rules for peg transfer.
Importing this module loads neither ROS, MediaPipe nor MuJoCo.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapsim_ros.analysis import metrics, motion
from lapsim_ros.analysis.samples import Samples, ToolSamples, load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.smoothness import ldlj, sparc
from lapsim_ros.analysis.track import prepare
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.kinematics import pose_for_contact
from lapsim_ros.core.parameters import build
from lapsim_ros.core.types.basics import Joints, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.objects import BodyState, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import RingStatus, Scene
from lapsim_ros.core.types.scoring import Circle, Metric, Tint
from lapsim_ros.core.types.task import Goal, TaskEvent, TaskStatus
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.exercises.peg_transfer.task import Journey, Task, Verdict
from lapsim_ros.operator.move import Move
from lapsim_ros.recording.result_file import to_document
from lapsim_ros.runtime.trainer import Observation, Trainer

__all__ = [
    "BodyState",
    "Circle",
    "Description",
    "Event",
    "Exercise",
    "Goal",
    "Joints",
    "Journey",
    "LapsimError",
    "Metric",
    "Move",
    "ObjectStates",
    "Observation",
    "Point",
    "RingStatus",
    "Run",
    "Samples",
    "Scene",
    "Side",
    "Snapshot",
    "Task",
    "TaskEvent",
    "TaskStatus",
    "Tint",
    "ToolSamples",
    "Trainer",
    "Verdict",
    "bimanual_dexterity",
    "command_for",
    "ldlj",
    "load_run",
    "sparc",
    "track_metrics",
]


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """One recorded attempt. Metrics are in SI units, and None where they are undefined."""

    result: dict[str, Any]  # as in result.json, with the exercise's own `metrics`
    description: Description
    events: tuple[TaskEvent, ...]
    samples: Samples  # arrays, with a row for each scene
    metrics: dict[str, float | None]  # as in trials.csv
    transfers: tuple[dict[str, float | None], ...]  # the metrics of each, as in transfers.csv


def load_run(path: str | os.PathLike[str], **settings: float) -> Run:
    """Load a run folder or a bag. `settings` are those of `lapsim report`, such as `cutoff`."""
    recording = load_recording(Path(os.path.expanduser(path)))  # noqa: PTH111 - never raises
    analysis = metrics.analyse(recording, build(AnalysisSettings, settings))
    return Run(
        result=to_document(recording.saved),
        description=recording.description,
        events=recording.events,
        samples=recording.samples,
        metrics=analysis.run.flat(),
        transfers=tuple(transfer.measures.flat() for transfer in analysis.transfers),
    )


def track_metrics(
    times: ArrayLike, tips: ArrayLike, pivot: ArrayLike | None = None, **settings: float
) -> dict[str, float | None]:
    """Measure any track: `times` (n,) in seconds and `tips` (n, 3) in metres, evenly timed or not.

    `angular_path` and `depth_travel` need the `pivot` that the shaft passes through.
    """
    checked = build(AnalysisSettings, settings)
    return motion.motion_metrics(prepare(times, tips, checked), pivot, checked)


def bimanual_dexterity(
    times: ArrayLike, left: ArrayLike, right: ArrayLike, **settings: float
) -> float | None:
    """Return the correlation of two tips' speeds, for tracks as in `track_metrics`."""
    checked = build(AnalysisSettings, settings)
    tracks = prepare(times, left, checked), prepare(times, right, checked)
    return motion.bimanual_dexterity(*tracks, checked)


def command_for(
    description: Description, side: str, point: ArrayLike, *, jaw: float = 1.0, roll: float = 0.0
) -> Joints:
    """Return the 0..1 command that puts the point between a tool's jaws nearest to `point`.

    `point` is in metres, `jaw` is 0 (closed) to 1, and `roll` is in radians.
    """
    angle = description.low.jaw + jaw * (description.high.jaw - description.low.jaw)
    target = Point(*np.asarray(point, dtype=float).tolist())
    return description.to_fractions(
        pose_for_contact(description, Side(side), target, roll=roll, jaw=angle)
    )
