# The hands in one camera frame; sent for every tracked frame, also when there are none.
std_msgs/Header header  # stamp: capture time
uint32 image_width      # px
uint32 image_height     # px
Hand[] hands            # at most one for each side; a side that appears twice is ignored
