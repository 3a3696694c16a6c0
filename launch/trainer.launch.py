"""The trainer.

    ros2 launch lapsim_ros trainer.launch.py camera:=0 task:=structured rviz:=true

The arguments are the options of `lapsim run`, and `rviz`. `--show-args` describes them.
"""

from launch import LaunchDescription

from lapsim_ros.runtime.launching.description import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the same nodes that `lapsim run` starts."""
    return describe("run", __file__)
