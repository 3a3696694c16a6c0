"""The `teleop` process."""

from lapsim_ros.graph.parts.teleop import TeleopNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.teleop import TeleopSettings


def main() -> int:
    """Run the node."""
    return run_node("teleop", TeleopSettings, TeleopNode)


if __name__ == "__main__":
    raise SystemExit(main())
