"""The control table of Feetech STS servos, after the SDK and the STS memory table."""

from lapsim_ros.hardware.bus import Register

MIN_POSITION = Register("lowest position", 9, 2)
MAX_POSITION = Register("highest position", 11, 2)
PHASE = Register("phase", 18)
UNLOADING = Register("unload conditions", 19)
CURRENT_THRESHOLD = Register("protection current", 28, 2)
RESOLUTION = Register("angular resolution", 30)
OFFSET = Register("position offset", 31, 2)
MODE = Register("operating mode", 33)
OVERLOAD_THRESHOLD = Register("overload torque", 36)
ACCELERATION = Register("acceleration", 41)
GOAL = Register("goal position", 42, 2)
GOAL_SPEED = Register("speed limit", 46, 2)
TORQUE_LIMIT = Register("torque limit", 48, 2)
LOCK = Register("settings lock", 55)
POSITION = Register("present position", 56, 2)

POSITION_MODE = 0
FINE_SPEED_BIT, MULTI_TURN_BIT = 0x04, 0x10  # of the phase, whose other bits must not change
ALARMS = {
    0x01: "a wrong supply voltage",
    0x02: "an encoder error",
    0x04: "overheating",
    0x08: "too much current",
    0x20: "overload",
}
SIGN_BIT, OFFSET_SIGN_BIT = 15, 11
FULL_TORQUE = 1000
COARSE_SPEED_UNIT = 50  # ticks/s; the fine one is 1, but the servo resolves no more than this
MOST_SPEED = 32_767
MODELS = {777: "STS3215", 2057: "STS3235", 2825: "STS3250"}
