"""Turn any timed tip track into uniform, filtered stretches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.errors import LapsimError

Floats = NDArray[np.float64]

_FILTER_ORDER = 2
_FEWEST_SAMPLES = 3


@dataclass(frozen=True)
class Stretch:
    """A part of a track with no gap in it."""

    ticks: NDArray[np.int64]  # (n,) in resampling periods since the track's first time
    positions: Floats  # (n, 3) m
    speeds: Floats  # (n,) m/s


def prepare(times: ArrayLike, tips: ArrayLike, settings: AnalysisSettings) -> list[Stretch]:
    """Resample and filter a track of `times` (n,) in seconds and `tips` (n, 3) in metres.

    Samples that are not finite or not later than all before them are left out. Nothing is
    interpolated or filtered across a gap longer than `settings.longest_gap`.
    """
    clock, points = np.asarray(times, dtype=float), np.asarray(tips, dtype=float)
    if clock.ndim != 1 or points.shape != (clock.size, 3):
        raise LapsimError(
            f"a track has times of shape {clock.shape} and tips of shape {points.shape}; "
            "give (n,) and (n, 3)"
        )
    clock, points = clock[np.isfinite(clock)], points[np.isfinite(clock)]
    clock = clock - clock[:1].sum()
    rising = np.diff(np.maximum.accumulate(clock), prepend=-np.inf) > 0
    usable = rising & np.isfinite(points).all(axis=1)
    clock, points = clock[usable], points[usable]
    gaps = np.flatnonzero(np.diff(clock) > settings.longest_gap) + 1
    parts = zip(np.split(clock, gaps), np.split(points, gaps), strict=True)
    stretches = (_resample(*part, settings) for part in parts if part[0].size)
    return [stretch for stretch in stretches if stretch]


def _resample(clock: Floats, points: Floats, settings: AnalysisSettings) -> Stretch | None:
    first, last = np.round(clock[[0, -1]] * settings.rate, 6)
    ticks = np.arange(np.ceil(first), np.floor(last) + 1, dtype=np.int64)
    if ticks.size < _FEWEST_SAMPLES:
        return None
    # Filtering the offset from the first point keeps a still tip exactly still.
    offsets = np.column_stack(
        [np.interp(ticks / settings.rate, clock, axis - axis[0]) for axis in points.T]
    )
    smooth = _low_pass(offsets, settings.cutoff / settings.rate)
    speeds = np.linalg.norm(np.gradient(smooth, axis=0), axis=1) * settings.rate
    return Stretch(ticks, smooth + points[0], speeds)


def _low_pass(points: Floats, cutoff: float) -> Floats:
    """Apply a Butterworth filter both ways, with `cutoff` in cycles a sample.

    It is done on the spectrum. Importing scipy.signal takes 1 s, which slows scoring a run again
    to 9 times real time, where the target is 10.
    """
    line = np.linspace(points[0], points[-1], len(points))
    # Less that line, the track and its reflection through an end point repeat with no kink.
    rest = points - line
    periodic = np.concatenate([rest, -rest[-2:0:-1]])
    warped = np.tan(np.pi * np.fft.rfftfreq(len(periodic))) / np.tan(np.pi * cutoff)
    spectrum = np.fft.rfft(periodic, axis=0) / (1 + warped[:, None] ** (2 * _FILTER_ORDER))
    return np.asarray(line + np.fft.irfft(spectrum, axis=0)[: len(points)])
