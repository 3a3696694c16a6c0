"""The `virtual_operator` process."""

from lapsim_ros.nodes.parts.virtual_operator import VirtualOperatorNode
from lapsim_ros.operator.settings import VirtualOperatorSettings
from lapsim_ros.runtime.ros.process import run_node


def main() -> int:
    """Run the node."""
    return run_node("virtual_operator", VirtualOperatorSettings, VirtualOperatorNode)


if __name__ == "__main__":
    raise SystemExit(main())
