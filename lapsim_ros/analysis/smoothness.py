"""Smoothness of one movement, from its uniformly sampled speed. Nearer zero is smoother.

Both measures follow Balasubramanian et al., J NeuroEng Rehabil 12:112 (2015).
"""

import math

import numpy as np
from numpy.typing import ArrayLike

_PADDING_DOUBLINGS = 4
_HIGHEST_FREQUENCY = 10.0  # Hz
_AMPLITUDE_FLOOR = 0.05  # of the spectrum's peak
_FEWEST_SAMPLES = 3


def sparc(speed: ArrayLike, rate: float) -> float | None:
    """Return the spectral arc length of speeds sampled at `rate` Hz, or None if undefined."""
    samples = np.asarray(speed, dtype=float)
    if not _is_movement(samples):
        return None
    length = 2 ** (math.ceil(math.log2(samples.size)) + _PADDING_DOUBLINGS)
    spectrum = np.abs(np.fft.rfft(samples, length))
    spectrum = spectrum[np.fft.rfftfreq(length, 1 / rate) <= _HIGHEST_FREQUENCY] / spectrum.max()
    strong = np.flatnonzero(spectrum >= _AMPLITUDE_FLOOR)
    if strong.size < 2:
        return None
    kept = spectrum[strong[0] : strong[-1] + 1]
    return -float(np.hypot(1 / (kept.size - 1), np.diff(kept)).sum())


def ldlj(speed: ArrayLike, rate: float) -> float | None:
    """Return the log dimensionless jerk of speeds sampled at `rate` Hz, or None if undefined."""
    samples = np.asarray(speed, dtype=float)
    if not _is_movement(samples):
        return None
    jerk = np.diff(samples, 2) * rate**2
    scaled = (samples.size / rate) ** 3 / np.abs(samples).max() ** 2 * (jerk**2).sum() / rate
    return -math.log(scaled) if scaled > 0 else None


def _is_movement(samples: np.ndarray) -> bool:
    return samples.size >= _FEWEST_SAMPLES and bool(np.isfinite(samples).all() and samples.any())
