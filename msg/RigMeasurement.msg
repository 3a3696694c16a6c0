# Where a real tool stands.
std_msgs/Header header  # stamp: when it was read
bool valid              # false: no reading
bool following          # the rig is enabled and follows the setpoints
Joints joints           # rad and m
