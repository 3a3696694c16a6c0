"""A webcam-steered laparoscopic trainer on ROS 2.

The public Python interface is `lapsim_ros.api`, with the messages in `lapsim_ros.msg`.
Every other module is private and may change in any release.
"""
