# What calibration measured of one hand, in the mirrored picture.
string side                     # left or right
float64 center_x                # palm centre at HOME, 0..1 of the width
float64 center_y                # palm centre at HOME, 0..1 of the height
float64 scale                   # palm size at HOME, in image heights
geometry_msgs/Point long_axis   # unit vector from wrist to knuckles at HOME
geometry_msgs/Point cross_axis  # unit vector across the knuckles at HOME
float64 pinch_open              # thumb-to-index distance when open: palm sizes (precise) or 0..1 of the picture (reference)
float64 pinch_closed            # the same when pinched
float64 pinch_shift_x           # how far a pinch alone seems to move the palm centre to the right, in palm sizes
float64 pinch_shift_y           # the same downwards
float64 pinch_log_scale         # natural log of the factor by which a pinch alone seems to change the palm size
float64[] straight_angles       # rad, 0..pi; mean joint angle of each open finger, thumb first; empty if not measured
float64[] curled_angles         # rad, 0..pi; the same in a fist; empty if not measured
