# Two things that press on each other, summed over the points of contact.
# Among cloth and thread, a tool touches only what it holds, and with no force its own instrument.
string first                  # a free body's name, the name of a fixed geom, cloth, thread or instrument, tissue, left, right, board or box
string second                 # likewise; it follows `first` in alphabetical order
geometry_msgs/Point position  # m
float64 force                 # N, from 0
