# The exercise's own things in one step. It belongs to the Scene with the same simulator_id and step.
std_msgs/Header header         # stamp: as in that Scene
uint32 simulator_id            # as in that Scene
uint64 step                    # as in that Scene
uint32 attempt                 # as in that Scene's directive
BodyState[] bodies             # each free body of the SceneModel
Touch[] touches                # at the end of the step. A body that has lain still for a while has none
DeformableState[] deformables  # one that is left out lies as in the SceneModel
