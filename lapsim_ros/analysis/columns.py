"""The columns of the exported tables, with their units and meanings."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from lapsim_ros.analysis.glossary import METRICS
from lapsim_ros.analysis.metrics import HAND_METRICS, WHOLE_METRICS
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.scoring import Metric

METRIC_PREFIX = "metric_"  # no other column starts with it
SETTING_PREFIX = "setting_"  # nor with this


class Column(NamedTuple):
    """One entry of the column dictionary. `kind` is str, int, float, bool or datetime."""

    name: str
    unit: str
    meaning: str
    kind: type = float


def metric_columns(metrics: Iterable[tuple[str, Metric]]) -> list[Column]:
    """Return a column for each name among the tasks' own metrics. Tasks may share a name."""
    uses: dict[str, dict[str, Metric]] = defaultdict(dict)
    for task, metric in metrics:
        uses[metric.name][task] = metric
    return [
        Column(
            METRIC_PREFIX + name,
            " or ".join(dict.fromkeys(metric.unit for metric in by_task.values())),
            " ".join(f"In {task}: {m.description or m.title}" for task, m in by_task.items()),
        )
        for name, by_task in sorted(uses.items())
    ]


def _joints(prefix: str, meaning: str) -> list[Column]:
    return [
        Column(f"{prefix}{joint}", "m" if joint == "insertion" else "rad", f"{meaning} {joint}.")
        for joint in Joints._fields
    ]


def _measure(prefix: str, name: str, of: str = "") -> Column:
    metric = METRICS[name]
    return Column(prefix + name, metric.unit, of + metric.meaning, int if metric.counts else float)


_RUN = Column("run", "", "The run's folder; it joins the tables.", str)
_IDENTITY = (
    _RUN,
    Column(
        "participant", "", "Who practised. In CSV, a leading ' keeps it from being evaluated.", str
    ),
    Column("condition", "", "The study's condition, guarded likewise.", str),
    Column(
        "trial", "", "The participant's trial under one --out; a retry repeats its number.", int
    ),
    Column("task", "", "The task's name.", str),
    Column(
        "simulated_operator",
        "",
        "1 if a program steered, not a person: the virtual operator, a policy, or one that uses "
        "Trainer.",
        bool,
    ),
)
_GROUP = Column("group", "", "The participant's group in the table given with --groups.", str)
_MEASURES = (
    *(_measure("", name) for name in WHOLE_METRICS),
    *(
        _measure(f"{side}_", name, f"{side.title()} tool. ")
        for side in Side
        for name in HAND_METRICS
    ),
)

TABLES = {
    "trials": (
        *_IDENTITY,
        Column("started_at", "", "Start of the attempt, ISO 8601.", datetime),
        Column("replayed", "", "1 if it was made by a replay.", bool),
        Column("input", "", "What steered: hands, keyboard, gamepad, leader or external.", str),
        Column("profile", "", "The mapping profile.", str),
        Column("grasp", "", "The grasp mode.", str),
        Column("rig", "", "The tools that were real.", str),
        Column("setup", "", "Equal for runs whose settings are comparable.", str),
        Column("outcome", "", "COMPLETE, TIMEOUT or STOPPED.", str),
        Column("paused_time", "s", "Time paused after the task started."),
        Column("transfers", "", METRICS["transfers"].meaning, int),
        Column("incorrect_placements", "", "Placements that the task rejected.", int),
        Column(
            "penalties", "", "Errors that the task penalised, such as a ring lost for good.", int
        ),
        Column("missing_share", "", "Share of the attempt, 0..1, that the bag and motion lack."),
        *_MEASURES,
        Column("level", "", "practice or standard.", str),
        _GROUP,
        Column(
            "sitting",
            "",
            "The participant's sitting among these runs, from 1. Another begins with a new launch, "
            "after someone else's turn, or after a break of over an hour. Empty for a replay, "
            "and for a run of Trainer.",
            int,
        ),
    ),
    "transfers": (
        *_IDENTITY,
        Column("transfer", "", "From 1, in order of placement.", int),
        Column("ring", "", "Its index, from 0; empty for another object.", int),
        Column(
            "from_seat", "", "Index of the seat it was lifted from; empty if it lay loose.", int
        ),
        Column("to_seat", "", "Index of the seat it was placed on.", int),
        Column("picked_by", "", "The tool that lifted it.", str),
        Column("placed_by", "", "The tool that placed it.", str),
        Column("start", "s", "Task clock at the lift."),
        *_MEASURES,
        _GROUP,
    ),
    "samples": (
        _RUN,
        Column("side", "", "The tool: left or right.", str),
        Column("step", "", "The scene's step.", int),
        Column("scene_time", "s", "Since the attempt's first scene, set-up and pauses included."),
        Column("active_seconds", "s", "The task clock."),
        Column("active", "", "1 while the task clock ran.", bool),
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
    "events": (
        *_IDENTITY,
        _GROUP,
        Column("step", "", "The scene's step, as in samples; empty for a changed setting.", int),
        Column("active_seconds", "s", "The task clock."),
        Column("kind", "", "What happened, such as grasp, drop or collision.", str),
        Column("side", "", "The tool, if it concerns one.", str),
        Column("ring", "", "Its index, from 0; empty for another object or none.", int),
        Column("seat", "", "Index of the seat, if it concerns one.", int),
        Column("text", "", "The object's name, or what happened in words.", str),
    ),
}
DICTIONARY = tuple(Column(name, "", "", str) for name in ("table", "column", "unit", "meaning"))
ANALYSIS_SETTINGS = (Column("name", "", "", str), Column("value", "", ""))
