# A tool touching something, summed over the points of contact.
string tool                   # left or right
string other                  # tool, board, peg or ring
int16 index                   # of the peg or ring, else -1
geometry_msgs/Point position  # m
float64 force                 # N, from 0; 0 where a constraint stops the tool and no force is simulated
