# Something that happened in an attempt.
std_msgs/Header header  # stamp: of the scene that showed it
uint32 attempt          # as in Directive
uint64 step             # that scene's step
float64 active_seconds  # s on the task clock
string kind             # grasp, handoff, drop, transfer, ...: docs/reference/metrics.md lists them
string side             # left or right; empty if no single tool is meant
int16 ring              # index into Scene.rings, or -1
int16 seat              # index into Description.seats, or -1
string text             # the reason or detail, for people; may be empty
