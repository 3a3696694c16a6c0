schema_version: 1
profile: precise
image_width: 640
image_height: 480
left:
  center_x: 0.28
  center_y: 0.55
  scale: 0.14
  long_axis: [0.0, -1.0, 0.0]
  cross_axis: [-1.0, 0.0, 0.0]
  pinch_open: 1.18
  pinch_closed: 0.15
  pinch_shift_x: 0.05
  pinch_shift_y: 0.0
  pinch_log_scale: -0.06
  straight_angles: [2.86, 3.01, 3.03, 3.04, 3.04]
  curled_angles: [2.47, 1.98, 1.9, 1.76, 1.65]
right:
  center_x: 0.72
  center_y: 0.55
  scale: 0.14
  long_axis: [0.0, -1.0, 0.0]
  cross_axis: [1.0, 0.0, 0.0]
  pinch_open: 1.18
  pinch_closed: 0.15
  pinch_shift_x: -0.05
  pinch_shift_y: 0.0
  pinch_log_scale: -0.06
  straight_angles: [2.86, 3.01, 3.03, 3.04, 3.04]
  curled_angles: [2.47, 1.98, 1.9, 1.76, 1.65]
