# The trainer's geometry. Points are in metres in the trainer frame: x right, y away from the operator, z up.
std_msgs/Header header               # stamp: when the simulator started
string grasp                         # assisted, friction or snap
Joints low                           # joint values at command 0
Joints high                          # joint values at command 1
Joints left_neutral                  # pose at the start of an attempt
Joints right_neutral                 # pose at the start of an attempt
geometry_msgs/Point left_pivot       # m; the trocar point
geometry_msgs/Point right_pivot      # m; the trocar point
float64 shaft_radius                 # m
float64 jaw_radius                   # m
float64 jaw_length                   # m, from hinge to end
float64 hinge_offset                 # m, from the shaft axis to each hinge
float64 contact_depth                # m, from the shaft tip to the contact point of closed jaws
geometry_msgs/Point board_top        # m; centre of the board's top face
geometry_msgs/Point board_size       # m; full extent along each axis
geometry_msgs/Point[] seats          # m; centre of a ring on each peg. The first half is the left side
float64 peg_radius                   # m
float64 peg_height                   # m above the board
float64 ring_radius                  # m, to the middle of the tube
float64 ring_tube_radius             # m
geometry_msgs/Point workspace_low    # m; corner of the box that the jaws stay in
geometry_msgs/Point workspace_high   # m; the opposite corner
geometry_msgs/Point camera_position  # m; the endoscope
geometry_msgs/Point camera_target    # m; the point it looks at
float64 camera_fov                   # rad, vertical
float64 camera_aspect                # width over height
