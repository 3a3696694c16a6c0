# The running figures of an attempt. Times are scene time; counts start at 0.
float64 active_seconds        # s since the task started, less pauses
float64 paused_seconds        # s paused since the task started
uint32 objects_completed      # count of rings in place, or of transfers where rings travel more than once
uint32 objects_total          # count that completes the task; 0 if only time ends it
uint32 successful_transfers   # count of transfers that the task accepted
uint32 grasps                 # count; a hand-off adds one
uint32 releases               # count; a hand-off adds one
uint32 handoffs               # count of passes from one tool to the other
uint32 drops                  # count of rings that came to rest off a peg
uint32 incorrect_placements   # count
uint32 successful_placements  # count
uint32 missed_grasps          # count of jaw closures that took no ring
uint32 collisions             # count of a tool meeting the other tool, the board or a peg
uint32 penalties              # count of rings lost for good
float64 left_path             # m travelled by the left shaft tip
float64 right_path            # m travelled by the right shaft tip
float64 peak_force            # N; the largest collision force
