"""All that needs rclpy."""
