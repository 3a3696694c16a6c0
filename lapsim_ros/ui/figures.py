"""An attempt's figures as text, wherever they are shown. No exercise is known here."""

from lapsim_ros.core.types.scoring import Metric, TaskMetrics
from lapsim_ros.core.types.task import TaskResult, Totals


def count(totals: Totals) -> str:
    """Write how much is done, out of what is needed where the task has an end."""
    if totals.objects_total:
        return f"{totals.objects_completed} / {totals.objects_total}"
    return str(totals.objects_completed)


def own_metrics(totals: Totals, metrics: TaskMetrics) -> list[Metric]:
    """Return the exercise's own figures, or for a run without any the usual counts."""
    usual = Metric("handoffs", totals.handoffs, label="hand-offs"), Metric("drops", totals.drops)
    return [metric for metric in metrics.metrics or usual if metric.name != "time"]


def own_figures(totals: Totals, metrics: TaskMetrics) -> dict[str, str]:
    """Return those figures as text, by name."""
    shown = own_metrics(totals, metrics)
    return {metric.title: " ".join(filter(None, metric.shown())) for metric in shown}


def result_figures(totals: Totals, metrics: TaskMetrics) -> dict[str, str]:
    """Return a result's figures by name, most important first."""
    first = {"time": f"{totals.active_seconds:.1f} s", metrics.counted: count(totals)}
    last = {
        "collisions": str(totals.collisions),
        "tip path": f"{totals.left_path + totals.right_path:.2f} m",
    }
    return first | own_figures(totals, metrics) | last


def result_key(result: TaskResult) -> str:
    """Return what tells an attempt from all others, on the graph and in its `result.json`."""
    return f"{result.simulator_id}-{result.trial.attempt}-{result.last_step}"
