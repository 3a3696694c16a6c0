"""The `viewer` process."""

from lapsim_ros.graph.parts.viewer import ViewerNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.viewer import ViewerSettings


def main() -> int:
    """Run the node."""
    return run_node("viewer", ViewerSettings, ViewerNode)


if __name__ == "__main__":
    raise SystemExit(main())
