"""Sort a study's runs into learning curves: one for each group, condition and set of settings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lapsim_ros.analysis.comparable import setup_of
from lapsim_ros.analysis.groups import Groups
from lapsim_ros.analysis.sittings import playing_order
from lapsim_ros.analysis.study.summary import Summary
from lapsim_ros.core.names import name_key
from lapsim_ros.core.types.task import Outcome, Trial

# Runs that differ in these never share axes.
_OF_THE_SECTION = ("task", "exercise", "simulated_operator", "replayed")
_OF_THE_PERSON = "referee.dominant_hand"  # The task is mirrored to suit it.


class Section(NamedTuple):
    """What all the curves on one pair of axes have in common."""

    simulated: bool
    replayed: bool
    task: str
    title: str


class CurveKey(NamedTuple):
    """What all the runs of a curve have in common."""

    group: str
    condition: str
    settings: tuple[tuple[str, str], ...]


class Attempt(NamedTuple):
    """A run, and which of its person's trials on the curve it is; 0 if it was begun again."""

    run: Summary
    trial: int


@dataclass
class Learner:
    """One person's attempts on one curve, in order."""

    name: str
    attempts: list[Attempt] = field(default_factory=list)
    trials: int = 0

    @property
    def finished(self) -> list[Attempt]:
        """The attempts that were played to their end. A stopped one would pass for a quick one."""
        return [a for a in self.attempts if a.run.saved.result.outcome is not Outcome.STOPPED]

    def values(self, figure: str) -> dict[int, float]:
        """Return a figure by trial, for the finished trials that have it."""
        values = ((trial, run.figures.get(figure)) for run, trial in self.finished)
        return {trial: value for trial, value in values if value is not None}


@dataclass
class Curve:
    """Everyone who played under one key, by `name_key`."""

    key: CurveKey
    learners: dict[str, Learner] = field(default_factory=dict)
    counts_nameless: bool = False

    @property
    def people(self) -> dict[str, Learner]:
        """The learners that means are taken over."""
        counted = (item for item in self.learners.items() if item[0] or self.counts_nameless)
        return {person: learner for person, learner in counted if learner.finished}

    @property
    def runs(self) -> list[Summary]:
        """All its runs, finished or not."""
        return [run for learner in self.learners.values() for run, _ in learner.attempts]

    def values(self, figure: str) -> dict[int, list[float]]:
        """Return for each trial, in order, a figure of everyone who has it."""
        by_trial = defaultdict(list)
        for learner in self.people.values():
            for trial, value in learner.values(figure).items():
                by_trial[trial].append(value)
        return dict(sorted(by_trial.items()))


class _Numbering:
    """One person's recorded trial numbers. They run on through all curves, so only show gaps."""

    def __init__(self) -> None:
        self._learner: Learner | None = None
        self._last: dict[str, int] = {}  # The referee counts each spelling of a name apart.

    def missing_before(self, trial: Trial, learner: Learner) -> int:
        """Take note of the next trial, and return how many its curve lacks just before it."""
        before = max((last for last in self._last.values() if last <= trial.number), default=0)
        same_curve = self._learner is None or self._learner is learner
        self._learner, self._last[trial.participant] = learner, trial.number
        return max(trial.number - before - 1, 0) if same_curve else 0


def learning_curves(runs: Iterable[Summary], groups: Groups) -> dict[Section, list[Curve]]:
    """Return the curves of each section: people's first, and groups in their table's order."""
    sections: dict[Section, dict[CurveKey, Curve]] = defaultdict(dict)
    # By person, and apart for replays. A program's runs use up the numbers of the name they bear.
    numberings: dict[tuple[str, bool], _Numbering] = defaultdict(_Numbering)
    for run in sorted(runs, key=lambda run: playing_order(run.saved)):
        saved, trial = run.saved, run.saved.result.trial
        section = Section(saved.simulated_operator, saved.replayed, trial.task, saved.metrics.title)
        key, person = _key(run, groups), name_key(trial.participant)
        curve = sections[section].setdefault(key, Curve(key))
        learner = curve.learners.setdefault(person, Learner(trial.participant))
        if not saved.result.counts_as_trial:
            learner.attempts.append(Attempt(run, 0))
            continue
        learner.trials += 1 + numberings[person, section.replayed].missing_before(trial, learner)
        learner.attempts.append(Attempt(run, learner.trials))
    rank = {group: index for index, group in enumerate(groups.names)}
    in_order = sorted(sections, key=lambda section: (section.replayed, section.simulated))
    return {section: _ordered(sections[section].values(), rank) for section in in_order}


def _key(run: Summary, groups: Groups) -> CurveKey:
    trial = run.saved.result.trial
    settings = (
        (name, value)
        for name, value in setup_of(run.saved).items()
        if name not in (*_OF_THE_SECTION, _OF_THE_PERSON, "condition")
    )
    return CurveKey(groups.of(trial.participant), trial.condition, tuple(sorted(settings)))


def _ordered(curves: Iterable[Curve], rank: dict[str, int]) -> list[Curve]:
    ordered = sorted(curves, key=lambda c: (rank.get(c.key.group, len(rank)), c.key.condition))
    # Runs with no name may be anyone's, so beside named ones they are nobody's.
    anyone_named = any(person for curve in ordered for person in curve.learners)
    for curve in ordered:
        curve.counts_nameless = not anyone_named
    return ordered
