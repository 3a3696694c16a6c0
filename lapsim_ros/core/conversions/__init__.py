"""Types to ROS messages and bytes, and back."""
