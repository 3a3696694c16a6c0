import pytest

from lapsim_ros.core.geometry.fit import misfits
from lapsim_ros.core.parameters import build
from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.sim.settings import GRASP_MODES


@pytest.mark.parametrize("grasp", GRASP_MODES)
def test_the_default_box_fits(grasp):
    assert misfits(BoxSettings().describe(grasp)) == []


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"tools.insertion_range": (0.12, 0.23)}, "left pegs 4, 5, 6 are beyond the left tool"),
        ({"endoscope.target": (0.04, 0.042, -0.099)}, "out of view"),
        ({"tools.right_neutral": (0.3, 0.2, 0.13)}, "the right tool starts outside the view"),
        ({"tools.left_neutral": (0.0, 0.2, 0.2)}, "the left tool starts outside the workspace"),
    ],
)
def test_a_misfit_is_named(values, cause):
    assert cause in "\n".join(misfits(build(BoxSettings, values).describe("assisted")))
