"""Differences between two curves: of groups in one condition, or of conditions in one group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median_low

from lapsim_ros.analysis.study.bootstrap import Estimate, difference_of, mean_of
from lapsim_ros.analysis.study.curves import Curve, Learner

_MOST_FOR_ALL_PAIRS = 4  # Of more curves, each is compared with the first.


@dataclass(frozen=True)
class Difference:
    """`curve` less `base`, over trials 1 to `trials`. A paired one has the same people in both."""

    curve: Curve
    base: Curve
    trials: int
    paired: bool
    people: tuple[list[Learner], list[Learner]]

    def estimate(self, figure: str) -> Estimate | None:
        """Return the difference in a figure, unless nobody has it."""
        samples = self._samples(figure)
        if not all(samples):
            return None
        return mean_of(*samples) if self.paired else difference_of(*samples)

    def sizes(self, figure: str) -> list[int]:
        """Return how many people a figure rests on: the pairs, or those of each curve."""
        return [len(sample) for sample in self._samples(figure)]

    def _samples(self, figure: str) -> list[list[float]]:
        """Return each person's change if paired, and else each curve's people's means."""
        values, bases = ([self._values(each, figure) for each in side] for side in self.people)
        if not self.paired:
            return [[fmean(own.values()) for own in side if own] for side in (values, bases)]
        changes = [
            fmean(own[trial] - base[trial] for trial in both)
            for own, base in zip(values, bases, strict=True)
            if (both := own.keys() & base.keys())
        ]
        return [changes]

    def _values(self, learner: Learner, figure: str) -> dict[int, float]:
        return {trial: v for trial, v in learner.values(figure).items() if trial <= self.trials}


def differences(curves: Sequence[Curve]) -> list[Difference]:
    """Compare the curves that differ in their group alone, or in anything but their group."""
    found = (_difference(curve, base) for base, curve in _pairs([c for c in curves if c.people]))
    return [difference for difference in found if all(difference.people)]


def _pairs(curves: Iterable[Curve]) -> Iterator[tuple[Curve, Curve]]:
    by_condition, by_group = defaultdict(list), defaultdict(list)
    for curve in curves:
        by_condition[curve.key.condition, curve.key.settings].append(curve)
        by_group[curve.key.group].append(curve)
    for family in (*by_condition.values(), *by_group.values()):
        if len(family) <= _MOST_FOR_ALL_PAIRS:
            yield from combinations(family, 2)
        else:
            yield from ((family[0], curve) for curve in family[1:])


def _difference(curve: Curve, base: Curve) -> Difference:
    # Someone who left early has only the slow first trials, and would bias a mean over all.
    sides = (curve.people, base.people)
    trials = min(median_low(each.trials for each in side.values()) for side in sides)
    own, others = (
        {
            person: learner
            for person, learner in side.items()
            if learner.trials >= trials >= learner.finished[0].trial
        }
        for side in sides
    )
    both = sorted(own.keys() & others.keys())
    apart = tuple(sorted(side.keys() - {*both}) for side in (own, others))
    paired = len(both) >= max(min(map(len, apart)), 1)
    first, second = (both, both) if paired else apart
    people = ([own[person] for person in first], [others[person] for person in second])
    return Difference(curve, base, trials, paired, people)
