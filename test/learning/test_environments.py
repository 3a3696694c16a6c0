"""What must hold for every environment."""

import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pyarrow.parquet as pq
import pytest
from gymnasium.utils.env_checker import check_env

import lapsim_ros.env  # noqa: F401
from lapsim_ros import api
from lapsim_ros.api import LapsimError
from lapsim_ros.core.types.task import Totals
from lapsim_ros.exercises.catalogue import SHORT_TASKS, TASKS
from support.runs import lapsim

OWN = Path(__file__).parents[2] / "examples" / "own_exercise.py"
GOAL, WAY_TO_GOAL = slice(20, 23), slice(23, 26)


def make(task, **options):
    return gymnasium.make(f"LapSim/{task.title().replace('_', '')}-v0", **options)


def play(env, seed, policy=None):
    """Return each step's observation, reward, terminated, truncated and info."""
    observation, steps = env.reset(seed=seed)[0], []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(policy(observation) if policy else env.unwrapped.expert_action()))
        observation = steps[-1][0]
    return steps


def check(env, *, renders=False):
    with env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=not renders)


@pytest.mark.parametrize("task", TASKS)
def test_it_passes_the_checker_with_no_warning(task):
    check(make(task))


@pytest.mark.parametrize("task", ["handoff", "structured"])
def test_so_do_goals_joint_commands_and_dense_rewards(task):
    check(make(task, observation="goal", action="joints", reward="dense"))


def test_so_do_pixels_and_both_render_modes():
    env = make(
        "reach", observation="pixels", image_size=np.array([48, 36]), render_mode="rgb_array"
    )
    assert env.observation_space["pixels"].shape == (36, 48, 3)
    assert env.reset(seed=0)[0]["pixels"].std() > 10
    check(env, renders=True)


@pytest.mark.parametrize("task", TASKS)
def test_the_seed_varies_the_layout(task):
    env = make(task)
    first, other, again = (env.reset(seed=seed)[0] for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    # The goal, and the objects after it, owe nothing to where the tools start.
    layout = np.r_[GOAL, 27 : len(first)]
    assert np.abs(first - other)[layout].max() > 0.005


@pytest.mark.parametrize("action", ["tip", "joints"])
@pytest.mark.parametrize("task", [*SHORT_TASKS, "targets"])
def test_the_expert_succeeds_and_earns_one_for_each_thing_done(task, action):
    *steps, (_, last, terminated, truncated, info) = play(make(task, action=action), seed=3)
    assert (terminated, truncated, info) == (True, False, {"is_success": True})
    assert not any(info["is_success"] for *_, info in steps)
    assert last + sum(step[1] for step in steps) == (12 if task == "targets" else 1)


def test_the_expert_passes_rings_in_mid_air():
    env = make("fls")
    env.reset(seed=0)
    assert any(env.step(env.unwrapped.expert_action())[1] == 1 for _ in range(200))


def test_a_labs_own_exercise_is_an_environment():
    steps = play(gymnasium.make("LapSim/Task-v0", task=OWN, reward="dense"), seed=0)
    assert steps[-1][4]["is_success"]


def test_the_expert_takes_over_from_random_actions_and_asking_it_changes_nothing():
    env, twin = make("lift"), make("lift")
    env.reset(seed=5), twin.reset(seed=5), env.action_space.seed(0)
    for _ in range(20):
        assert np.array_equal(env.unwrapped.expert_action(), env.unwrapped.expert_action())
        action = env.action_space.sample()
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])
    assert any(env.step(env.unwrapped.expert_action())[2] for _ in range(60))


@pytest.mark.parametrize("task", SHORT_TASKS)
def test_idling_is_truncated_without_success(task):
    env = make(task, max_episode_steps=20)
    steps = play(env, 0, lambda _: np.zeros(env.action_space.shape))
    assert steps[-1][1:] == (0.0, False, True, {"is_success": False})


def test_the_tasks_own_time_limit_truncates(tmp_path):
    quick = tmp_path / "quick.py"
    text = OWN.read_text().replace("time_limit = 90.0", "time_limit = 0.5")
    quick.write_text(f"{text}\n    def starts(self, seen):\n        return True\n")
    steps = play(gymnasium.make("LapSim/Task-v0", task=quick), 0, lambda _: np.zeros(10))
    assert len(steps) < 16
    assert steps[-1][2:4] == (False, True)


def test_a_tip_action_moves_the_tip_3_mm_and_more_than_one_is_clipped():
    env = make("reach")
    ends = []
    for push in (0.0, 1.0, 50.0):
        env.reset(seed=0)
        env.step([0, -push, 0, 0, 0])
        ends.append(env.step(np.zeros(5))[0][15:18])
    assert ends[1] - ends[0] == pytest.approx([0, -0.03, 0], abs=0.003)
    assert np.array_equal(ends[1], ends[2])


def test_a_joint_action_is_the_command():
    env = make("reach", action="joints")
    start = env.reset(seed=0)[0]
    wanted = start[5:10] + np.array([0.02, -0.02, -0.02, 0.05, 0.2])
    reached = [env.step(2 * wanted - 1)[0] for _ in range(8)][-1]
    assert reached[5:10] == pytest.approx(wanted, abs=0.002)
    assert reached[:5] == pytest.approx(start[:5], abs=0.002)


def test_dense_rewards_add_up_to_the_way_covered():
    env = make("reach", reward="dense")
    before = np.linalg.norm(env.reset(seed=0)[0][WAY_TO_GOAL])
    steps = play(env, 0)
    after = np.linalg.norm(steps[-1][0][WAY_TO_GOAL])
    assert all(step[1] > 0 for step in steps)
    assert sum(step[1] for step in steps) == pytest.approx(1 + before - after, abs=1e-4)


