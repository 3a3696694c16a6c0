import math

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.fit import misfits
from lapsim_ros.core.parameters import build
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.settings import GRASP_MODES
from support.scripted_world import LEFT, ScriptedWorld, moved

ANOTHER_BOX = {
    "box.tools.left_pivot": (-0.09, -0.04, 0.13),
    "box.tools.right_pivot": (0.09, -0.04, 0.13),
    "box.tools.left_neutral": (-0.3, 0.33, 0.22),
    "box.tools.right_neutral": (0.3, 0.33, 0.22),
    "box.tools.pitch_range": (-0.1, 0.7),
    "box.tools.insertion_range": (0.12, 0.32),
    "box.board.top": (0.0, 0.042, -0.11),
    "box.board.size": (0.13, 0.09, 0.01),
    "box.board.left_peg_x": (-0.04, -0.02),
    "box.board.left_peg_y": (0.025, 0.055),
    "box.board.right_peg_x": (0.04, 0.005),
    "box.board.right_peg_y": (0.025, 0.03),
    "box.board.peg_radius": 0.0015,
    "box.board.peg_height": 0.01,
    "box.endoscope.position": (0.0, -0.12, 0.05),
}


@pytest.mark.parametrize("grasp", GRASP_MODES)
def test_a_ring_changes_pegs_in_another_box(grasp):
    scripted = ScriptedWorld(grasp, seats=(0, 1), **ANOTHER_BOX)
    assert misfits(scripted.description) == []
    seat = scripted.description.seats[3]
    assert seat == pytest.approx((0.005, 0.03, -0.108))
    (scripted.grip if grasp == "friction" else scripted.pick)(LEFT, 0)
    for height in (18, 7):
        scripted.bring(LEFT, 0, moved(seat, z=height))
    scripted.jaw(LEFT, 1.0)
    scripted.wait(0.5)
    assert scripted.ring().seat == 3
    assert math.dist(scripted.ring().position, seat) < 0.003


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"tools.yaw_range": (0.5, -0.5)}, "yaw_range is empty"),
        ({"tools.left_neutral": (-0.3, 0.2, 0.3)}, "left_neutral is outside the joint ranges"),
        ({"tools.right_pivot": (0.085, 0.0, 0.07)}, "right tool would start below the pegs"),
        ({"tools.left_pivot": (0.085, 0.0, 0.12)}, "touching or crossed"),
        ({"tools.left_neutral": (-0.6, 0.2, 0.21)}, "touching or crossed"),
        ({"board.left_peg_x": (-0.03,)}, "lists 1, 6, 6, 6 peg coordinates"),
        ({"board.size": (0.07, 0.086, 0.008)}, "would overhang"),
        ({"board.left_peg_x": (-0.02, -0.014) * 3}, "too near another"),
        ({"endoscope.position": (0.0, 0.042, 0.1)}, "looks straight down"),
    ],
)
def test_a_box_that_cannot_be_built_is_refused(values, cause):
    with pytest.raises(LapsimError, match=cause):
        build(BoxSettings, values)
