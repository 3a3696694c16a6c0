"""One seed of one condition: the demo's nodes in this process, with nothing recorded or shown."""

from collections.abc import Mapping
from typing import NamedTuple

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.task_files import each, errors_as_one_line
from lapsim_ros.core.types.scoring import NO_METRICS, Metric, TaskMetrics
from lapsim_ros.core.types.task import Outcome, TaskResult, TaskStatus, Totals
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import Plan, make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.mechanics import Setup

_NODES = ("virtual_operator", "calibration", "command_mapper", "simulator", "referee")
_LONGEST_SETUP = 120.0  # s for calibration and the first move that starts the task's clock


class Trial(NamedTuple):
    """What to play: options of `lapsim demo`, and the seconds on the task's clock to stop at."""

    options: Mapping[str, object]
    seed: int
    limit: float

    def plan(self) -> Plan:
        """Return the graph, or raise `LapsimError`."""
        plan = make_plan("demo", {**self.options, "seed": self.seed}, nodes=_NODES)
        if absent := [node for node in _NODES if node not in plan.nodes]:
            raise LapsimError(f"a study needs the node {absent[0]}; keep it in the config file")
        if "servo_bridge" in plan.nodes:
            raise LapsimError("servos work only in real time; take the rig out of the config file")
        return plan

    def metrics(self) -> list[str]:
        """Return the names of the exercise's own metrics."""
        nodes = self.plan().nodes
        exercise = find_exercise(nodes["referee"].task)
        setup = Setup.from_settings(exercise, nodes["simulator"])
        return [metric.name for metric in each(exercise(setup).metrics(), Metric, "metrics")]


class Score(NamedTuple):
    """How a trial ended."""

    outcome: Outcome
    seconds: float  # on the task's clock; the whole limit for a trial that was cut off
    totals: Totals
    own: TaskMetrics = NO_METRICS

    @property
    def is_complete(self) -> bool:
        """Whether the task was finished with no object lost."""
        done = self.totals.objects_completed >= self.totals.objects_total
        return done and self.outcome is Outcome.COMPLETE


@errors_as_one_line()
def play(trial: Trial) -> Score:
    """Run a trial until its task ends or its time is up."""
    scheduler = Scheduler()
    ports = scheduler.ports("study")
    results: list[TaskResult] = []
    metrics: list[TaskMetrics] = [NO_METRICS]
    totals = Totals()

    def note(status: TaskStatus) -> None:
        nonlocal totals
        totals = status.totals

    ports.subscribe(topics.TASK_RESULT, results.append)
    ports.subscribe(topics.TASK_STATUS, note)
    ports.subscribe(topics.TASK_METRICS, metrics.append)
    in_process.start(trial.plan(), scheduler)
    scheduler.run(
        _LONGEST_SETUP + trial.limit,
        until=lambda: bool(results) or totals.active_seconds > trial.limit,
    )
    if results:
        totals = results[0].totals
        return Score(results[0].outcome, totals.active_seconds, totals, metrics[-1])
    return Score(Outcome.STOPPED, trial.limit, totals, metrics[-1])
