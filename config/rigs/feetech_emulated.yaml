# Two tools on ten emulated Feetech STS servos.
# For a real rig, let `lapsim rig calibrate` write a file like this one: see docs/connect-a-rig.md.
version: 1
driver: feetech
port: emulated        # or a device, best by a name that lasts: /dev/serial/by-id/...
baud: 1000000
rate: 100             # Hz
torque_at_exit: hold  # or release: the tools go limp, and may fall

# Leave out `left` or `right`, and that tool stays simulated.
left:
  yaw:
    id: 1
    direction: 1            # 1 if ticks grow with the position, else -1
    position_offset: 0      # the servo's own; another is refused
    known_tick: 2048        # what the servo reads...
    known_position: 0.0     # ...at this pose, in rad: the shaft hangs straight down
    ticks_per_unit: 1303.8  # per rad: 4096 / 2 pi = 651.9, times a 2:1 belt
    range: [-0.65, 0.65]    # rad, as swept; a limit, never a scale
    max_speed: 1.0          # rad/s
    max_torque: 0.6         # of the servo's full drive, which also caps its top speed
    max_error: 0.1          # rad; optional: lagging by more than this is a fault
  pitch:
    id: 2
    direction: -1
    position_offset: 0
    known_tick: 2048
    known_position: 0.0
    ticks_per_unit: 1303.8
    range: [-0.47, 0.47]
    max_speed: 1.0
    max_torque: 0.6
  insertion:
    id: 3
    direction: 1
    position_offset: 0
    known_tick: 1000
    known_position: 0.11    # m from the pivot to the end of the shaft, drawn back to its stop
    ticks_per_unit: 32768   # per m: 4096 ticks for each 125 mm of belt
    range: [0.11, 0.29]
    max_speed: 0.06         # m/s
    max_torque: 0.7
    multi_turn: true        # needs `lapsim rig home` after each power-up
  roll:
    id: 4
    direction: 1
    position_offset: 0
    known_tick: 2048
    known_position: 0.0     # the jaws open along x
    ticks_per_unit: 651.9
    range: [-3.1, 3.1]
    max_speed: 3.2
    max_torque: 0.7
  jaw:
    id: 5
    direction: 1
    position_offset: 0
    known_tick: 1700
    known_position: 0.0     # closed
    ticks_per_unit: 651.9   # per rad between the two jaws
    range: [0.0, 1.05]
    max_speed: 3.2
    max_torque: 0.7

right:
  yaw:
    id: 6
    direction: -1
    position_offset: 0
    known_tick: 2048
    known_position: 0.0
    ticks_per_unit: 1303.8
    range: [-0.65, 0.65]
    max_speed: 1.0
    max_torque: 0.6
  pitch:
    id: 7
    direction: -1
    position_offset: 0
    known_tick: 2048
    known_position: 0.0
    ticks_per_unit: 1303.8
    range: [-0.47, 0.47]
    max_speed: 1.0
    max_torque: 0.6
  insertion:
    id: 8
    direction: 1
    position_offset: 0
    known_tick: 1000
    known_position: 0.11
    ticks_per_unit: 32768
    range: [0.11, 0.29]
    max_speed: 0.06
    max_torque: 0.7
    multi_turn: true
  roll:
    id: 9
    direction: 1
    position_offset: 0
    known_tick: 2048
    known_position: 0.0
    ticks_per_unit: 651.9
    range: [-3.1, 3.1]
    max_speed: 3.2
    max_torque: 0.7
  jaw:
    id: 10
    direction: 1
    position_offset: 0
    known_tick: 1700
    known_position: 0.0
    ticks_per_unit: 651.9
    range: [0.0, 1.05]
    max_speed: 3.2
    max_torque: 0.7
