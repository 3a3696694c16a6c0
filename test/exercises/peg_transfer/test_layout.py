import itertools
import math

import pytest

from lapsim_ros.core.geometry.fit import misfits
from lapsim_ros.core.parameters import build
from lapsim_ros.exercises.peg_transfer.layout import varied
from lapsim_ros.sim.box import BoxSettings

TIGHT = {"board.left_peg_x": (-0.029, -0.0145) * 3}


@pytest.mark.parametrize("values", [{}, TIGHT])
def test_varied_pegs_keep_their_side_their_room_and_their_reach(values):
    box = build(BoxSettings, values).describe("assisted")
    for seed in range(30):
        seats = varied(box, seed).seats
        assert [seat.x < 0 for seat in seats] == [True] * 6 + [False] * 6
        assert min(itertools.starmap(math.dist, itertools.combinations(seats, 2))) >= 0.0142
        assert misfits(varied(box, seed)) == []
