# One stretch in which the task clock stood still.
float64 active_seconds  # s on the task clock when it began
float64 duration        # s
