"""A recorded run, played into the graph.

    ros2 launch lapsim_ros replay.launch.py run:=runs/demo

The arguments are the options of `lapsim replay`, and `rviz`. `--show-args` describes them.
"""

from launch import LaunchDescription

from lapsim_ros.runtime.launching.description import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the same nodes that `lapsim replay` starts."""
    return describe("replay", __file__)
