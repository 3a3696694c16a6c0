import itertools

import numpy as np
import pytest

from lapsim_ros.core.geometry.reach import solve
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.reach.routes import Routes
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.surface_file import load_surface
from lapsim_ros.sim.box import BoxSettings
from support.surfaces import hill_height, write_hill

UP = Point(0.0, 0.0, 1.0)


@pytest.fixture
def description():
    return BoxSettings().describe("assisted")


def test_a_peg_is_in_the_way_of_one_tool_only(description):
    routes = Routes(description, board_surface(description))
    beside_a_peg = Point(0.038, 0.043, -0.11)
    assert routes.assess(Side.LEFT, beside_a_peg, UP).limits == ("surface",)
    assert routes.assess(Side.RIGHT, beside_a_peg, UP).limits == ()


def test_a_surface_cannot_be_reached_from_behind(description):
    routes = Routes(description, board_surface(description))
    assert routes.assess(Side.LEFT, Point(0, 0.04, -0.09), Point(0, 0, -1)).limits == ("surface",)


@pytest.mark.parametrize("side", Side)
def test_routes_clear_the_surface_and_stay_within_the_limits(description, tmp_path, side):
    routes = Routes(description, load_surface(write_hill(tmp_path), description))
    places = [(-25, 0), (25, 0), (0, 0), (0, 28), (0, -28)]
    stops = [np.array([x, y + 42, hill_height(x, y) - 101]) / 1000 for x, y in places]
    assert not any(routes.assess(side, Point(*stop), UP).limits for stop in stops)
    for start, goal in itertools.pairwise([routes.parking[side], *stops]):
        waypoints = [start, *routes.between(side, start, goal)]
        assert waypoints[-1] is goal
        path = np.vstack([np.linspace(*leg, 10) for leg in itertools.pairwise(waypoints)])
        x, y, z = path.T * 1000
        assert (z > hill_height(x, y - 42) - 103 + 1.9).all()
        assert not any(solve(description, side, Point(*place), UP).limits for place in path)
