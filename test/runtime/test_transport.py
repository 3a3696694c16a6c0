import shutil
from pathlib import Path

import pytest

from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.transport import reads_pictures, transport_environment

JAZZY, KILTED = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"


def reads_shared_memory(current, node):
    added = transport_environment(current, pictures=reads_pictures(node, current))
    return "defaultUnicast" not in Path(added[KILTED]).read_text()


@pytest.mark.parametrize(
    ("given", "readers"),
    [
        ({}, ["hand_tracker", "viewer"]),
        ({"input": "keyboard"}, []),
        ({"headless": True}, ["hand_tracker"]),
        ({"headless": True, "record_camera": True}, ["hand_tracker", "recorder"]),
    ],
)
def test_only_nodes_that_read_pictures_depend_on_shared_memory(given, readers):
    plan = make_plan("run", given)
    assert [n for n in plan.nodes if reads_shared_memory(plan.environment(n), n)] == readers


def test_a_users_own_profile_wins_but_the_one_exported_for_a_driver_does_not(tmp_path):
    assert not {JAZZY, KILTED} & transport_environment({KILTED: "own.xml"}).keys()
    checkouts = shutil.copy(transport_environment({})[KILTED], tmp_path)
    assert reads_shared_memory({KILTED: checkouts}, "hand_tracker")
    assert not reads_shared_memory(transport_environment({}, pictures=True), "simulator")


@pytest.mark.parametrize(("rclpy", "given"), [("7.1.5", True), ("9.1.2", False)])
def test_kilted_is_not_given_the_variable_that_it_warns_of(monkeypatch, rclpy, given):
    monkeypatch.setattr("importlib.metadata.version", lambda _package: rclpy)
    assert (JAZZY in transport_environment({})) is given


@pytest.mark.parametrize("domain", [0, 232])
def test_each_start_draws_a_port_of_its_own_domain(domain):
    draws = (transport_environment({"ROS_DOMAIN_ID": str(domain)}) for _ in range(500))
    offsets = {int(added["LAPSIM_PORT_OFFSET"]) for added in draws}
    assert len(offsets) > 25
    assert all(offset % 2 for offset in offsets)  # discovery has the even ones
    assert max(offsets) + 2 * 31 < min(250, 2**16 - 7400 - 250 * domain)
