# Both shaft tips at one moment.
float64 active_seconds     # s on the task clock
geometry_msgs/Point left   # m
geometry_msgs/Point right  # m
