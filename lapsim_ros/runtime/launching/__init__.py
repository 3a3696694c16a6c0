"""The graph as a ROS 2 launch description.

`ros2 launch` runs in the system's Python, which lacks the libraries that read rigs and bags. So
`description` asks `planner`, a process in the nodes' own Python, what to start.
"""
