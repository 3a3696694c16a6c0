"""A policy on the whole graph, on the virtual clock."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import lapsim_ros.env  # noqa: F401
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.task_files import errors_as_one_line
from lapsim_ros.core.types.basics import Side
from lapsim_ros.nodes import policy as policy_node
from lapsim_ros.runtime import in_process, table
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from support.runs import replay, result_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "reach_policy.py"
LISTENING = """
seen, resets = [], []
def reset(): resets.append(len(seen))
def act(observation):
    seen.append(observation)
    return [0.0] * {size}
"""


GATED = """
import threading
gate = threading.Semaphore(0)
answers = iter([[-1, 0, 0, 0, 0]])
def act(_):
    gate.acquire()
    return next(answers, [0] * 5)
"""


@pytest.fixture(autouse=True)
def _wait_for_answers(monkeypatch):
    """The virtual clock must not run on just because this machine is busy."""
    monkeypatch.setattr(policy_node, "_PATIENCE", 60)


def start(folder, text, task="reach"):
    (folder / "mine.py").write_text(text)
    given = {"policy": str(folder / "mine.py"), "task": task, "without": "recorder,viewer"}
    scheduler, scenes = in_process.start(make_plan("run", given)), []
    scheduler.ports("listener").subscribe(topics.SCENE, scenes.append)
    scheduler.run(5, until=lambda: bool(scenes) and scenes[-1].directive.motion_allowed)
    return scheduler


def test_the_example_completes_its_trials_and_is_no_person(tmp_path):
    given = {"policy": str(EXAMPLE), "task": "reach", "trials": 2, "headless": True}
    scheduler = in_process.start(make_plan("run", given | {"out": str(tmp_path)}))
    scheduler.run(10)
    scheduler.shut_down()
    assert scheduler.finished
    for result in map(result_in, (tmp_path, tmp_path / "attempt-2")):
        assert (result["outcome"], result["simulated_operator"]) == ("COMPLETE", True)

    again = tmp_path / "again"
    assert replay(tmp_path, "--fast", "--grasp", "friction", "--out", again) == 0
    assert result_in(again)["simulated_operator"]


@pytest.mark.parametrize(("task", "size"), [("lift", 5), ("structured", 10)])
def test_it_observes_what_the_environment_would_and_is_reset_for_each_attempt(tmp_path, task, size):
    scheduler = start(tmp_path, LISTENING.format(size=size), task)
    scheduler.run(0.5)
    scheduler.ports("test").call(topics.RETRY, lambda _: None)
    scheduler.run(0.5)
    policy, env = sys.modules["lapsim_policy_mine"], gymnasium.make(f"LapSim/{task.title()}-v0")
    assert all(seen in env.observation_space for seen in policy.seen)
    assert policy.resets == [0, pytest.approx(14, abs=3)]
    moved = not np.allclose(policy.seen[0][20:23], policy.seen[-1][20:23])
    assert moved == (task == "lift")  # The next attempt has the next layout.


def test_it_may_see_pixels(tmp_path):
    options = 'OBSERVATION = "pixels"\nIMAGE_SIZE = (48, 36)\n'
    scheduler = start(tmp_path, options + LISTENING.format(size=5))
    scheduler.run(0.25)
    scheduler.shut_down()
    seen = sys.modules["lapsim_policy_mine"].seen[-1]
    assert (seen["pixels"].shape, seen["agent_pos"].shape) == ((36, 48, 3), (10,))
    assert seen["pixels"].std() > 10


def test_the_constraints_and_a_pause_hold_against_it(tmp_path):
    scheduler, scenes = start(tmp_path, "def act(_): return [-0.2, 0, -9, 0, 0]", "lift"), []
    ports = scheduler.ports("test")
    ports.subscribe(topics.SCENE, scenes.append)
    scheduler.run(0.25)
    ports.call(topics.PAUSE, lambda _: None)
    scheduler.run(0.05)
    paused = scenes[-1].right.setpoint
    scheduler.run(0.3)
    assert scenes[-1].right.setpoint == paused
    ports.call(topics.RESUME, lambda _: None)
    scheduler.run(0.8)
    assert "board" in scenes[-1].right.limits
    assert min(scene.right.contact.z for scene in scenes) > -0.112


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def act(:", r"mine\.py: SyntaxError.*fix the policy file"),
        ("def policy(_): ...", r"mine\.py: it has no function act"),
        ("ACTION = 'joint'\ndef act(_): ...", r"mine\.py.*ACTION.*joints"),
        ("def act(_):\n    1 / 0", r"mine\.py, line 2: ZeroDivisionError.*fix the policy file"),
        ("def act(_): return [float('nan')] * 5", r"mine\.py.*not 5 finite numbers"),
        ("def act(_): return [0] * 10", r"mine\.py, in the task reach.*not 5 finite numbers"),
        ("def act(_): raise SystemExit", r"mine\.py: it calls sys\.exit"),
    ],
)
def test_a_faulty_policy_gets_one_line(tmp_path, text, words):
    with pytest.raises(LapsimError, match=words), errors_as_one_line():
        start(tmp_path, text).run(1)


class SlowPolicy:
    """One 3 mm step and then none, each answered only when the test says so."""

    def __init__(self, folder, monkeypatch):
        monkeypatch.setattr(policy_node, "_PATIENCE", 0)
        (folder / "mine.py").write_text(GATED)
        given = {"policy": str(folder / "mine.py"), "task": "lift", "without": "recorder,viewer"}
        self.scheduler, self.scenes = Scheduler(), []
        self.node = {
            name: self.scheduler.add(name, table.wiring(name), settings)
            for name, settings in make_plan("run", given).nodes.items()
        }["policy"]
        self.ports = self.scheduler.ports("test")
        self.ports.subscribe(topics.SCENE, self.scenes.append)

    def answer_after(self, seconds, meanwhile=lambda: None):
        self.scheduler.run(5, until=lambda: self.node._question is not None)
        meanwhile()
        self.scheduler.run(seconds)
        sys.modules["lapsim_policy_mine"].gate.release()
        self.node._question.answer.wait()
        self.scheduler.run(5, until=lambda: self.node._question is None)

    def moved(self):
        self.scheduler.run(0.2)
        return [1000 * (self.scenes[0].right.tip.x - scene.right.tip.x) for scene in self.scenes]


def test_a_slow_policys_step_is_made_once(tmp_path, monkeypatch):
    policy = SlowPolicy(tmp_path, monkeypatch)
    for _ in range(4):
        policy.answer_after(0.1)
    moved = policy.moved()
    assert moved[-1] == pytest.approx(3, abs=0.1)
    assert np.diff(moved).min() > -0.05


@pytest.mark.parametrize("cause", ["stall", "retry"])
def test_an_answer_that_comes_too_late_moves_nothing(tmp_path, monkeypatch, cause):
    policy = SlowPolicy(tmp_path, monkeypatch)
    if cause == "stall":
        policy.answer_after(0.6)
    else:
        policy.answer_after(0.3, lambda: policy.ports.call(topics.RETRY, lambda _: None))
    assert max(map(abs, policy.moved())) < 0.01


def test_a_retry_ends_the_last_target_while_the_policy_thinks(tmp_path, monkeypatch):
    policy = SlowPolicy(tmp_path, monkeypatch)
    policy.answer_after(0.0)
    policy.answer_after(0.3, lambda: policy.ports.call(topics.RETRY, lambda _: None))
    assert policy.moved()[-1] == pytest.approx(0, abs=0.01)


def test_the_tools_hold_as_soon_as_it_ends(tmp_path):
    scheduler, commands = start(tmp_path, "ACTION = 'joints'\ndef act(_): return [1] * 5"), []
    scheduler.ports("test").subscribe(topics.COMMAND[Side.RIGHT], commands.append)
    scheduler.run(0.3)
    scheduler.shut_down()
    assert [command.valid for command in commands[-2:]] == [True, False]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"policy": "reach.zip"}, r"no \.py file"),
        ({"policy": "a.py", "points": "b.yaml"}, "would both steer"),
        ({"policy": "a.py", "without": "referee"}, "keep the referee in"),
    ],
)
def test_what_cannot_work_is_refused_before_the_start(given, words):
    with pytest.raises(LapsimError, match=words):
        make_plan("run", given)
