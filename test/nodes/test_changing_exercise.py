"""Another exercise, level or input between attempts, through the real nodes on a virtual clock."""

import json
from functools import partial
from pathlib import Path

import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.core import topics
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.task import Phase
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.recording.run_folder import attempt_folders, open_run
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler

OWN_EXERCISE = str(Path(__file__).parents[2] / "examples" / "own_exercise.py")


class Graph:
    def __init__(self, mode="demo", **options):
        self.plan = make_plan(mode, options, overrides={"referee": {"exit_when_done": False}})
        self.scheduler = Scheduler()
        self.probe = self.scheduler.ports("probe")
        for name, topic in (("status", topics.TASK_STATUS), ("model", topics.SCENE_MODEL)):
            setattr(self, name, None)
            self.probe.subscribe(topic, partial(setattr, self, name))
        self.probe.subscribe(topics.DIAGNOSTICS, self._note_the_referees_health)
        in_process.start(self.plan, self.scheduler)

    def _note_the_referees_health(self, diagnostics):
        for report in diagnostics.reports:
            if report.node == "referee":
                self.health = report.level, report.message

    def set(self, node="referee", **values):
        replies = []
        self.probe.set_parameters(node, values, replies.append)
        self.scheduler.run(0.01)
        return replies[0]

    def call(self, service):
        replies = []
        self.probe.call(service, replies.append)
        self.scheduler.run(0.01)
        return replies[0]

    def run_until(self, condition, seconds=40):
        self.scheduler.run(seconds, until=lambda: self.status and condition(self.status))
        assert condition(self.status), self.status

    def score_in(self, task):
        self.run_until(lambda now: now.trial.task == task and now.totals.objects_completed)

    def kill(self, wiring):
        shared = self.scheduler._shared

        def is_its(callback):
            owner = getattr(getattr(callback, "func", callback), "__self__", None)
            return isinstance(owner, getattr(wiring, "func", wiring))

        shared.timers[:] = sorted(timer for timer in shared.timers if not is_its(timer[3]))
        for callbacks in shared.subscribers.values():
            callbacks[:] = [callback for callback in callbacks if not is_its(callback)]

    def replace(self, name, wiring):
        """Let a node die, and start it again with its first settings."""
        self.kill(wiring)
        self.scheduler.add(name, wiring, self.plan.nodes[name])


def test_each_exercise_gets_a_folder_of_its_own_that_scores_the_same_again(tmp_path, capsys):
    graph = Graph(task="targets", out=str(tmp_path), operator="steady")
    graph.score_in("targets")
    assert graph.set(task="structured").success
    graph.scheduler.run(0.5)
    assert (graph.status.trial.task, graph.status.phase) == ("targets", Phase.RUNNING)
    assert graph.call(topics.RETRY).message == "Attempt 2"
    graph.score_in("structured")
    graph.call(topics.STOP)
    assert graph.set(task="targets", level="practice").success
    graph.call(topics.RETRY)
    graph.score_in("targets")
    graph.scheduler.shut_down()

    played = []
    for folder in attempt_folders(tmp_path):
        result = json.loads((folder / "result.json").read_text())
        simulator = result["settings"]["simulator"]
        played.append((result["task"], simulator["level"], result["objects_total"]))
        with open_run(folder) as run:
            assert len({model.exercise for *_, model in run.bag.signals(topics.SCENE_MODEL)}) == 1
            assert len({scene.simulator_id for *_, scene in run.bag.signals(topics.SCENE)}) == 1
        assert main(["replay", str(folder), "--fast", "--without=recorder"]) == 0
        assert "differ" not in capsys.readouterr().out
    assert played == [
        ("targets", "standard", 12),
        ("structured", "standard", 6),
        ("targets", "practice", 8),
    ]


@pytest.fixture
def waiting():
    graph = Graph("run", input="external", without="recorder,viewer", task=OWN_EXERCISE)
    graph.run_until(lambda now: now.phase is Phase.SETUP)
    return graph


