# Where the attempt stands.
std_msgs/Header header  # stamp: of the last scene scored
Trial trial             # the attempt
string phase            # SETUP, READY, RUNNING, PAUSED or FINISHED
Totals totals           # so far
float64 time_limit      # s of active time; 0 is none
string prompt           # what to do now, for the operator
Goal[] goals            # the rings still to move
uint32 simulator_id     # of the scenes scored
uint64 last_step        # the last scene scored
