# The final record of an attempt. A history that outgrew its cap keeps its newest entries.
std_msgs/Header header           # stamp: of the last scene scored
Trial trial                      # the attempt
string outcome                   # COMPLETE, TIMEOUT or STOPPED
string reason                    # why it was stopped; empty otherwise
Totals totals                    # final
uint32 simulator_id              # of the scenes scored
uint64 last_step                 # the last scene scored
uint64 missing_steps             # count of scenes that never reached the referee
TaskEvent[] events               # at most 4096
bool events_truncated            # older events were dropped
TipSample[] tip_samples          # at most 600, 0.1 s or more apart
bool tip_samples_truncated       # older samples were dropped
PauseInterval[] pause_intervals  # at most 1024
bool pause_intervals_truncated   # older intervals were dropped
