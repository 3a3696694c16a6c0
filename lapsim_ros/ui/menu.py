"""What the window's menu and the page's start offer: the exercises, and how hands steer."""

from pathlib import Path
from typing import NamedTuple

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.exercises.catalogue import BUILT_IN, find_exercise, picture_of, task_name
from lapsim_ros.exercises.checks import check_grasp, check_hands, check_reachable
from lapsim_ros.ui import wording
from lapsim_ros.ui.bindings import Rows
from lapsim_ros.ui.situation import Situation


class Offer(NamedTuple):
    """An exercise on the menu. `refusal` says why this run cannot play it, if it cannot."""

    name: str
    task: str  # as the referee's parameter takes it
    title: str
    summary: str
    levels: tuple[str, ...]
    picture: Path | None
    has_demonstrator: bool
    refusal: str


def offers(situation: Situation, task_file: str) -> tuple[Offer, ...]:
    """Return the exercises, easiest first. A lab's own comes last."""
    tasks = {task_name(task): task for task in (*BUILT_IN, task_file) if task}
    return tuple(_offer(situation, name, task) for name, task in tasks.items())


def hand_moves(situation: Situation) -> Rows:
    """Return each move of a hand, with what its tool does."""
    trocar = situation.setting("command_mapper.fulcrum", True)
    fist = situation.setting("command_mapper.jaw") == "fist"
    sideways = "the other way, as through a trocar" if trocar else "with your hand"
    upwards = "comes nearer or goes further" if trocar else "goes further or comes nearer"
    return (
        ("Move right or left", f"The tip moves {sideways}"),
        ("Move up or down", f"The tip {upwards}"),
        ("Move away from the camera", "The tool goes in, towards the board"),
        ("Twist your hand", "The tool rolls"),
        ("Make a fist" if fist else "Pinch thumb and index finger", "The jaws close"),
    )


def _offer(situation: Situation, name: str, task: str) -> Offer:
    exercise, refusal = find_exercise(task), ""
    try:
        check_hands(exercise, name, situation.setting("referee.hands", "both"))
        check_reachable(name, situation.setting("servo_bridge.unreachable", ()))
        if situation.description:
            check_grasp(exercise, name, situation.description.grasp)
    except LapsimError as error:
        cause = str(error).partition(";")[0]  # The fix is not the trainee's.
        refusal = cause.replace(f"task '{name}'", "Not in this run: it")
    return Offer(
        name=name,
        task=task,
        title=wording.task_heading(name),
        summary=exercise.catalogue_line(),
        levels=exercise.levels,
        picture=picture_of(task),
        has_demonstrator=exercise.has_demonstrator(),
        refusal=refusal,
    )
