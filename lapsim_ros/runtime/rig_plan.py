"""What a plan checks of a rig and of leader arms, before any node opens a port."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.exercises.catalogue import TASKS, find_exercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.hardware.driver import RigError
from lapsim_ros.hardware.mechanism import Mechanism, mechanisms
from lapsim_ros.hardware.rig import Rig
from lapsim_ros.hardware.so101.leader import load_leaders
from lapsim_ros.sim.settings import SimulatorSettings


def check_hardware(
    settings: Mapping[str, Any], rig: Rig | None, exercise: type[Exercise] | None
) -> None:
    """Refuse an exercise that the rig cannot reach, and leaders that cannot be used beside it."""
    leaders = load_leaders(settings["leader"].file).devices if "leader" in settings else ()
    if rig is None or "servo_bridge" not in settings:
        return
    file = settings["servo_bridge"].rig
    with prefix_errors(file):
        rig.refuse_leaders()
    if shared := {*map(os.path.realpath, leaders)} & {*map(os.path.realpath, rig.devices)}:
        raise LapsimError(
            f"--leaders and --rig both name the port {min(shared)}; "
            "import the leader arms into a file of their own"
        )
    if exercise and (simulator := settings.get("simulator")):
        with prefix_errors(file):
            _check_reach(mechanisms(rig).values(), exercise, simulator)


def unreachable_tasks(rig: Rig, simulator: SimulatorSettings) -> tuple[str, ...]:
    """Return the built-in tasks whose box the rig must not work in."""
    tools, refused = mechanisms(rig).values(), []
    for task in TASKS:
        try:
            _check_reach(tools, find_exercise(task), simulator)
        except RigError:
            refused.append(task)
    return tuple(refused)


def _check_reach(
    tools: Iterable[Mechanism], exercise: type[Exercise], simulator: SimulatorSettings
) -> None:
    description = replace(exercise.describe_box(simulator), seats=())  # Pegs are only virtual.
    for mechanism in tools:
        mechanism.check_reach(description, simulator.box.describe(simulator.grasp))
