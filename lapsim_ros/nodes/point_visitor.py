"""The `point_visitor` process."""

from lapsim_ros.nodes.parts.point_visitor import PointVisitorNode
from lapsim_ros.reach.settings import PointVisitorSettings
from lapsim_ros.runtime.ros.process import run_node


def main() -> int:
    """Run the node."""
    return run_node("point_visitor", PointVisitorSettings, PointVisitorNode)


if __name__ == "__main__":
    raise SystemExit(main())
