import platform
import sys

import pytest

from lapsim_ros.core import system
from lapsim_ros.core.errors import LapsimError


def test_a_missing_library_is_named_with_its_apt_package(monkeypatch):
    monkeypatch.setitem(system.LIBRARIES, "libabsent.so.9", "libabsent9")
    with pytest.raises(LapsimError, match=r"lacks libabsent.so.9; .*apt install libabsent9`"):
        system.require_packages(system.missing_libraries())


def test_a_missing_compiler_is_named_with_its_apt_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert system.missing_build_tools()["a C++ compiler"] == "g++"


def test_a_processor_without_wheels_is_refused(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    with pytest.raises(LapsimError, match="Linux on aarch64"):
        system.require_wheel_platform()


def test_without_ros_keeps_what_only_configures_it():
    sourced = {"PYTHONPATH": "/opt/ros", "AMENT_PREFIX_PATH": "/opt/ros", "ROS_DOMAIN_ID": "7"}
    assert system.without_ros(sourced) == {"ROS_DOMAIN_ID": "7"}


def test_the_wheels_refuse_a_sourced_distribution_but_not_a_workspace(monkeypatch, tmp_path):
    monkeypatch.setattr(system, "ros_is_wheels", lambda: True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path}:{sys.prefix}:")
    system.require_one_ros()
    (tmp_path / "share" / "rclpy").mkdir(parents=True)
    with pytest.raises(LapsimError, match=f"{tmp_path} is sourced"):
        system.require_one_ros()


def test_a_colcon_install_asks_to_be_sourced(monkeypatch):
    monkeypatch.setattr(system, "find_spec", lambda name: name == "lapsim_ros.msg" or None)
    with pytest.raises(LapsimError, match=r"source install/setup\.bash"):
        system.require_one_ros()


def test_an_install_without_messages_is_not_helped_by_sourcing_ros(monkeypatch):
    monkeypatch.setattr(system, "find_spec", lambda name: name == "rclpy" or None)
    system.refuse_second_ros()
    with pytest.raises(LapsimError, match=r"^watching needs ROS, .* none; add --fast, or install"):
        system.require_one_ros("watching", instead="add --fast")


@pytest.mark.parametrize(("distribution", "can_build"), [("jazzy", True), ("humble", False)])
def test_colcon_is_advised_only_where_it_can_work(monkeypatch, tmp_path, distribution, can_build):
    (tmp_path / "share" / "rclpy").mkdir(parents=True)
    monkeypatch.setattr(system, "ros_is_wheels", lambda: True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", distribution)
    with pytest.raises(LapsimError, match="no ROS sourced") as refusal:
        system.require_one_ros()
    assert ("or build with colcon" in str(refusal.value)) == can_build
