# One hand in the unmirrored camera picture.
string side                        # the physical hand: left or right
float64 confidence                 # 0..1
geometry_msgs/Point[21] landmarks  # MediaPipe order; x, y: 0..1 of width and height; z: widths from the wrist, negative towards the camera
Flow flow                          # optional motion cue from the pixels
