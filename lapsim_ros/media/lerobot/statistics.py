"""The statistics that LeRobot normalises a feature with, gathered in bounded memory."""

from collections import Counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_PERCENTILES = (1, 10, 50, 90, 99)
_STEPS = 4096  # of a mantissa, so a quantile is within 0.03% of its value


class Distribution:
    """The values of each component of a feature. All but the quantiles are exact."""

    def __init__(self, values: NDArray[Any], frames: int) -> None:
        """`values` has a row for each sample, and stands for so many `frames`."""
        columns = values.astype(np.float64).reshape(len(values), -1)
        self._shape = values.shape[1:] or (1,)
        self._frames = frames
        self._low, self._high = columns.min(axis=0), columns.max(axis=0)
        self._sum = frames * columns.mean(axis=0)
        self._squares = frames * np.square(columns).mean(axis=0)
        self._histograms = [_histogram(column, frames / len(values)) for column in columns.T]

    def add(self, other: Self) -> None:
        """Take in the values of another episode."""
        self._frames += other._frames
        self._low = np.minimum(self._low, other._low)
        self._high = np.maximum(self._high, other._high)
        self._sum += other._sum
        self._squares += other._squares
        for own, others in zip(self._histograms, other._histograms, strict=True):
            own.update(others)

    def summary(self) -> dict[str, list[Any]]:
        """Return each statistic by LeRobot's name for it, in the shape of one sample."""
        mean = self._sum / self._frames
        std = np.sqrt(np.maximum(self._squares / self._frames - mean**2, 0.0))
        quantiles = np.transpose([_quantiles(histogram) for histogram in self._histograms])
        figures = {"min": self._low, "max": self._high, "mean": mean, "std": std} | {
            f"q{percent:02d}": np.clip(values, self._low, self._high)
            for percent, values in zip(_PERCENTILES, quantiles, strict=True)
        }
        shaped = {name: values.reshape(self._shape).tolist() for name, values in figures.items()}
        return shaped | {"count": [self._frames]}


def _histogram(values: NDArray[np.float64], weight: float) -> Counter[float]:
    """Count values in bins that widen with them, so that no range need be known beforehand."""
    mantissas, exponents = np.frexp(values)
    rounded = np.ldexp(np.round(mantissas * _STEPS) / _STEPS, exponents)
    bins, counts = np.unique(rounded, return_counts=True)
    return Counter(dict(zip(bins.tolist(), (weight * counts).tolist(), strict=True)))


def _quantiles(histogram: Counter[float]) -> NDArray[np.float64]:
    bins, weights = np.transpose(sorted(histogram.items()))
    below = np.cumsum(weights)
    return np.asarray(bins[np.searchsorted(below, below[-1] * np.divide(_PERCENTILES, 100))])
