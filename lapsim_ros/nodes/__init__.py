"""One module for each node, which is also its executable.

Importing one needs no ROS: what does is imported once `main` runs.
"""
