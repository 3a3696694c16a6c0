# What the rules single out in the picture. It is sent when it changes.
std_msgs/Header header  # stamp: of the last scene scored
uint32 attempt          # as in Directive
Tint[] tints            # a geom that is not listed has its colour from the SceneModel
Circle[] circles        # in the order of painting
