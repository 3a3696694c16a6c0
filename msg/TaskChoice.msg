# What is being played, and with which input. The referee changes it only between attempts.
std_msgs/Header header  # stamp: when it was made; on task/choice/in_use, that of the Description
uint32 number           # 0 for what the run started with; each change takes the next
string task             # as for --task
string level            # practice or standard; an exercise with one level plays that
string input            # hands or keyboard; any where the graph has only one input
uint32 simulator_id     # on task/choice/in_use, as in the Scenes that show it; otherwise 0
