"""The `command_mapper` node as a process."""

from lapsim_ros.graph.parts.command_mapper import CommandMapperNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.command_mapper import CommandMapperSettings


def main() -> int:
    """Run the node."""
    return run_node("command_mapper", CommandMapperSettings, CommandMapperNode)


if __name__ == "__main__":
    raise SystemExit(main())
