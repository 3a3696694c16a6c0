# A cloth or a thread: particles that are joined by links. Gauze is a grid of them, and thread a chain.
string name       # unique in its SceneModel
float32[] points  # m; x, y and z of each particle at the start
uint32[] links    # the indices of two particles for each link
float64 radius    # m; half the thickness of a link
float64[] rgba    # four values from 0 to 1
