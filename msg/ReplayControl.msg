# A request to the player of a run that is being watched.
string action  # pause, resume, seek, speed or loop
float64 value  # seek: s from the start; speed: factor on real time; loop: 0 or 1. Out of range, the nearest limit applies
