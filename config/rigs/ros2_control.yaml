# A real right tool behind ros2_control's forward position controller; the left one is simulated.
# Torque limits, homing and a command timeout are the driver's job: docs/reference/hardware.md.
version: 1
driver: ros
rate: 100  # Hz
command_topic: /forward_position_controller/commands
command_type: Float64MultiArray  # or JointState, which carries names and needs no command_order
command_order: [yaw_joint, pitch_joint, slide_joint, roll_joint, jaw_joint]  # its `joints` parameter
state_topic: /joint_states  # the driver's JointState, at 20 Hz or more, also at rest

# The driver's value is offset + direction * scale * position.
right:
  yaw:
    name: yaw_joint
    direction: 1
    range: [-0.65, 0.65]  # rad; a limit, never a scale
    max_speed: 1.0        # rad/s
    max_error: 0.1        # rad; optional: lagging by more than this is a fault
  pitch:
    name: pitch_joint
    direction: -1
    range: [-0.47, 0.47]
    max_speed: 1.0
  insertion:
    name: slide_joint
    direction: 1
    offset: -0.11         # the slide reads zero with the shaft's end 0.11 m past the pivot
    range: [0.11, 0.29]   # m
    max_speed: 0.06       # m/s
  roll:
    name: roll_joint
    direction: 1
    range: [-3.1, 3.1]
    max_speed: 4.0
  jaw:
    name: jaw_joint
    direction: 1
    scale: 0.5            # the driver gives one jaw's angle, the trainer the angle between both
    range: [0.0, 1.05]
    max_speed: 4.0
