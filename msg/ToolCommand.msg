# A target for one tool. Each axis is a plain fraction of its joint's range: q = low + c * (high - low).
std_msgs/Header header  # stamp: capture time of the frame behind it, or zero if there is none
string source           # who sends it; the simulator follows one source per tool
bool valid              # false holds the tool where it is
float64 yaw             # 0..1
float64 pitch           # 0..1
float64 insertion       # 0..1; 0 is retracted
float64 roll            # 0..1
float64 jaw             # 0..1; 0 is closed
