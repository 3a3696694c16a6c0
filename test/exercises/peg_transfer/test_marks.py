from dataclasses import replace

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.marks import Marks, marks_for
from support.scenes import first_scene, ring_on, tool_at

GOALS = (Goal(ring=0, seats=(6, 7)), Goal(ring=1, seats=(8, 9)))


def carrying(description, seat_below):
    return first_scene(
        description,
        rings=(ring_on(description, 0, holders=(Side.LEFT,), seat_below=seat_below),),
        left=tool_at(description, Side.LEFT, ring_in_reach=0),
        right=tool_at(description, Side.RIGHT, ring_in_reach=0),
    )


def test_aids_show_the_held_rings_goals_its_landing_and_the_receivers_reach(description):
    marks = marks_for(carrying(description, 7), GOALS, aids=True)
    assert set(marks.goal_pegs) == {6, 7}
    assert marks.landing_pegs == {7: palette.SIDES[Side.LEFT]}
    assert marks.rings_in_reach == {0: palette.SIDES[Side.RIGHT]}


def test_a_peg_that_would_not_count_is_grey(description):
    assert marks_for(carrying(description, 8), GOALS, aids=True).landing_pegs == {8: palette.MUTED}


def test_a_peg_that_is_taken_is_no_goal(description):
    scene = carrying(description, 7)
    scene = replace(scene, rings=(*scene.rings, ring_on(description, 7)))
    marks = marks_for(scene, GOALS, aids=True)
    assert (set(marks.goal_pegs), marks.landing_pegs) == ({6}, {7: palette.MUTED})


def test_without_aids_nothing_is_marked(description):
    assert marks_for(carrying(description, 7), GOALS, aids=False) == Marks()
