# A circle painted on the board.
geometry_msgs/Point position  # m; it is painted straight below this point
float64 radius                # m
float64[] rgba                # four values from 0 to 1; the alpha is not used
float64 line_width            # m; 0 fills it
bool is_aid                   # it shows only while the viewer's aids are on
