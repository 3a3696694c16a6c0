"""The `teleop` process."""

from lapsim_ros.control.teleop_settings import TeleopSettings
from lapsim_ros.nodes.parts.teleop import TeleopNode
from lapsim_ros.runtime.ros.process import run_node


def main() -> int:
    """Run the node."""
    return run_node("teleop", TeleopSettings, TeleopNode)


if __name__ == "__main__":
    raise SystemExit(main())
