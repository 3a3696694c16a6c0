import math

import pytest

from lapsim_ros.core.types.basics import Joints, Point, Quaternion, Side
from lapsim_ros.core.types.scene import Obstacle
from lapsim_ros.exercises.peg_transfer.model import peg_board
from lapsim_ros.sim.bodies import Bodies, Pose
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.mechanics import Start
from support.scripted_world import LEFT, RIGHT, ScriptedWorld, moved

# The right jaws stand closed between a ring and its peg, and a left jaw is driven between them.
START = {
    LEFT: Joints(-0.34792, 0.08041, 0.21529, -1.121, 0.3066),
    RIGHT: Joints(0.39571, 0.09121, 0.23317, 0.953, 0.0),
}
DRIVEN = {
    LEFT: Joints(-0.41, 0.0706, 0.2227, -1.0, 0.12),
    RIGHT: Joints(0.373, 0.15, 0.2364, 1.1, 0.0),
}


def bodies_of(description, poses, seats):
    return Bodies(Start(dict.fromkeys(Side, description), poses, peg_board(description, seats)))


def test_a_wedged_jaw_slips_and_then_has_its_friction_again():
    description = BoxSettings().describe("friction")
    bodies = bodies_of(description, START, [1])
    friction = bodies.model.geom_friction.copy()
    bodies.put(0, Pose(Point(-0.01241, 0.02158, -0.1103), Quaternion()))
    for side in Side:
        bodies.limit_jaws(side, 2.0, 0.3)
    for _ in range(30):
        bodies.step(DRIVEN, 4)
        on_tools = [touch for touch in bodies.points if touch.part.side is LEFT]
        assert sum(touch.force for touch in on_tools) < 50
    assert bodies.jaws_relieved
    for _ in range(30):
        bodies.step({side: pose._replace(insertion=0.19) for side, pose in START.items()}, 16)
    assert (bodies.model.geom_friction == friction).all()


def test_the_firmest_grip_and_a_ram_into_a_peg_make_no_jaw_slip():
    scripted = ScriptedWorld("friction")
    scripted.grip(LEFT, 2)
    scripted.jaw(RIGHT, 0.0)
    for x in (9, -9):
        peg = moved(scripted.description.seats[9], x=x)
        scripted.aim(RIGHT, peg, depth=scripted.description.jaw_length, seconds=0.02)
        scripted.wait(0.5)
    assert scripted.ring(2).holders == (LEFT,)
    assert any(
        c.other is Obstacle.PEG and c.tool is RIGHT for s in scripted.scenes for c in s.contacts
    )
    assert not scripted.world.jaws_relieved


@pytest.mark.parametrize("degrees", range(40, 44))
def test_jaws_that_are_flung_open_stay_near_their_end_stops(degrees):
    description = BoxSettings().describe("friction")
    poses = {side: description.neutral(side)._replace(jaw=math.radians(degrees)) for side in Side}
    bodies = bodies_of(description, poses, [])
    bodies.limit_jaws(LEFT, 0.2, 0.3)
    bodies.data.qvel[4:6] = 40.0
    for _ in range(20):
        bodies.step(
            {side: pose._replace(jaw=description.high.jaw) for side, pose in poses.items()}, 1
        )
        assert math.degrees(bodies.tools[LEFT].jaw) < 65
