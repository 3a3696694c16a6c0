# All that the referee asks of the other nodes. It is repeated as a sign of life.
std_msgs/Header header      # stamp: when it last changed
uint32 attempt              # from 1; a new number resets tools and rings, and repeats the LIVE countdown
bool motion_allowed         # false freezes tools and rings
int16[] start_seats         # one ring starts on each of these Description.seats
RingReturn[] ring_returns   # the latest request for each ring
uint32 calibration_request  # a new number restarts calibration from HOME
string participant          # who is practising; with the next two, it lets a restarted referee carry on
string condition            # the study's condition
uint32 trials_done          # count of trials that this participant has finished
