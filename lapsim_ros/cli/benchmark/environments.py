"""Time the Gymnasium environments under random actions, as a policy starts its training."""

import time

import gymnasium

import lapsim_ros.env  # noqa: F401 - registers them
from lapsim_ros.learning.actions import KINDS

_STEPS = 3000


def measure_environments() -> dict[str, float]:
    """Return the steps a CPU second of two short tasks, for each kind of action."""
    return {
        f"{name.lower()}_{action}_steps_per_cpu_second": _steps_per_cpu_second(name, action)
        for name in ("Reach", "Lift")
        for action in KINDS
    }


def _steps_per_cpu_second(name: str, action: str) -> float:
    """Count the resets and the drawing of the actions too."""
    with gymnasium.make(f"LapSim/{name}-v0", action=action) as env:
        env.action_space.seed(0)
        start = time.process_time()
        env.reset(seed=0)
        for _ in range(_STEPS):
            _, _, terminated, truncated, _ = env.step(env.action_space.sample())
            if terminated or truncated:
                env.reset()
        seconds = time.process_time() - start
    return _STEPS / seconds
