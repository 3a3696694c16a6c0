# One ring in one step of the scene.
geometry_msgs/Point position          # m; centre
geometry_msgs/Quaternion orientation  # unit; the ring's axis is its local z
string status                         # seated, held, moving (let go, not at rest yet), loose (at rest off a peg) or lost
string[] holders                      # none, one or both of left and right
int16 seat                            # index into Description.seats while seated, else -1
int16 seat_below                      # index of the seat that a held ring would land on, or -1
bool supported                        # it touches the board or a peg
uint32 last_return                    # number of the last RingReturn that moved it, or 0
