# Where guided calibration stands.
std_msgs/Header header      # stamp: capture time of the frame it judged
string stage                # HOME, OPEN, PINCH, FIST, CALIBRATION_COMPLETE, WAITING_FOR_LIVE, LIVE_COUNTDOWN or LIVE
float64 progress            # 0..1 of the stage's hold
float64 seconds_left        # s of the stage's hold
string instruction          # what the stage asks of the operator
string hint                 # how to pass the check that fails; empty if none does
bool ready                  # the countdown has ended, so the referee may go LIVE
uint32 attempt              # echo of the directive applied
uint32 calibration_request  # echo of the directive applied