def test_before_the_clock_starts_a_change_is_made_at_once_and_a_labs_file_can_come_back(waiting):
    for task, name in (("wire", "wire"), ("fls", "fls"), (OWN_EXERCISE, "own_exercise")):
        assert waiting.set(task=task).success
        waiting.run_until(lambda now, name=name: now.trial.task == name, seconds=1)
    assert waiting.status.trial.attempt == 4


def test_of_two_quick_changes_the_second_stands(waiting):
    waiting.probe.set_parameters("referee", {"task": "wire"})
    waiting.probe.set_parameters("referee", {"task": "beans"})
    waiting.scheduler.run(1.0)
    assert (waiting.status.trial.task, waiting.model.exercise) == ("beans", "beans")
    assert waiting.status.phase is Phase.SETUP


@pytest.mark.parametrize(
    ("node", "values", "reason"),
    [
        ("referee", {"task": "bean"}, "there is no task 'bean'; did you mean 'beans'"),
        ("referee", {"task": "other.py"}, "a task file is loaded only at the start"),
        ("referee", {"input": "keyboard"}, "this run has only one input"),
        ("referee", {"level": "expert"}, "'level' cannot be 'expert'"),
        ("simulator", {"level": "practice"}, "the simulator follows the referee"),
    ],
)
def test_what_cannot_be_played_is_refused_and_changes_nothing(waiting, node, values, reason):
    reply = waiting.set(node, **values)
    assert not reply.success
    assert reason in reply.message
    waiting.scheduler.run(0.5)
    assert waiting.status.trial.attempt == 1


@pytest.mark.parametrize(
    ("options", "reason"), [({"grasp": "snap"}, "--grasp snap"), ({"hands": "left"}, "both hands")]
)
def test_an_exercise_must_suit_the_grasp_and_the_hands(options, reason):
    graph = Graph("run", input="external", without="recorder,viewer", **options)
    graph.run_until(lambda now: now.phase is Phase.SETUP)
    assert reason in graph.set(task="wire").message


def test_the_simulator_loads_no_file_that_a_topic_names(waiting, tmp_path):
    (tmp_path / "other.py").write_text("raise SystemExit")
    choice = TaskChoice(number=9, task=str(tmp_path / "other.py"), level="standard")
    before = waiting.model.exercise
    waiting.probe.publisher(topics.CHOICE).publish(choice)
    waiting.scheduler.run(0.5)
    assert waiting.model.exercise == before


@pytest.mark.parametrize(
    ("name", "wiring"),
    [("referee", RefereeNode), ("simulator", partial(SimulatorNode, simulator_id=77))],
)
def test_the_choice_outlives_a_restart(waiting, name, wiring):
    waiting.set(task="beans", level="practice")
    waiting.run_until(lambda now: now.trial.task == "beans")
    attempt = waiting.status.trial.attempt
    waiting.replace(name, wiring)
    waiting.scheduler.run(7.0)
    assert waiting.status.trial.attempt > attempt
    assert (waiting.status.trial.task, waiting.status.totals.objects_total) == ("beans", 4)
    assert waiting.status.phase is Phase.SETUP


def test_a_change_waits_for_a_simulator_that_is_away(waiting):
    waiting.kill(SimulatorNode)
    waiting.set(task="beans")
    waiting.scheduler.run(12.0)
    assert waiting.health == (Level.OK, "waiting for the simulator to set up the task")
    waiting.replace("simulator", partial(SimulatorNode, simulator_id=77))
    waiting.run_until(lambda now: now.trial.task == "beans", seconds=2)


def test_an_earlier_participant_can_be_named_again():
    graph = Graph("run", input="external", without="recorder,viewer", participant="P01")
    graph.run_until(lambda now: now.phase is Phase.SETUP)
    graph.call(topics.NEXT_PARTICIPANT)
    graph.set(participant="P01")
    graph.call(topics.NEXT_PARTICIPANT)
    assert graph.status.trial.participant == "P01"
