"""Fixtures that tests of every package use."""

from pathlib import Path

import pytest

from lapsim_ros.settings.box import BoxSettings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def description():
    return BoxSettings().describe("snap")


@pytest.fixture
def ros(tmp_path):
    """Real processes and a probe, in a ROS domain of this test's own."""
    from support.ros import RosHarness

    with RosHarness(tmp_path) as harness:
        yield harness
