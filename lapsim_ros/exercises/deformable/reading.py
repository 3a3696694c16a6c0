"""What rules and demonstrators read from a snapshot of cloth, thread and instruments."""

import numpy as np

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.objects import DeformableState, ObjectStates, Snapshot, Touch


def state_of(objects: ObjectStates, name: str) -> DeformableState:
    """Return a cloth or a strand by its name."""
    return next(state for state in objects.deformables if state.name == name)


def points_of(objects: ObjectStates, name: str) -> Points:
    """Return the particles of a cloth or a strand."""
    return np.array(state_of(objects, name).points).reshape(-1, 3)


def touch_of(objects: ObjectStates, one: str, other: str) -> Touch | None:
    """Return where and how hard two things touch. A tool touches only what it holds."""
    pair = {one, other}
    return next((touch for touch in objects.touches if {touch.first, touch.second} == pair), None)


def held_by(seen: Snapshot, side: Side) -> str:
    """Return the name of what a tool holds; empty for nothing."""
    things = {soft.name for soft in seen.objects.deformables}
    things |= {body.name for body in seen.objects.bodies}
    return min(seen.touching(side) & things, default="")


def instrument(seen: Snapshot, side: Side) -> str:
    """Return the name of the instrument in a hand."""
    return min(seen.touching(side) - {held_by(seen, side)}, default="")
