# Two things that press on each other, summed over the points of contact.
string first                  # a free body's name, a fixed geom's name, left, right, board or box
string second                 # likewise; it follows `first` in alphabetical order
geometry_msgs/Point position  # m
float64 force                 # N, from 0
