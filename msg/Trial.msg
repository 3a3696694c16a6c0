# Who and what an attempt belongs to.
uint32 attempt      # as in Directive
string task         # the task's name
string participant  # free text; may be empty
string condition    # free text; may be empty
uint32 number       # this participant's trial, from 1
uint32 planned      # count of trials planned for each participant; 0 is open-ended
