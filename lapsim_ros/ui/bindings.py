"""What each key does, and the help that lists them. Keys go by pygame's names."""

from enum import Enum

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.ui.situation import Situation

Rows = tuple[tuple[str, str], ...]


class Action(Enum):
    """What a key press asks for, as the help words it."""

    PAUSE = "Pause or resume"
    MENU = "Choose an exercise"
    RETRY = "Retry"
    STOP = "Stop and keep the result"
    NEXT_PARTICIPANT = "Next participant"
    RECALIBRATE = "Recalibrate"
    CLUTCH = "Hold to re-centre the hands"
    SPEED = "Fine, normal or fast"
    EMERGENCY_STOP = "Emergency stop"
    ENABLE_SERVOS = "Enable"
    DISABLE_SERVOS = "Disable"
    RESET_SERVOS = "Reset a fault"
    HELP = "This help"
    AIDS = "Depth aids on or off"
    SOUND = "Sound on or off"
    FULL_SCREEN = "Full screen"
    PLAY = "Pause or play"
    BACK = "Back 5 s"
    FORWARD = "Forward 5 s"
    RESTART = "To the start"
    FASTER = "Faster"
    SLOWER = "Slower"
    LOOP = "Loop on or off"


CLUTCH_KEY = "b"  # what many USB pedals send as they come
_TASK = {
    "space": Action.PAUSE,
    "r": Action.RETRY,
    "backspace": Action.STOP,
}
_WINDOW_TASK = _TASK | {"return": Action.MENU, "p": Action.NEXT_PARTICIPANT}
_CLUTCH = {CLUTCH_KEY: Action.CLUTCH}
_HANDS = {"c": Action.RECALIBRATE} | _CLUTCH
_TELEOP = {"tab": Action.SPEED}
_SERVOS = {
    "escape": Action.EMERGENCY_STOP,
    "f5": Action.ENABLE_SERVOS,
    "f6": Action.DISABLE_SERVOS,
    "f7": Action.RESET_SERVOS,
}
_WINDOW = {"h": Action.HELP, "f2": Action.AIDS, "f3": Action.SOUND, "f11": Action.FULL_SCREEN}
_REPLAY = {
    "space": Action.PLAY,
    "left": Action.BACK,
    "right": Action.FORWARD,
    "home": Action.RESTART,
    "up": Action.FASTER,
    "down": Action.SLOWER,
    "l": Action.LOOP,
}
_UNLISTED = {
    "f1": Action.HELP,
    "enter": Action.MENU,
    "pad start": Action.PAUSE,
    "pad back": Action.RETRY,
    "pad right_shoulder": Action.SPEED,
}
_BY_INPUT = {"hands": _HANDS, "keyboard": _TELEOP, "gamepad": _TELEOP, "leader": _CLUTCH}
# A browser needs Tab and the function keys for itself.
_PAGE = {"h": Action.HELP}
_PAGE_BY_INPUT = {"hands": _HANDS, "keyboard": {"v": Action.SPEED}}
_STOP = {"escape": Action.EMERGENCY_STOP}
_LAPTOP_KEYS = {"u": "page up", "i": "page down"}  # which many laptops lack

# For each joint, the key that lowers its value and the key that raises it.
_MOTION = {
    Side.LEFT: (("d", "a"), ("s", "w"), ("q", "e"), ("z", "x"), ("f", "g")),
    Side.RIGHT: (
        ("right", "left"),
        ("down", "up"),
        ("page up", "page down"),
        ("n", "m"),
        ("j", "k"),
    ),
}
_MOTION_HELP = (
    "Tip right, left",
    "Tip near, far",
    "Pull out, push in",
    "Roll",
    "Close, open the jaws",
)
_GAMEPAD_HELP = (
    ("Sticks", "Move each tool's tip"),
    ("Triggers", "Close the jaws"),
    ("D-pad", "Left tool: out, in, roll"),
    ("Y  A  X  B", "Right tool: out, in, roll"),
    ("RB", Action.SPEED.value),
    ("Start, Back", "Pause, retry"),
)
_LEADER_HELP = (("Handles", "Move and roll each tool's tip"), ("Triggers", "Close the jaws"))
_DEVICE_HELP = {"gamepad": ("Gamepad", _GAMEPAD_HELP), "leader": ("Leader arms", _LEADER_HELP)}
_CAPS = {"escape": "Esc", "return": "Enter"}


def shortcuts(situation: Situation) -> dict[str, Action]:
    """Return what each key asks for. The emergency stop works whether or not a rig is heard."""
    if situation.on_page:
        return _task_keys(situation) | _PAGE | _STOP
    if situation.replay:
        return _REPLAY | _WINDOW | {"f1": Action.HELP} | _STOP
    return _task_keys(situation) | _SERVOS | _WINDOW | _UNLISTED


def has_clutch(situation: Situation) -> bool:
    """Tell whether the clutch's key does anything here."""
    return CLUTCH_KEY in _task_keys(situation)


def held_keys(situation: Situation) -> tuple[str, ...]:
    """Return the keys that act for as long as they are down."""
    if situation.replay or situation.input != "keyboard":
        return (CLUTCH_KEY,) if has_clutch(situation) else ()
    return (*(key for pairs in _MOTION.values() for pair in pairs for key in pair), *_LAPTOP_KEYS)


def pushes(keys: set[str]) -> dict[Side, Joints]:
    """Return -1, 0 or 1 for each joint, from the keys that are down."""
    keys = {_LAPTOP_KEYS.get(key, key) for key in keys}
    return {
        side: Joints(*(float((more in keys) - (less in keys)) for less, more in pairs))
        for side, pairs in _MOTION.items()
    }


def help_sections(situation: Situation) -> tuple[tuple[str, Rows], ...]:
    """Return the other keys that matter in this run, under their headings."""
    sections = [("Replay" if situation.replay else "Task", _rows(_task_keys(situation)))]
    if not situation.on_page:
        sections.append(("Window", _rows(_WINDOW)))
    if situation.servos and not situation.replay:
        sections.append(("Servos", _rows(_STOP if situation.on_page else _SERVOS)))
    return tuple(sections)


def steering_keys(steering: str) -> tuple[tuple[str, Rows], ...]:
    """Return the keys or buttons that move the tools under an input, under their headings."""
    if steering == "keyboard":
        return tuple((f"{side.title()} tool", _motion_rows(side)) for side in Side)
    return (_DEVICE_HELP[steering],) if steering in _DEVICE_HELP else ()


def _task_keys(situation: Situation) -> dict[str, Action]:
    if situation.replay:
        return _REPLAY
    if situation.on_page:
        return _TASK | _PAGE_BY_INPUT.get(situation.input, {})
    return _WINDOW_TASK | _BY_INPUT.get(situation.input, {})


def _cap(key: str) -> str:
    return _CAPS.get(key, key.title())


def _rows(keys: dict[str, Action]) -> Rows:
    return tuple((_cap(key), action.value) for key, action in keys.items())


def _motion_rows(side: Side) -> Rows:
    easier = {key: letter for letter, key in _LAPTOP_KEYS.items()}
    caps = (", ".join(_cap(easier.get(key, key)) for key in pair) for pair in _MOTION[side])
    return tuple(zip(caps, _MOTION_HELP, strict=True))
