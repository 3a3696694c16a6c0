"""Learn Reach by reinforcement, and save the model as reach.zip. It needs stable-baselines3."""

import sys
import time

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import lapsim_ros.env  # noqa: F401 - registers the environments

STEPS, TRIALS = 40_000, 200
seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0

torch.set_num_threads(1)  # The network is too small to gain from more.
start = time.monotonic()
training = make_vec_env("LapSim/Reach-v0", n_envs=4, seed=seed, env_kwargs={"reward": "dense"})
model = PPO("MlpPolicy", training, n_steps=256, batch_size=128, gamma=0.9, seed=seed)
model.learn(STEPS).save("reach.zip")
print(f"trained for {STEPS} steps in {time.monotonic() - start:.0f} s")

env, successes = gymnasium.make("LapSim/Reach-v0"), 0
for trial in range(TRIALS):
    observation, info = env.reset(seed=1_000_000 + trial)  # layouts that training did not see
    terminated = truncated = False
    while not (terminated or truncated):
        action, _ = model.predict(observation, deterministic=True)
        observation, _, terminated, truncated, info = env.step(action)
    successes += info["is_success"]
print(f"{successes} of {TRIALS} succeeded")
