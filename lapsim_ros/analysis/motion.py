"""Motion metrics of prepared tip tracks. `analysis.glossary` says what each one means."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.smoothness import ldlj, sparc
from lapsim_ros.analysis.track import Floats, Stretch

Figures = dict[str, float | None]  # an undefined figure is None

MOTION_METRICS = (
    "path",
    "angular_path",
    "depth_travel",
    "economy",
    "mean_speed",
    "peak_speed",
    "idle_time",
    "movements",
    "sparc",
    "ldlj",
)
_STEADY_SPEED = 1e-9  # m/s of spread, below which a correlation is rounding noise


def motion_metrics(
    track: list[Stretch], pivot: ArrayLike | None, settings: AnalysisSettings
) -> Figures:
    """Return `MOTION_METRICS` for one tip. Two of them need the shaft's `pivot`, in metres."""
    figures: Figures = dict.fromkeys(MOTION_METRICS)
    if not track:
        return figures
    path = sum(_length(stretch.positions) for stretch in track)
    movements = [
        stretch.positions[run]
        for stretch in track
        for run in _runs(
            stretch.speeds >= settings.idle_speed, settings.shortest_movement, settings
        )
    ]
    rests = [
        run
        for stretch in track
        for run in _runs(stretch.speeds < settings.idle_speed, settings.shortest_idle, settings)
    ]
    figures |= {
        "path": path,
        "mean_speed": path * settings.rate / sum(stretch.ticks.size - 1 for stretch in track),
        "peak_speed": float(max(stretch.speeds.max() for stretch in track)),
        "idle_time": sum(run.stop - run.start - 1 for run in rests) / settings.rate,
        "movements": len(movements),
    }
    if travelled := sum(map(_length, movements)):
        figures["economy"] = sum(_length(points[[0, -1]]) for points in movements) / travelled
    if movements and len(track) == 1:
        figures["sparc"] = sparc(track[0].speeds, settings.rate)
        figures["ldlj"] = ldlj(track[0].speeds, settings.rate)
    if pivot is not None:
        shafts = [stretch.positions - np.asarray(pivot, dtype=float) for stretch in track]
        figures["angular_path"] = sum(map(_swept_angle, shafts))
        figures["depth_travel"] = sum(map(_depth_travel, shafts))
    return figures


def bimanual_dexterity(
    left: list[Stretch], right: list[Stretch], settings: AnalysisSettings
) -> float | None:
    """Return the correlation of two tips' speeds, for tracks prepared from the same times."""
    if not (left and right):
        return None
    ticks = [np.concatenate([stretch.ticks for stretch in track]) for track in (left, right)]
    _, *shared = np.intersect1d(ticks[0], ticks[1], return_indices=True)
    speeds = [
        np.concatenate([stretch.speeds for stretch in track])[rows]
        for track, rows in zip((left, right), shared, strict=True)
    ]
    for speed in speeds:
        if speed.max(initial=0.0) < settings.idle_speed or speed.std() < _STEADY_SPEED:
            return None
    return float(np.corrcoef(speeds)[0, 1])


def _runs(mask: NDArray[np.bool_], shortest: float, settings: AnalysisSettings) -> list[slice]:
    """Return the unbroken runs of True that last at least `shortest` seconds."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [slice(*edge) for edge in edges if edge[1] - edge[0] >= shortest * settings.rate]


def _length(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _swept_angle(shafts: Floats) -> float:
    before, after = shafts[:-1], shafts[1:]
    across = np.linalg.norm(np.cross(before, after), axis=1)
    return float(np.arctan2(across, (before * after).sum(axis=1)).sum())


def _depth_travel(shafts: Floats) -> float:
    return float(np.abs(np.diff(np.linalg.norm(shafts, axis=1))).sum())
