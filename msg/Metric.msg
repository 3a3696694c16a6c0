# One figure of an exercise.
string name         # lower-case letters, digits and _; unique in its exercise
float64 value       # NaN while it is undefined
string unit         # such as s, m or bit/s; empty for a count or a ratio
string description  # a sentence that says what is measured
string label        # the name for people; may be empty
