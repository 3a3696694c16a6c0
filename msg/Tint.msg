# Another colour for one geom of the SceneModel.
string name     # as in its Shape
float64[] rgba  # four values from 0 to 1; an alpha of 0 hides it
