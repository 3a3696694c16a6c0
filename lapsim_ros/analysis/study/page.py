"""Lay out a study's page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from lapsim_ros.analysis.charts import Axis, Chart
from lapsim_ros.analysis.columns import METRIC_PREFIX
from lapsim_ros.analysis.comparable import describe_setup, differing
from lapsim_ros.analysis.glossary import METRICS, Metric, of_exercise
from lapsim_ros.analysis.groups import Groups
from lapsim_ros.analysis.pages import render_page
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.study import bootstrap, plots
from lapsim_ros.analysis.study.curves import Curve, CurveKey, Learner, Section, learning_curves
from lapsim_ros.analysis.study.differences import differences
from lapsim_ros.analysis.study.summary import Summary
from lapsim_ros.core.types.task import Outcome
from lapsim_ros.sim.settings import STANDARD

_ALWAYS_CHARTED = ("path", "drops", "collisions")
_TABULATED = ("time", "transfers", "path", "movements", "drops", "missed_grasps", "collisions")
_LEVEL = "simulator.level"


def study_page(
    runs: Sequence[Summary], groups: Groups, failures: Iterable[str], settings: AnalysisSettings
) -> str:
    """Return the page that compares the runs and links to their reports."""
    sections = learning_curves(runs, groups)
    return render_page(
        "study.html",
        sections=[_SectionView(*item, grouped=bool(groups.members)) for item in sections.items()],
        run_count=len(runs),
        failures=list(failures),
        mismatches=groups.mismatches(run.saved.result.trial.participant for run in runs),
        settings=settings,
        tabulated=_TABULATED,
        bootstrap=bootstrap,
        show_estimate=plots.show_estimate,
    )


class _Panel(NamedTuple):
    """As many curves as can be told apart, with a chart of each figure."""

    curves: list[Curve]
    charts: list[list[Chart]]


class _SectionView:
    """What the template shows of one section."""

    def __init__(self, section: Section, curves: list[Curve], *, grouped: bool) -> None:
        self.section, self.curves, self._grouped = section, curves, grouped
        runs = [run for curve in curves for run in curve.runs]
        self.example = example = runs[0].saved
        own = {
            METRIC_PREFIX + metric.name: of_exercise(metric)
            for run in runs
            for metric in run.saved.metrics.metrics
            if metric.name not in METRICS
        }
        counted = METRICS["transfers"]._replace(label=example.metrics.counted.capitalize())
        shown = METRICS | own | {"transfers": counted}
        self.columns = {name: shown[name] for name in (*_TABULATED, *own)}
        self.charted = {name: shown[name] for name in _charted(runs, own)}
        self.always_zero = {
            name: metric
            for name, metric in list(self.charted.items())[1:]
            if all(run.figures.get(name) == 0 for run in runs)
        }
        self.averaged = {n: m for n, m in self.charted.items() if n not in self.always_zero}
        # Replays repeat other runs, so they are no sample of anything.
        self.compared = [] if section.replayed else [curve for curve in curves if curve.people]
        self.differences = differences(self.compared)
        self.trial_axis = plots.trial_axis(curves)
        self.points = {
            (curve.key, figure): plots.points_of(curve, figure)
            for curve in self.compared
            for figure in self.averaged
        }
        # Each set of settings has a number, by which labels refer to the table of them.
        distinct = dict.fromkeys(curve.key.settings for curve in curves)
        self.setups = {setup: number for number, setup in enumerate(distinct, start=1)}
        setups = Counter(condition for condition, _ in {curve.key[1:] for curve in curves})
        self.mixed = {condition for condition, count in setups.items() if count > 1}
        self._has_conditions = any(setups)

    @property
    def shared_setup(self) -> list[str]:
        """The phrases that describe every curve's settings."""
        first, *others = (describe_setup(curve.runs[0].saved) for curve in self.curves)
        return [phrase for phrase in first if all(phrase in other for other in others)]

    @cached_property
    def differing_settings(self) -> dict[str, list[str]]:
        """Each setting that differs between the curves, with its value in each of `setups`."""
        setups = [{_LEVEL: STANDARD} | dict(setup) for setup in self.setups]
        return {name: [each.get(name, "") for each in setups] for name in differing(setups)}

    @property
    def nameless_runs(self) -> int:
        """How many runs are in no mean because they have no participant."""
        uncounted = (curve.learners.get("") for curve in self.curves if not curve.counts_nameless)
        return sum(len(learner.attempts) for learner in uncounted if learner)

    def label(self, key: CurveKey) -> str:
        """Name a curve."""
        parts = (
            key.group or ("no group" if self._grouped else ""),
            key.condition or ("no condition" if self._has_conditions else ""),
            self._setup_label(self.setups[key.settings]) if key.condition in self.mixed else "",
        )
        return " \N{MIDDLE DOT} ".join(filter(None, parts)) or "everyone"

    def people_by_trial(self, curve: Curve) -> Iterator[tuple[int, int, int]]:
        """Yield each number of people in a curve's first chart, with its first and last trial."""
        points = self.points[curve.key, next(iter(self.charted))]
        counts = {trial: point.people for trial, point in points.items()}
        for people, same in groupby(range(1, max(counts, default=0) + 1), counts.get):
            trials = list(same)
            yield people or 0, trials[0], trials[-1]

    def panels(self) -> Iterator[_Panel]:
        """Yield the curves on one set of charts, or if they are too many, group by group."""
        axes = {name: self._mean_axis(name, metric) for name, metric in self.averaged.items()}
        crowded = len(self.compared) > plots.STYLES
        for _, members in groupby(self.compared, lambda curve: crowded and curve.key.group):
            family = list(members)
            for start in range(0, len(family), plots.STYLES):
                curves = family[start : start + plots.STYLES]
                yield _Panel(curves, [self._layers(curves, *item) for item in axes.items()])

    def own_charts(self, learner: Learner) -> list[Chart]:
        """Return one person's curves, on the axes that everyone's have."""
        return [
            plots.own_chart(metric, figure, learner, self.trial_axis, self._own_axes[figure])
            for figure, metric in self.charted.items()
        ]

    def _setup_label(self, number: int) -> str:
        if len(self.differing_settings) != 1:
            return f"settings {number}"
        [(name, values)] = self.differing_settings.items()
        return f"{name.partition('.')[2] or name} {values[number - 1] or 'none'}"

    def _layers(self, curves: list[Curve], figure: str, axis: Axis) -> list[Chart]:
        labelled = [(self.label(curve.key), self.points[curve.key, figure]) for curve in curves]
        return plots.mean_layers(self.charted[figure], labelled, self.trial_axis, axis)

    def _mean_axis(self, figure: str, metric: Metric) -> Axis:
        means = (p.mean for curve in self.compared for p in self.points[curve.key, figure].values())
        return plots.axis_of(metric, [v for mean in means for v in mean.interval or [mean.value]])

    @cached_property
    def _own_axes(self) -> dict[str, Axis]:
        learners = [learner for curve in self.curves for learner in curve.learners.values()]
        return {
            figure: plots.axis_of(
                metric,
                [value for learner in learners for value in learner.values(figure).values()],
                whole=not metric.decimals or figure == "time",
            )
            for figure, metric in self.charted.items()
        }


def _charted(runs: Sequence[Summary], own: Iterable[str]) -> list[str]:
    """Return the figures that get a chart."""
    results = [run.saved.result for run in runs]
    # A task that only time ends always takes the same time.
    first = "time" if any(result.totals.objects_total for result in results) else "transfers"
    totals = (result.totals for result in results if result.outcome is not Outcome.STOPPED)
    # Without the count, a run cut short by lost objects would pass for a quick one.
    short = any(total.objects_completed < total.objects_total for total in totals)
    return [first, *own, *_ALWAYS_CHARTED, *(["transfers"] if short else [])]
