# Where the player stands in a run that is being watched.
std_msgs/Header header  # stamp: when it was sent
float64 position        # s from the start of the bag
float64 duration        # s in the bag
float64 speed           # factor on real time, 0.0625..16
bool paused             # it stands still, on request or at the end
bool loop               # it starts again at the end
string source           # the path of the run
