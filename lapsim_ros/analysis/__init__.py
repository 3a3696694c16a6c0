"""From recorded runs to metrics, reports and tables. Nothing here needs ROS or MuJoCo."""
