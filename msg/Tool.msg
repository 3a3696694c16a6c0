# The instrument in one hand. These dimensions take the place of those in Description.
string name            # such as grasper
float64 jaw_radius     # m
float64 jaw_length     # m, from hinge to end
float64 contact_depth  # m, from the shaft tip to the contact point of closed jaws
