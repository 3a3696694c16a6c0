"""Learn Lift by cloning the demonstrator's behaviour, and save it as lift.pt. It needs torch."""

import sys
import time
from collections.abc import Callable

import gymnasium
import numpy as np
import torch

import lapsim_ros.env  # noqa: F401 - registers the environments

DEMONSTRATIONS, UPDATES, TRIALS = 200, 4000, 200
NOISE = 0.3  # It pushes the demonstrator off its path, so that it also shows how to come back.
seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0

env, chance = gymnasium.make("LapSim/Lift-v0"), np.random.default_rng(seed)
states, actions = [], []


def play(policy: Callable[[np.ndarray], np.ndarray], layout: int) -> bool:
    """Play one episode, and tell whether it succeeded."""
    observation, info = env.reset(seed=layout)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, info = env.step(policy(observation))
    return info["is_success"]


def demonstrate(observation: np.ndarray) -> np.ndarray:
    """Note what the demonstrator would do, and do nearly that."""
    action = env.unwrapped.expert_action()
    states.append(observation)
    actions.append(action)
    return action + chance.normal(0.0, NOISE, action.shape)


torch.set_num_threads(1)  # The network is too small to gain from more.
torch.manual_seed(seed)
start = time.monotonic()
for number in range(DEMONSTRATIONS):
    play(demonstrate, DEMONSTRATIONS * seed + number)
x, y = torch.tensor(np.array(states)), torch.tensor(np.array(actions))

network = torch.nn.Sequential(
    torch.nn.BatchNorm1d(x.shape[1], eps=1e-3, affine=False),  # standardises the inputs
    torch.nn.Linear(x.shape[1], 128),
    torch.nn.ReLU(),
    torch.nn.Linear(128, 128),
    torch.nn.ReLU(),
    torch.nn.Linear(128, y.shape[1]),
)
optimiser = torch.optim.Adam(network.parameters())
for batch in torch.randint(len(x), (UPDATES, 256)):
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(network(x[batch]), y[batch]).backward()
    optimiser.step()
torch.save(network.eval().requires_grad_(False), "lift.pt")
print(f"learnt from {len(x)} steps in {time.monotonic() - start:.0f} s")

# These are layouts that no demonstration had.
successes = sum(
    play(lambda state: network(torch.tensor(state[None]))[0].numpy(), 1_000_000 + trial)
    for trial in range(TRIALS)
)
print(f"{successes} of {TRIALS} succeeded")
