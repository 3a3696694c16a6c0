"""The `point_visitor` process."""

from lapsim_ros.graph.parts.point_visitor import PointVisitorNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.point_visitor import PointVisitorSettings


def main() -> int:
    """Run the node."""
    return run_node("point_visitor", PointVisitorSettings, PointVisitorNode)


if __name__ == "__main__":
    raise SystemExit(main())
