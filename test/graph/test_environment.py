import pytest

from lapsim_ros.errors import LapsimError
from lapsim_ros.graph.environment import node_environment
from lapsim_ros.install.system import ros_is_wheels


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
