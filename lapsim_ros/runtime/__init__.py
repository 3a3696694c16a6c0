"""What runs the nodes: the plan of a graph, as processes on ROS or in one process."""
