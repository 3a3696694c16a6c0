"""What must hold for every environment."""

import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lapsim_ros.env  # noqa: F401
from lapsim_ros.api import LapsimError
from lapsim_ros.exercises.catalogue import SHORT_TASKS, TASKS

OWN = Path(__file__).parents[2] / "examples" / "own_exercise.py"
GOAL, WAY_TO_GOAL = slice(20, 23), slice(23, 26)


def make(task, **options):
    return gymnasium.make(f"LapSim/{task.title()}-v0", **options)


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
    env = make("reach", observation="pixels", image_size=(48, 36), render_mode="rgb_array")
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
    assert len([*tmp_path.rglob("result.json")]) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"observation": "pixel"}, "pixels"),
        ({"action": "torque"}, "joints"),
        ({"reward": "shaped"}, "dense"),
        ({"image_size": 84}, "width, height"),
    ],
)
def test_a_wrong_option_is_named_with_the_fix(options, words):
    with pytest.raises(LapsimError, match=words):
        make("reach", **options)


@pytest.mark.parametrize("action", [[0] * 4, [np.nan] * 5, None, "up"])
def test_a_wrong_action_is_refused(action):
    env = make("reach").unwrapped
    env.reset(seed=0)
    with pytest.raises(LapsimError, match="not 5 finite numbers"):
        env.step(action)
