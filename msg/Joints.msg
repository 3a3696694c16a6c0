# One value for each joint of a tool. As a pose, the ranges are in Description; as a rate, units are per second.
float64 yaw        # rad; positive moves the tip towards -x
float64 pitch      # rad; positive moves the tip towards +y
float64 insertion  # m, from the pivot to the shaft tip
float64 roll       # rad, about the shaft
float64 jaw        # rad between the two jaws; 0 is closed
