"""The `virtual_operator` process."""

from lapsim_ros.graph.parts.virtual_operator import VirtualOperatorNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.virtual_operator import VirtualOperatorSettings


def main() -> int:
    """Run the node."""
    return run_node("virtual_operator", VirtualOperatorSettings, VirtualOperatorNode)


if __name__ == "__main__":
    raise SystemExit(main())
