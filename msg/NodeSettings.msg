# The parameters of one node, sent at its start and after each change.
std_msgs/Header header  # stamp: when they took effect
string node             # the node's name
string values           # JSON object from parameter name to value
string versions         # JSON object from package name to version, on the node's host
