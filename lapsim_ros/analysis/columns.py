"""The columns of the exported tables, with their units and meanings."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lapsim_ros.analysis.glossary import METRICS
from lapsim_ros.analysis.metrics import HAND_METRICS, WHOLE_METRICS
from lapsim_ros.analysis.spreadsheet import as_text
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.scoring import Metric

METRIC_PREFIX = "metric_"  # no other column starts with it


class Column(NamedTuple):
    """One entry of the column dictionary."""

    name: str
    unit: str
    meaning: str


def metric_columns(metrics: Iterable[tuple[str, Metric]]) -> list[Column]:
    """Return a column for each name among the tasks' own metrics. Tasks may share a name."""
    uses: dict[str, dict[str, Metric]] = defaultdict(dict)
    for task, metric in metrics:
        uses[metric.name][task] = metric
    return [
        Column(
            METRIC_PREFIX + name,
            as_text(" or ".join(dict.fromkeys(metric.unit for metric in by_task.values()))),
            " ".join(f"In {task}: {m.description or m.title}" for task, m in by_task.items()),
        )
        for name, by_task in sorted(uses.items())
    ]


def _joints(prefix: str, meaning: str) -> list[Column]:
    return [
        Column(f"{prefix}{joint}", "m" if joint == "insertion" else "rad", f"{meaning} {joint}.")
        for joint in Joints._fields
    ]


_RUN = Column("run", "", "The run's folder; it joins the tables.")
_IDENTITY = (
    _RUN,
    Column("participant", "", "Who practised. A leading ' keeps a spreadsheet from evaluating it."),
    Column("condition", "", "The study's condition, guarded likewise."),
    Column("trial", "", "The participant's trial under one --out; a retry repeats its number."),
    Column("task", "", "The task's name."),
    Column("simulated_operator", "", "1 if the virtual operator played, not a person."),
)
_MEASURES = (
    *(Column(name, METRICS[name].unit, METRICS[name].meaning) for name in WHOLE_METRICS),
    *(
        Column(
            f"{side}_{name}", METRICS[name].unit, f"{side.title()} tool. {METRICS[name].meaning}"
        )
        for side in Side
        for name in HAND_METRICS
    ),
)

TABLES = {
    "trials": (
        *_IDENTITY,
        Column("started_at", "", "Start of the attempt, ISO 8601."),
        Column("replayed", "", "1 if it was made by a replay."),
        Column("input", "", "What steered: hands, keyboard, gamepad or external."),
        Column("profile", "", "The mapping profile."),
        Column("grasp", "", "The grasp mode."),
        Column("rig", "", "The tools that were real."),
        Column("setup", "", "Equal for runs whose settings are comparable."),
        Column("outcome", "", "COMPLETE, TIMEOUT or STOPPED."),
        Column("paused_time", "s", "Time paused after the task started."),
        Column("transfers", "", METRICS["transfers"].meaning),
        Column("incorrect_placements", "", "Placements that the task rejected."),
        Column("penalties", "", "Errors that the task penalised, such as a ring lost for good."),
        Column("missing_share", "", "Share of the attempt, 0..1, that the bag and motion lack."),
        *_MEASURES,
        Column("level", "", "practice or standard."),
    ),
    "transfers": (
        *_IDENTITY,
        Column("transfer", "", "From 1, in order of placement."),
        Column("ring", "", "Its index, from 0; empty for another object."),
        Column("from_seat", "", "Index of the seat it was lifted from; empty if it lay loose."),
        Column("to_seat", "", "Index of the seat it was placed on."),
        Column("picked_by", "", "The tool that lifted it."),
        Column("placed_by", "", "The tool that placed it."),
        Column("start", "s", "Task clock at the lift."),
        *_MEASURES,
    ),
    "samples": (
        _RUN,
        Column("side", "", "The tool: left or right."),
        Column("step", "", "The scene's step."),
        Column("scene_time", "s", "Since the attempt's first scene, set-up and pauses included."),
        Column("active_seconds", "s", "The task clock."),
        Column("active", "", "1 while the task clock ran."),
        *(Column(f"tip_{axis}", "m", f"Measured shaft tip, {axis}; unfiltered.") for axis in "xyz"),
        *_joints("", "Measured"),
        *_joints("setpoint_", "Setpoint of"),
        *(
            Column(f"command_{joint}", "", f"Command for {joint}, 0..1; empty if none was valid.")
            for joint in Joints._fields
        ),
        Column("grip_force", "N", "Simulated grip on an object."),
        Column("collision_force", "N", "Simulated force against the other tool or anything fixed."),
    ),
}
