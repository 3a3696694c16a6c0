from dataclasses import replace

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.task import Goal
from support.scenes import first_scene, ring_on, tool_at, view_of

GOALS = (Goal(ring=0, seats=(6, 7)), Goal(ring=1, seats=(8, 9)))


def carrying(description, seat_below):
    return first_scene(
        description,
        rings=(ring_on(description, 0, holders=(Side.LEFT,), seat_below=seat_below),),
        left=tool_at(description, Side.LEFT, ring_in_reach=0),
        right=tool_at(description, Side.RIGHT, ring_in_reach=0),
    )


def circles(description, scene, aids=True):
    """Each circle's seat, whether it is filled, and its colour."""
    return {
        (description.seats.index(c.position), not c.line_width, tuple(round(255 * v) for v in rgb))
        for c in view_of(description, scene, GOALS, aids).circles
        for rgb in [c.rgba[:3]]
    }


def test_aids_show_the_held_rings_goals_its_landing_and_the_receivers_reach(description):
    assert circles(description, carrying(description, 7)) == {
        (6, False, palette.object_colour(0)),
        (7, True, palette.SIDES[Side.LEFT]),
        (0, False, palette.SIDES[Side.RIGHT]),
    }


def test_a_peg_that_would_not_count_is_grey(description):
    assert (8, True, palette.MUTED) in circles(description, carrying(description, 8))


def test_a_peg_that_is_taken_is_no_goal(description):
    scene = carrying(description, 7)
    scene = replace(scene, rings=(*scene.rings, ring_on(description, 7)))
    on_pegs = {circle for circle in circles(description, scene) if circle[0]}
    assert on_pegs == {(6, False, palette.object_colour(0)), (7, True, palette.MUTED)}


def test_without_aids_nothing_is_marked(description):
    view = view_of(description, carrying(description, 7), GOALS, aids=False)
    assert (view.circles, view.tints) == ((), {})
