# What the exercise has put in the box. It is sent again whenever an attempt brings another model.
std_msgs/Header header         # stamp: of the first step that used it
uint32 simulator_id            # as in Scene
uint64 first_step              # the first Scene.step that used it
string exercise                # its name; peg_transfer for every task that is played with rings
string level                   # practice or standard
uint32 seed                    # of the first attempt's layout; each later attempt takes the next number
bool has_object_states         # each Scene has its ObjectStates; if not, Scene.rings is all that moves
string mjcf                    # a MuJoCo model of the exercise's own things, without box, board and tools
Shape[] shapes                 # the model's visible geoms, for programs that have no MuJoCo
Tool[] tools                   # the left tool, then the right
DeformableModel[] deformables  # cloth and thread
