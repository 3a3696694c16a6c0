"""Cyclone DDS and Zenoh have no wheels, so these check the advice and not the delivery."""

import socket

import pytest

from lapsim_ros.cli.checks import middleware
from lapsim_ros.cli.checks.finding import Verdict
from lapsim_ros.core import system
from lapsim_ros.core.errors import LapsimError


@pytest.fixture
def findings_under(monkeypatch, tmp_path):
    """The findings on a sourced distribution that has both, and where delivery fails."""

    def fail(_check, advice, fix):
        raise LapsimError(advice)

    for name in ("rmw_cyclonedds_cpp", "rmw_zenoh_cpp"):
        (tmp_path / "share" / name).mkdir(parents=True)
    monkeypatch.setattr(system, "ros_is_wheels", lambda: False)
    monkeypatch.setattr(middleware, "run_isolated", fail)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", "kilted")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")

    def findings(name):
        monkeypatch.setenv("RMW_IMPLEMENTATION", name)
        return {finding.subject: finding for finding in middleware.check_middleware()}

    return findings


def test_cyclone_gets_its_own_checks_and_fixes(findings_under):
    findings = findings_under("rmw_cyclonedds_cpp")
    assert [*findings] == ["middleware", "receive buffer", "network"]
    assert "CYCLONEDDS_URI" in findings["middleware"].detail
    assert findings["network"].verdict is Verdict.OK


def test_zenoh_needs_its_router_which_no_discovery_range_closes(findings_under, monkeypatch):
    with socket.socket() as router:
        router.bind(("127.0.0.1", 0))
        monkeypatch.setattr(middleware, "_ZENOH_PORT", router.getsockname()[1])
        findings = findings_under("rmw_zenoh_cpp")
        assert findings["middleware"].detail.startswith("no Zenoh router listens")
        assert "rmw_zenohd" in findings["middleware"].detail
        assert [*findings] == ["middleware", "network"]
        assert findings["network"].verdict is Verdict.WARNING
        router.listen()
        assert "ZENOH_SESSION_CONFIG_URI" in findings_under("rmw_zenoh_cpp")["middleware"].detail


def test_a_middleware_that_is_not_installed_is_named_with_its_package(findings_under):
    (finding,) = findings_under("rmw_connextdds").values()
    assert "apt install ros-kilted-rmw-connextdds" in finding.detail


@pytest.mark.parametrize(
    ("limit", "uri", "fixes"),
    [
        (212992, "", ["net.core.rmem_max=10485760", "SocketReceiveBufferSize"]),
        (2**31 - 1, "", ["SocketReceiveBufferSize"]),
        (2**31 - 1, "file:///etc/cyclonedds.xml", []),
    ],
)
def test_cyclone_needs_a_large_receive_buffer(tmp_path, limit, uri, fixes):
    (tmp_path / "rmem_max").write_text(f"{limit}\n")
    finding = middleware.check_receive_buffer(tmp_path / "rmem_max", {"CYCLONEDDS_URI": uri})
    assert finding.verdict is (Verdict.WARNING if fixes else Verdict.OK)
    assert finding.detail.count("run `") == len(fixes)
    assert all(fix in finding.detail for fix in fixes)
