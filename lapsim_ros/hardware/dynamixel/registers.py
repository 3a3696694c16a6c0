"""The control table of Dynamixel X series servos, after the ROBOTIS e-Manual."""

from lapsim_ros.hardware.bus import Register
from lapsim_ros.hardware.rig import TICKS_PER_TURN

RETURN_DELAY = Register("return delay", 9)
DRIVE_MODE = Register("drive mode", 10)
MODE = Register("operating mode", 11)
SECONDARY_ID = Register("secondary id", 12)
HOMING_OFFSET = Register("homing offset", 20, 4)
PWM_LIMIT = Register("PWM limit", 36, 2)
MAX_POSITION = Register("highest position", 48, 4)
MIN_POSITION = Register("lowest position", 52, 4)
STARTUP = Register("startup configuration", 60)
SHUTDOWN = Register("shutdown conditions", 63)
HARDWARE_ERROR = Register("hardware error", 70)
WATCHDOG = Register("bus watchdog", 98)
GOAL_PWM = Register("torque limit", 100, 2)
PROFILE_ACCELERATION = Register("acceleration", 108, 4)
PROFILE_VELOCITY = Register("speed limit", 112, 4)
GOAL = Register("goal position", 116, 4, signed=True)
POSITION = Register("present position", 132, 4, signed=True)

POSITION_MODE, MULTI_TURN_MODE = 3, 4
REVERSE_BIT = 0x01  # of the drive mode
NO_SECONDARY_ID = 255  # with one, a servo would also obey another joint's goals
ALERT_BIT = 0x80
ALARMS = {
    0x01: "a wrong supply voltage",
    0x04: "overheating",
    0x08: "an encoder error",
    0x10: "an electrical fault",
    0x20: "overload",
}
FULL_PWM = 885
VELOCITY_UNIT = 0.229 * TICKS_PER_TURN / 60  # ticks/s
MOST_VELOCITY = 32_767
WATCHDOG_TRIPPED = 0xFF
_MODEL_NUMBERS = {
    "XC330": (1210, 1220, 1230, 1240),
    "XC430": (1070, 1080, 1160),
    "XD430": (1001, 1011),
    "XD540": (1101, 1111),
    "XH430": (1000, 1010, 1040, 1050),
    "XH540": (1100, 1110, 1140, 1150),
    "XL330": (1190, 1200),
    "XL430": (1060, 1090),
    "XM430": (1020, 1030),
    "XM540": (1120, 1130),
    "XW430": (1270, 1280),
    "XW540": (1170, 1180, 1310),
}
MODELS = {number: name for name, numbers in _MODEL_NUMBERS.items() for number in numbers}
