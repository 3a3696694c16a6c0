"""A policy with nothing to learn: `lapsim run --task reach --policy examples/reach_policy.py`."""

import numpy as np

WAY_TO_GOAL = slice(23, 26)  # of the state, in decimetres
GAIN = 15.0


def act(observation: np.ndarray) -> list[float]:
    """Move the tip towards the goal, with no roll and the jaws half open."""
    return [*(GAIN * observation[WAY_TO_GOAL]), 0.0, 0.0]
