import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.system import ros_is_wheels
from lapsim_ros.runtime.environment import exposure, node_environment


@pytest.mark.parametrize("domain", ["", "0", "232"])
def test_any_domain_that_exists_is_kept_on_this_host(domain):
    added = node_environment({"ROS_DOMAIN_ID": domain})
    assert added["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


@pytest.mark.parametrize("domain", ["lab", "-1", "233", "1.5"])
def test_a_domain_that_would_crash_every_node_is_refused(domain):
    with pytest.raises(LapsimError, match=f"ROS_DOMAIN_ID is '{domain}'; .* 0 to 232"):
        node_environment({"ROS_DOMAIN_ID": domain})


@pytest.mark.skipif(not ros_is_wheels(), reason="a distribution may have any middleware")
def test_a_middleware_that_the_wheels_lack_is_refused():
    assert node_environment({"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"})
    with pytest.raises(LapsimError, match=r"rmw_cyclonedds_cpp.*unset RMW_IMPLEMENTATION"):
        node_environment({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"})


RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


@pytest.mark.parametrize(
    ("variables", "network", "fix"),
    [
        ({RANGE: "SUBNET"}, False, f"run `export {RANGE}=LOCALHOST` after sourcing ROS"),
        ({RANGE: ""}, False, f"run `export {RANGE}=LOCALHOST` after sourcing ROS"),
        ({RANGE: "LOCALHOST"}, True, "leave out --network (network:=true)"),
        ({"ROS_STATIC_PEERS": "192.0.2.7"}, False, "run `unset ROS_STATIC_PEERS`"),
    ],
)
def test_an_open_graph_gets_a_warning_with_the_way_to_close_it(variables, network, fix):
    assert f"enable servos; to close it, {fix} (see" in exposure(variables, network=network)


@pytest.mark.parametrize(
    "variables",
    [{}, {RANGE: "LOCALHOST"}, {RANGE: "OFF"}, {RANGE: "SUBNET", "ROS_LOCALHOST_ONLY": "1"}],
)
def test_a_closed_graph_gets_none(variables):
    assert exposure(variables) is None
