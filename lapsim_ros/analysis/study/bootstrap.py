"""Means over people, with 95% bootstrap intervals.

They are expanded percentile intervals, which correct the plain ones for being too narrow in small
samples: `ExpandProbs` in Hesterberg's R package `resample` describes the method.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from lapsim_ros.analysis.track import Floats

RESAMPLES = 10_000
FEWEST_PEOPLE = 3  # for an interval

_SEED = 0
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)


class Estimate(NamedTuple):
    """A figure, and its interval unless the people are too few or all alike."""

    value: float
    interval: tuple[float, float] | None


def mean_of(values: Sequence[float]) -> Estimate:
    """Estimate the mean from one value for each person."""
    if len(values) < FEWEST_PEOPLE:
        return Estimate(fmean(values), None)
    means = _resampled_means(values, np.random.default_rng(_SEED))
    return Estimate(fmean(values), _interval(means, len(values)))


def difference_of(values: Sequence[float], others: Sequence[float]) -> Estimate:
    """Estimate by how much the mean of some people exceeds that of other people."""
    difference, fewest = fmean(values) - fmean(others), min(len(values), len(others))
    if fewest < FEWEST_PEOPLE:
        return Estimate(difference, None)
    random = np.random.default_rng(_SEED)
    differences = _resampled_means(values, random) - _resampled_means(others, random)
    return Estimate(difference, _interval(differences, fewest))


def _resampled_means(values: Sequence[float], random: np.random.Generator) -> Floats:
    # Sorted, so that neither names nor the order of the runs change an interval.
    return np.asarray(random.choice(np.sort(values), (RESAMPLES, len(values))).mean(axis=1))


def _interval(resampled: Floats, people: int) -> tuple[float, float] | None:
    tail = _NORMAL.cdf(-math.sqrt(people / (people - 1)) * _student_t(people - 1))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    # One of no width, as when nobody dropped anything, would claim certainty.
    return None if math.isclose(low, high) else (float(low), float(high))


def _student_t(freedom: int) -> float:
    """Return the 97.5% point of Student's t, by its Cornish-Fisher series in 1 / freedom."""
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))
