# What calibration measured of one hand, in the mirrored picture.
string side                     # left or right
float64 center_x                # palm centre at HOME, 0..1 of the width
float64 center_y                # palm centre at HOME, 0..1 of the height
float64 scale                   # palm size at HOME, in image heights
geometry_msgs/Point long_axis   # unit vector from wrist to knuckles at HOME
geometry_msgs/Point cross_axis  # unit vector across the knuckles at HOME
float64 pinch_open              # thumb-to-index distance when open, in the profile's measure
float64 pinch_closed            # the same when pinched
