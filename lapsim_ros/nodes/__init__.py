"""The rclpy processes. Each public module here is one executable."""
