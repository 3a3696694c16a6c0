# One tool in one step of the scene.
ToolCommand command          # the command in force; not valid if the tool was told to hold
RigMeasurement rig           # the measurement applied; not valid for a simulated tool
string plant                 # what gives the measured pose: kinematic, dynamic or rig
Joints setpoint              # after rate limits and constraints; rad and m
Joints measured              # where the tool is; rad and m
geometry_msgs/Point tip      # m; measured shaft tip
geometry_msgs/Point contact  # m; measured point between the jaws
string ignored               # why a command is not followed; empty if it is
string[] limits              # what keeps the setpoint from the command: rate, board, other_tool, workspace, view, rig
float64 grip_force           # N, from 0; 0 where no forces are simulated
int16 ring_in_reach          # index of the ring that closing the jaws would take, or -1
