# Another colour for one geom of the SceneModel.
string name     # a Shape's name, or its body's
float64[] rgba  # four values from 0 to 1; an alpha of 0 hides it
