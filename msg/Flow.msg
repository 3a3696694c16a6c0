# Motion of the palm measured on the pixels. It is cumulative, so a dropped message loses nothing.
uint32 track       # 0: no cue. Sums compare only between messages with the same number
float64 x          # summed shift to the right, in image widths
float64 y          # summed shift downwards, in image heights
float64 log_scale  # summed natural log of the change in apparent size
float64 quality    # 0..1, of the latest step
