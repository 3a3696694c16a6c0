# One free body in one step.
string name                           # as in the model
geometry_msgs/Point position          # m
geometry_msgs/Quaternion orientation  # unit
string[] holders                      # none, one or both of left and right, the earlier first
string[] in_reach_of                  # the tools that would take it by closing their jaws
bool at_rest                          # nobody holds it, and it has stopped
uint32 returns                        # count of times that it lay out of reach and was put back at its start
