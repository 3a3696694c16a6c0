"""The metrics of an attempt: for the whole, for each hand, and for each transfer."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.analysis.motion import (
    MOTION_METRICS,
    Figures,
    bimanual_dexterity,
    motion_metrics,
)
from lapsim_ros.analysis.samples import Recording, Samples, ToolSamples
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.track import Floats, Stretch, prepare
from lapsim_ros.analysis.work import is_deformable
from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.task import EventKind, TaskEvent

_Rows = NDArray[np.intp]

_COUNTED = {
    "drops": EventKind.DROP,
    "missed_grasps": EventKind.MISSED_GRASP,
    "collisions": EventKind.COLLISION,
}
_SMOOTHNESS = ("sparc", "ldlj")
_SUMMED = ("path", "angular_path", "depth_travel", "movements")
_ENDS_A_TRANSFER = (EventKind.INCORRECT_PLACEMENT, EventKind.PUT_BACK, EventKind.RING_RETURNED)
_LATENCY_OF_ONE_CLOCK = 2.0  # s; beyond it, the stamps come from two clocks

HAND_METRICS = (*MOTION_METRICS, *_COUNTED, "peak_force", "tracking_loss")
WHOLE_METRICS = (
    *("time", "handoffs", *_COUNTED, *_SUMMED, "bimanual_dexterity"),
    *("peak_force", "tracking_loss", "frame_rate", "latency"),
)


@dataclass(frozen=True)
class Measures:
    """`WHOLE_METRICS` of a span of time, and `HAND_METRICS` of each hand in it."""

    whole: Figures
    left: Figures
    right: Figures

    def flat(self) -> Figures:
        """Return all figures in one mapping, a hand's under `left_...` or `right_...`."""
        hands = {Side.LEFT: self.left, Side.RIGHT: self.right}
        return self.whole | {
            f"{side}_{name}": value for side in Side for name, value in hands[side].items()
        }


@dataclass(frozen=True)
class Transfer:
    """One accepted placement, from the grasp that lifted its object."""

    lift: TaskEvent
    placement: TaskEvent
    measures: Measures


@dataclass(frozen=True)
class Analysis:
    """The measures of a run and of its transfers."""

    run: Measures
    transfers: tuple[Transfer, ...]


def analyse(recording: Recording, settings: AnalysisSettings) -> Analysis:
    """Measure an attempt over the time that its clock ran."""
    transfers = tuple(
        Transfer(lift, placement, _measure(recording, lift.step, placement.step, settings))
        for lift, placement in _lifts_and_placements(recording.events)
        if not is_deformable(recording)
    )
    result = recording.saved.result
    run = _measure(recording, 0, result.last_step, settings)
    run.whole["time"] = result.totals.active_seconds
    for name in _SMOOTHNESS:  # meant for single movements, not for a whole run
        run.left[name] = _median(transfer.measures.left[name] for transfer in transfers)
        run.right[name] = _median(transfer.measures.right[name] for transfer in transfers)
    return Analysis(run, transfers)


def tip_tracks(
    samples: Samples, rows: _Rows, settings: AnalysisSettings
) -> tuple[Floats, dict[Side, list[Stretch]]]:
    """Prepare both tips over some rows, and return the times that were used for them.

    Those are the task clock's, with a gap pushed in at each pause and for lost scenes.
    """
    breaks = np.diff(samples.step[rows], prepend=samples.step[rows[:1]]) > 1
    times = samples.active_seconds[rows] + np.cumsum(breaks) * 2 * settings.longest_gap
    return times, {side: prepare(times, samples.tool(side).tip[rows], settings) for side in Side}


def _lifts_and_placements(events: Iterable[TaskEvent]) -> Iterator[tuple[TaskEvent, TaskEvent]]:
    lifts: dict[int | str, TaskEvent] = {}
    last_taken: dict[str, str] = {}  # by side, and under "" by either
    for event in events:
        if event.kind is EventKind.GRASP:
            last_taken[event.side] = last_taken[""] = event.text
        # An object with no number is named by its grasps alone.
        key = last_taken.get(event.side, "") if event.ring == NO_INDEX else event.ring
        if event.kind is EventKind.GRASP:
            lifts.setdefault(key, event)
        elif event.kind is EventKind.TRANSFER and key in lifts:
            yield lifts.pop(key), event
        elif event.kind in _ENDS_A_TRANSFER:
            lifts.pop(key, None)


def _measure(recording: Recording, first: int, last: int, settings: AnalysisSettings) -> Measures:
    samples = recording.samples
    rows = np.flatnonzero(samples.active & (samples.step >= first) & (samples.step <= last))
    events = [event for event in recording.events if first <= event.step <= last]
    _, tracks = tip_tracks(samples, rows, settings)
    durations = np.diff(samples.time, prepend=0.0)[rows]
    has_forces = (
        rows.size and recording.description.grasp != "snap" and not is_deformable(recording)
    )
    hands, losses = [], []
    for side in Side:
        tool = samples.tool(side)
        figures = motion_metrics(tracks[side], recording.description.pivot(side), settings)
        figures |= _counts(events, side)
        figures["peak_force"] = float(tool.collision_force[rows].max()) if has_forces else None
        figures["tracking_loss"] = None
        if rows.size and not np.isnan(tool.command).all():
            losses.append(np.isnan(tool.command[rows, 0]))
            figures["tracking_loss"] = float(durations[losses[-1]].sum())
        hands.append(figures)
    whole: Figures = {
        "time": float(durations[1:].sum()) if rows.size else None,
        "handoffs": sum(event.kind is EventKind.HANDOFF for event in events),
        **_counts(events, None),
        **{name: _total(hand[name] for hand in hands) for name in _SUMMED},
        "bimanual_dexterity": bimanual_dexterity(tracks[Side.LEFT], tracks[Side.RIGHT], settings),
        "peak_force": max(hand["peak_force"] or 0.0 for hand in hands) if has_forces else None,
        "tracking_loss": float(durations[np.any(losses, axis=0)].sum()) if losses else None,
        "frame_rate": _frame_rate(samples, rows),
        "latency": _latency(samples, rows),
    }
    return Measures(whole, *hands)


def _counts(events: list[TaskEvent], side: Side | None) -> Figures:
    """Count for one hand, or for the whole. Both hands share in a collision of the two tools."""
    own = [
        event.kind
        for event in events
        if side in (None, event.side) or (event.kind is EventKind.COLLISION and not event.side)
    ]
    return {name: own.count(kind) for name, kind in _COUNTED.items()}


def _frame_rate(samples: Samples, rows: _Rows) -> float | None:
    """Count frames over the whole span, as the camera runs on through a pause."""
    if rows.size < 2 or not samples.frame_times.size:
        return None
    begin, end = samples.scene_times[rows[[0, -1]]]
    frames = np.count_nonzero((samples.frame_times > begin) & (samples.frame_times <= end))
    return float(frames / (end - begin)) if end > begin else None


def _latency(samples: Samples, rows: _Rows) -> float | None:
    delays = np.concatenate([_delays(samples, samples.tool(side), rows) for side in Side])
    median = float(np.median(delays)) if delays.size else 0.0
    return median if 0 < median < _LATENCY_OF_ONE_CLOCK else None


def _delays(samples: Samples, tool: ToolSamples, rows: _Rows) -> Floats:
    captured = tool.command_stamp
    is_new = (np.diff(captured, prepend=captured[:1]) != 0) & (captured > 0)
    return np.asarray((samples.stamp - captured)[rows[is_new[rows]]])


def _total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None
