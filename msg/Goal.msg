# What the task wants done with one ring.
int16 ring         # index into Scene.rings
int16[] seats      # any one of these Description.seats will do
string pick_with   # left or right; empty for either
string place_with  # left or right; empty for either. If it differs from pick_with, a hand-off is due
