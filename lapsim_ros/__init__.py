"""A webcam-steered laparoscopic trainer on ROS 2.

The public Python interface is `lapsim_ros.api`, with the messages in `lapsim_ros.msg`.
`lapsim_ros.env` registers the Gymnasium environments. Every other module is private and may change
in any release.
"""
