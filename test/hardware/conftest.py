from contextlib import ExitStack

import pytest

from lapsim_ros.hardware import serial_port
from lapsim_ros.hardware.families import EMULATED_RIGS, FAMILIES
from support.arms import ArmBench, arms
from support.rig import RigBench, left_tool


@pytest.fixture
def wait_for_replies(monkeypatch):
    """Sets how long the port waits. By default so long that a stalled machine loses no reply."""

    def set_wait(seconds):
        monkeypatch.setattr(serial_port, "_REPLY_MARGIN", seconds)

    set_wait(10.0)
    return set_wait


@pytest.fixture(params=FAMILIES)
def family(request):
    return request.param


@pytest.fixture(params=EMULATED_RIGS)
def kind(request):
    """Every kind of rig on servos."""
    return request.param


@pytest.fixture(params=["dynamixel", "so101"])
def mechanism(request):
    """One kind of rig for each mechanism."""
    return request.param


@pytest.fixture
def make_bench(tmp_path, wait_for_replies):
    with ExitStack() as stack:

        def make(family="dynamixel", joints=None, real_time=False, **top):
            if family == "so101":
                return stack.enter_context(ArmBench(tmp_path, arms(joints, **top)))
            entries = left_tool(family, joints, **top)
            return stack.enter_context(RigBench(tmp_path, entries, real_time=real_time))

        yield make
