"""The `referee` executable."""

from lapsim_ros.graph.parts.referee import RefereeNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.referee import RefereeSettings


def main() -> int:
    """Run the node."""
    return run_node("referee", RefereeSettings, RefereeNode)


if __name__ == "__main__":
    raise SystemExit(main())
