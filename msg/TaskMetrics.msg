# The exercise's own figures. They are sent when they change, and just before the result.
std_msgs/Header header  # stamp: of the last scene scored
uint32 attempt          # as in Directive
uint32 simulator_id     # of the scenes scored
uint64 last_step        # the last scene scored
string title            # of the exercise, for people
string counted          # what Totals.objects_completed counts, such as transfers or targets
Metric[] metrics        # most important first
