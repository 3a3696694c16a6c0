"""The charts of a study: the means of several curves on shared axes, and one person's trials."""

from collections.abc import Sequence
from typing import NamedTuple

from lapsim_ros.analysis.charts import Axis, Chart
from lapsim_ros.analysis.glossary import Metric
from lapsim_ros.analysis.study.bootstrap import Estimate, mean_of
from lapsim_ros.analysis.study.curves import Curve, Learner

STYLES = 6  # of curves that the style sheet tells apart, by colour, marker and dashes
_SPREAD = 0.6  # trials; the curves stand side by side within it, so that no interval hides another


class Point(NamedTuple):
    """A curve's mean at one trial."""

    mean: Estimate
    people: int


def points_of(curve: Curve, figure: str) -> dict[int, Point]:
    """Return a curve's points by trial."""
    return {trial: Point(mean_of(each), len(each)) for trial, each in curve.values(figure).items()}


def axis_of(metric: Metric, values: Sequence[float], *, whole: bool = False) -> Axis:
    """Return an axis that holds some values of a metric."""
    return Axis.around([value * metric.shown_scale for value in values], whole=whole)


def trial_axis(curves: Sequence[Curve]) -> Axis:
    """Return an axis that holds everyone's trials."""
    last = max(learner.trials for curve in curves for learner in curve.learners.values())
    return Axis(0.5, max(last, 1) + 0.5, whole=True)


def mean_layers(
    metric: Metric, curves: Sequence[tuple[str, dict[int, Point]]], x: Axis, y: Axis
) -> list[Chart]:
    """Return a chart for each labelled curve, to be laid over one another."""
    layers, scale = [], metric.shown_scale
    for index, (label, points) in enumerate(curves):
        chart = Chart(metric.title, x, y, style=f"curve{index}")
        shift = _SPREAD * ((index + 0.5) / len(curves) - 0.5)
        for trial, (mean, people) in points.items():
            title = f"{label}, trial {trial}: {show_estimate(metric, mean)}, n = {people}"
            chart.add_dot(trial + shift, mean.value * scale, title)
            if mean.interval:
                chart.add_bar(trial + shift, *(end * scale for end in mean.interval))
        if points:
            means = [point.mean.value * scale for point in points.values()]
            chart.add_line([trial + shift for trial in points], means)
        layers.append(chart)
    return layers


def own_chart(metric: Metric, figure: str, learner: Learner, x: Axis, y: Axis) -> Chart:
    """Return one person's curve of a figure."""
    chart, values = Chart(metric.title, x, y, style="left"), learner.values(figure)
    for trial, value in values.items():
        title = f"Trial {trial}: {metric.show(value)} {metric.shown_unit}"
        chart.add_dot(trial, value * metric.shown_scale, title)
    if values:
        chart.add_line(list(values), [value * metric.shown_scale for value in values.values()])
    return chart


def show_estimate(metric: Metric, estimate: Estimate | None) -> str:
    """Return a mean for people, with its interval in brackets."""
    if estimate is None:
        return metric.show(None)
    show = metric._replace(decimals=max(metric.decimals, 1)).show
    interval = f" [{', '.join(map(show, estimate.interval))}]" if estimate.interval else ""
    return show(estimate.value) + interval
