"""The `command_mapper` node as a process."""

from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.nodes.parts.command_mapper import CommandMapperNode
from lapsim_ros.runtime.ros.process import run_node


def main() -> int:
    """Run the node."""
    return run_node("command_mapper", CommandMapperSettings, CommandMapperNode)


if __name__ == "__main__":
    raise SystemExit(main())
