import random

import numpy as np
import pytest

from lapsim_ros.api import Side, Snapshot, load_run
from lapsim_ros.core.geometry.shapes import outline
from lapsim_ros.exercises.wire import moves
from support.playing import Player
from support.runs import lapsim

LEFT, RIGHT = Side


def make(player, planned):
    """Make a demonstrator's moves with a perfect hand."""
    for move in list(planned):
        if move.roll is not None:
            player.rolls[move.side] = move.roll
        player.go(move.side, move.point, seconds=0.6 if move.stop else 0.2)
        if move.jaw is not None:
            player.go(move.side, jaw=move.jaw, seconds=0.3)


def seen(player):
    return Snapshot(player.seen.scene, player.seen.objects)


def holding(seed=0, level="standard"):
    player = Player("wire", seed, level=level)
    player.go(RIGHT, player.exercise.on_board(0.04, 0.0, 0.035))
    make(player, moves.take(seen(player), LEFT, player.exercise._ring_radius, 0.0))
    assert player.body("ring").holders == (LEFT,)
    return player


def carry(player, side, share):
    course = player.exercise._course
    make(player, moves.carry(seen(player), side, course, share * course.length))
    return player.seen.status.totals.objects_completed


def test_a_perfect_hand_touches_nothing_if_it_rolls():
    player = holding()
    assert carry(player, LEFT, 0.5) == 4
    assert player.metrics == {"touches": 0, "touching": 0}


@pytest.mark.parametrize("seed", range(3))
def test_without_roll_the_ring_meets_the_wire(seed):
    player = holding(seed)
    course, jaws = player.exercise._course, player.places[LEFT]
    grip = [jaw - centre for jaw, centre in zip(jaws, player.body("ring").position, strict=True)]
    for corner in course.corners[:21]:
        player.go(LEFT, [a + b for a, b in zip(corner, grip, strict=True)], seconds=0.3)
    assert player.metrics["touches"] >= 2


def test_dragging_the_ring_is_no_way_to_avoid_touches():
    player = holding(level="practice")
    course, jaws = player.exercise._course, player.places[LEFT]
    for corner in course.corners[:21]:
        place = [a + b - c for a, b, c in zip(jaws, corner, course.corners[0], strict=True)]
        player.go(LEFT, place, up=-0.002, seconds=0.2)
    assert player.metrics["touches"] >= 4
    assert player.metrics["touching"] > 2


def test_the_left_tool_alone_gets_no_further_than_the_middle():
    player = holding(level="practice")
    assert carry(player, LEFT, 0.8) == 4
    assert player.seen.status.prompt.startswith("Close the right jaws")


def test_letting_go_is_a_drop_and_no_hand_off():
    player = holding(level="practice")
    carry(player, LEFT, 0.5)
    make(player, moves.let_go(seen(player), LEFT))
    make(player, moves.take(seen(player), RIGHT, player.exercise._ring_radius, 0.0))
    assert player.body("ring").holders == (RIGHT,)
    assert carry(player, RIGHT, 0.8) == 4
    assert (player.seen.status.totals.drops, player.metrics["touches"]) == (1, 1)


@pytest.mark.parametrize("level", ["practice", "standard"])
def test_no_yank_takes_the_ring_off_the_wire(level):
    player, chance = holding(level=level), random.Random(level)
    shapes = player.trainer._session.model().shapes
    lines = [outline(shape)[0] for shape in shapes if not shape.body]
    wire = np.concatenate([np.linspace(*line, 20) for line in lines])
    for _ in range(40):
        place = (
            chance.uniform(-0.045, 0.045),
            chance.uniform(-0.035, 0.03),
            chance.uniform(0, 0.055),
        )
        player.go(LEFT, player.exercise.on_board(*place), roll=chance.uniform(-3, 3), seconds=0.5)
        gap = np.linalg.norm(wire - player.body("ring").position, axis=1).min()
        assert gap < player.exercise._ring_radius


@pytest.mark.parametrize("level", ["practice", "standard"])
def test_a_ring_that_is_let_go_at_the_post_stays_on_the_wire(level):
    player = holding(level=level)
    x, y, z = player.places[LEFT]
    player.go(LEFT, (x - 0.014, y, z), seconds=1.0)
    player.go(LEFT, jaw=1.0, seconds=1.5)
    assert player.exercise._course.locate(player.body("ring").position)[1] < 0.01
    assert player.body("ring").position.z > player.exercise.on_board(0, 0, 0.006).z


def test_the_transfer_runs_from_the_left_tools_grasp_through_the_hand_off(tmp_path):
    assert lapsim("demo", "--fast", "--task", "wire", "--level", "practice", "--out", tmp_path) == 0
    run = load_run(tmp_path)
    (transfer,) = run.transfers
    assert (transfer["handoffs"], transfer["time"]) == (
        1,
        pytest.approx(run.metrics["time"], abs=1),
    )
