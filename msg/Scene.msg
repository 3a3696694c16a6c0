# One step of the simulation: what went in and what came out. The stream is enough to repeat and to score a run.
std_msgs/Header header  # stamp: when the step was taken
uint32 simulator_id     # differs each time a simulator starts
uint64 step             # from 1, without gaps
uint32 physics_steps    # length of this step, from 1
float64 timestep        # s in one physics step
Directive directive     # the directive applied
Joints max_rates        # the rate limits applied; rad/s and m/s
ToolState left          # the left tool
ToolState right         # the right tool
RingState[] rings       # in the order of Directive.start_seats
Contact[] contacts      # at the end of the step
