"""The trainer, with a simulated operator in place of camera and tracker.

    ros2 launch lapsim_ros demo.launch.py headless:=true out:=runs/demo

The arguments are the options of `lapsim demo`, and `rviz`. `--show-args` describes them.
"""

from launch import LaunchDescription

from lapsim_ros.runtime.launching.description import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the same nodes that `lapsim demo` starts."""
    return describe("demo", __file__)
