from types import SimpleNamespace

import pytest

from lapsim_ros.cli.benchmark import graph
from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec
from lapsim_ros.runtime.ros.stopwatch import Arrival
from support.hands import frame


def test_only_frames_with_a_hand_count_as_tracked_and_a_stall_shows():
    one, none = (len(Codec("lapsim").encode(f)) for f in (frame(0, None), frame(0, None, None)))
    stamps = [index / 10 for index in range(20)]
    later = [Arrival(stamp + 0.02, stamp, 0) for stamp in stamps]
    arrivals = {
        topics.HANDS: [Arrival(t + 0.01, t, one if t < 1 else none) for t in stamps],
        graph._COMMAND: later,
        graph._SETPOINT: later,
        topics.ENDOSCOPE_IMAGE: later[:5] + later[12:],
    }
    figures = graph.latencies(SimpleNamespace(arrivals=arrivals), 0.0, 2.25)
    assert figures["tracked_fps"] == 5
    assert figures["frame_to_setpoint_ms"] == pytest.approx(20)
    assert figures["endoscope_longest_gap_ms"] == pytest.approx(800)
