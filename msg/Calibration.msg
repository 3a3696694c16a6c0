# The record that turns one operator's hands into commands.
std_msgs/Header header   # stamp: when it was completed or loaded
string profile           # the mapping profile it was made for
uint32 image_width       # px
uint32 image_height      # px
HandCalibration[] hands  # one or two; empty while the operator is being calibrated