@pytest.mark.parametrize("reward", ["sparse", "dense"])
@pytest.mark.parametrize("task", SHORT_TASKS)
def test_compute_reward_gives_each_steps_reward_for_a_batch(task, reward):
    env = make(task, observation="goal", reward=reward)
    observations, rewards, *_, infos = zip(*play(env, 1), strict=True)
    goals = ([seen[name] for seen in observations] for name in ("achieved_goal", "desired_goal"))
    assert env.unwrapped.compute_reward(*goals, infos).tolist() == list(rewards)
    if reward == "sparse":
        assert list(rewards) == [info["is_success"] for info in infos]
    assert not hasattr(make(task).unwrapped, "compute_reward")


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_it_runs_in_vector_environments(mode):
    options = {"context": "spawn"} if mode == "async" else {}
    envs = gymnasium.make_vec("LapSim/Reach-v0", 2, mode, options)
    envs.reset(seed=0)
    successes = 0
    for _ in range(15):
        *_, info = envs.step(np.array(envs.call("expert_action")))
        successes += info["is_success"].sum()
    envs.close()
    assert successes == 2


def test_each_episode_is_recorded_and_nothing_else(tmp_path):
    with make("reach", out=tmp_path / "runs") as env:
        assert not (tmp_path / "runs").exists()
        play(env, 0), play(env, 1)
        env.reset()
    assert len([*tmp_path.rglob("bag")]) == len([*tmp_path.rglob("result.json")]) == 2


def test_a_datasets_episode_is_the_recorded_steps_and_can_be_played_again(tmp_path):
    with make("lift", out=tmp_path / "runs") as env:
        steps = play(env, 0)
    assert lapsim("export", tmp_path / "runs", "--lerobot", tmp_path / "set") == 0
    frames = pq.read_table(tmp_path / "set" / "data").to_pydict()
    (seed,) = pq.read_table(tmp_path / "set" / "meta" / "episodes")["lapsim/seed"].to_pylist()
    assert len(frames["action"]) == len(steps)
    env = make("lift", action="joints")
    observation, info = env.reset(options={"layout": seed})
    for state, action in zip(frames["observation.state"], frames["action"], strict=True):
        assert observation[:10] == pytest.approx(state, abs=1e-4)
        observation, *_, info = env.step(2 * np.array(action[5:]) - 1)
    assert info["is_success"]


def test_a_bar_that_was_never_grasped_is_not_placed():
    trainer = api.Trainer("place")
    seen = trainer.reset(0)
    place = trainer._referee._scorer.exercise
    bar = replace(seen.objects.bodies[0], position=place.goal, at_rest=True)
    pushed = api.Snapshot(seen.scene, replace(seen.objects, bodies=(bar,)))
    assert [place.measure(pushed, Totals(grasps=n)).is_met for n in (0, 1)] == [False, True]


class Waiting(api.Exercise):
    """It counts twice, and ends by its own rule."""

    def model(self):
        return "<mujoco/>"

    def update(self, seen):
        self.completed = min(int(self.seconds / 0.2), 2)

    def is_complete(self):
        return self.seconds > 0.6

    def prompt(self):
        return "Wait"


def test_an_exercise_with_no_total_succeeds_only_at_its_end():
    steps = play(gymnasium.make("LapSim/Task-v0", task=Waiting), 0, lambda _: np.zeros(10))
    assert [info["is_success"] for *_, info in steps[-2:]] == [False, True]
    assert [step[1] for step in steps if step[1]] == [1, 1, 1]
    with pytest.raises(LapsimError, match="demonstrate"):
        gymnasium.make("LapSim/Task-v0", task=Waiting, reward="dense")


def test_a_state_whose_size_would_change_is_refused():
    class Varying(Waiting):
        def set_up(self):
            self.balls = 1 + self._setup.seed

        def model(self):
            ball = '<body name="b{0}" pos="0 .0{0} -.1"><freejoint/><geom size=".002"/></body>'
            balls = "".join(map(ball.format, range(1, self.balls + 1)))
            return f"<mujoco><worldbody>{balls}</worldbody></mujoco>"

    with pytest.raises(LapsimError, match="depends on the seed"):
        gymnasium.make("LapSim/Task-v0", task=Varying).reset(options={"layout": 1})


def test_a_config_file_applies(tmp_path):
    (tmp_path / "lab.yaml").write_text("simulator: {vary_layout: false, rig_tools: [left]}")
    env = make("structured", config=tmp_path / "lab.yaml")
    first, other = (env.reset(seed=seed)[0] for seed in (1, 2))
    assert first[27:] == pytest.approx(other[27:], abs=1e-5)
    assert not np.allclose(first[:3], other[:3])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"observation": "pixel"}, "pixels"),
        ({"action": "torque"}, "joints"),
        ({"reward": "shaped"}, "dense"),
        ({"image_size": 84}, "width, height"),
        ({"levle": "practice"}, "did you mean 'level'"),
        ({"task": None}, "no exercise is named"),
    ],
)
def test_a_wrong_option_is_named_with_the_fix(options, words):
    with pytest.raises(LapsimError, match=words):
        gymnasium.make("LapSim/Reach-v0", **options)


@pytest.mark.parametrize("action", [[0] * 4, [np.nan] * 5, None, "up"])
def test_a_wrong_action_is_refused(action):
    env = make("reach").unwrapped
    env.reset(seed=0)
    with pytest.raises(LapsimError, match="not 5 finite numbers"):
        env.step(action)
