# Where the servo bridge stands.
std_msgs/Header header  # stamp: when it was sent
string state            # DISABLED, ENABLED, HOLDING or FAULT
string reason           # why it is not following, and what to do; empty while it follows
string joint            # the joint at fault, as in joint_states; may be empty
string[] tools          # the real tools: left, right or both
