# One visible solid of a SceneModel.
string name                           # the geom's; unique
string body                           # the free body that carries it; empty if it is fixed
string kind                           # box, ellipsoid, cylinder or torus. The last two have their axis along z
geometry_msgs/Point position          # m; its centre, in its body's frame or else the trainer's
geometry_msgs/Quaternion orientation  # unit; in the same frame
geometry_msgs/Point size              # m; full extent along each of its axes
float64[] rgba                        # four values from 0 to 1
