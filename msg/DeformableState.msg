# A cloth or a thread in one step.
string name         # as in its DeformableModel
float32[] points    # m; x, y and z of each particle
uint32[] cut_links  # the index of each link that has been cut, in the order of cutting
float32[] cut_at    # where each was cut, from 0 at its first particle to 1 at its second
