# Two emulated SO-101 arms, whose grippers follow the tools' ends. The calibration is made up.
# For real arms, let `lapsim rig import` write a file like this one: see docs/connect-so101-arms.md.
version: 1
driver: feetech
rate: 100             # Hz
torque_at_exit: hold  # or release: the arms go limp, and fall

# Leave out `left` or `right`, and that tool stays simulated.
left:
  port: emulated              # or a device, best by a name that lasts: /dev/serial/by-id/...
  mechanism: so101
  # This arm stands on a block, so that its gripper can point straight down.
  base_height: 0.05           # m from the table to the base's underside
  board: [0.165, 0.0, -0.02]  # m ahead of the pan axis, to its left, and above that underside
  tilt: 0.0                   # rad by which the gripper leans outward
  facing: away                # from the operator; or towards, left or right
  emulated_backlash: 0.01518  # rad: 0.87 degrees of play in each joint
  emulated_sag: 0.056         # rad per N m: the stiffness of the makers' servo model
  shoulder_pan:  {id: 1, homing_offset: -1310, range_min: 720, range_max: 3420, max_speed: 1.5, max_torque: 0.6}
  shoulder_lift: {id: 2, homing_offset: 1040, range_min: 850, range_max: 3220, max_speed: 1.5, max_torque: 0.8}
  elbow_flex:    {id: 3, homing_offset: -960, range_min: 900, range_max: 3110, max_speed: 1.5, max_torque: 0.8}
  wrist_flex:    {id: 4, homing_offset: 130, range_min: 880, range_max: 3200, max_speed: 1.5, max_torque: 0.6}
  wrist_roll:    {id: 5, homing_offset: -410, range_min: 0, range_max: 4095, max_speed: 3.0, max_torque: 0.6}
  gripper:       {id: 6, homing_offset: 1820, range_min: 2030, range_max: 3480, max_speed: 2.5, max_torque: 0.5}

right:
  port: emulated
  mechanism: so101
  base_height: 0.05
  board: [0.165, 0.0, -0.02]
  tilt: 0.0
  facing: away
  emulated_backlash: 0.01518
  emulated_sag: 0.056
  shoulder_pan:  {id: 1, homing_offset: 870, range_min: 690, range_max: 3400, max_speed: 1.5, max_torque: 0.6}
  shoulder_lift: {id: 2, homing_offset: -1150, range_min: 810, range_max: 3190, max_speed: 1.5, max_torque: 0.8}
  elbow_flex:    {id: 3, homing_offset: 1490, range_min: 940, range_max: 3150, max_speed: 1.5, max_torque: 0.8}
  wrist_flex:    {id: 4, homing_offset: -1720, range_min: 860, range_max: 3190, max_speed: 1.5, max_torque: 0.6}
  wrist_roll:    {id: 5, homing_offset: 260, range_min: 0, range_max: 4095, max_speed: 3.0, max_torque: 0.6}
  gripper:       {id: 6, homing_offset: -880, range_min: 1990, range_max: 3450, max_speed: 2.5, max_torque: 0.5}
