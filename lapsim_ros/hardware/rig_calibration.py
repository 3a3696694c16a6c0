"""Learn a rig's joints while a person moves them with torque off, and format the rig file."""

import math
from collections.abc import Callable, Sequence

import yaml

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.hardware.bus import ServoBus
from lapsim_ros.hardware.rig import TICKS_PER_TURN, unit_of
from lapsim_ros.hardware.rig_file import FORMAT_VERSION
from lapsim_ros.hardware.servo_driver import store_settings

# Shows a prompt and returns the line typed, calling its second argument all the while.
Ask = Callable[[str, Callable[[], None]], str]
Entry = dict[str, object]

_POSES = {  # the known pose, and which way is positive
    "yaw": ("the shaft leans neither left nor right", "the tip goes to the operator's left"),
    "pitch": ("the shaft leans neither to nor fro", "the tip goes away from the operator"),
    "insertion": ("the shaft is drawn back to a stop or a mark", "the shaft goes in"),
    "roll": ("the jaws open left and right", "it turns anticlockwise, seen from above"),
    "jaw": ("the jaws are closed", "the jaws open"),
}
_FIRST_SPEEDS = Joints(yaw=0.3, pitch=0.3, insertion=0.02, roll=1.0, jaw=1.0)  # cautious ones
_FIRST_TORQUE = 0.5
_LEAST_TRAVEL = 40  # ticks; less may be backlash
_LEAST_SPAN = 0.002  # rad or m


class RigCalibration:
    """Calibrates a rig joint by joint. A mistake repeats that joint, and loses no other."""

    def __init__(
        self, bus: ServoBus, ids: Sequence[int], ask: Ask, tell: Callable[[str], object]
    ) -> None:
        self._bus = bus
        self._free = list(ids)
        self._ask = ask
        self._tell = tell
        self._ticks: dict[int, int] = {}  # counted on past the ends of a turn
        self._swept: dict[int, tuple[int, int]] = {}

    def prepare(self) -> None:
        """Switch torque off, and make every servo count its ticks as it will in the trainer."""
        bus = self._bus
        bus.write(bus.TORQUE, dict.fromkeys(self._free, 0))
        for servo_id in self._free:
            store_settings(bus, servo_id, (0, TICKS_PER_TURN - 1))
        # Under the new file, an old homing could be out by whole turns.
        bus.write(bus.HOME, dict.fromkeys(self._free, 0))

    def tool(self, side: Side) -> dict[str, Entry]:
        """Return one tool's section of the rig file."""
        section: dict[str, Entry] = {}
        for axis in Joints._fields:
            while axis not in section:
                self._tell(f"\n{side}_{axis}")
                try:
                    section[axis] = self._joint(axis)
                except _OperatorError as mistake:
                    self._tell(f"  {mistake}. Once more.")
        return section

    def _joint(self, axis: str) -> Entry:
        pose, positive = _POSES[axis]
        linear = unit_of(axis) == "m"
        unit, to_si = ("mm", 1e-3) if linear else ("degrees", math.radians(1))
        self._wait(f"Move it until {pose}, and press Enter.")
        self._ticks = {}
        self._poll()
        known_ticks, known = dict(self._ticks), 0.0
        if linear:
            known = to_si * self._number("From the pivot to where the jaws begin, in mm:", 0, 1000)
        travel = to_si * self._number(
            f"Move only this joint, so that {positive}. How far, in {unit}?", 1, 360
        )
        servo_id, ticks = self._moved_most(known_ticks)
        per_unit = self._scale(servo_id, abs(ticks) / travel, linear=linear)
        self._swept = {}
        self._wait("Sweep it to both ends of where it may go, and press Enter.")
        direction, origin = (1 if ticks > 0 else -1), known_ticks[servo_id]
        if (swept := self._swept.get(servo_id)) is None:
            raise _OperatorError(f"Servo {servo_id} stopped answering; check its cable")
        low, high = sorted(known + direction * (end - origin) / per_unit for end in swept)
        if swept[1] - swept[0] < _LEAST_TRAVEL or high - low < _LEAST_SPAN:
            raise _OperatorError("It was hardly swept")
        self._free.remove(servo_id)
        return {
            "id": servo_id,
            "direction": direction,
            "known_tick": origin,
            "known_position": round(known, 5),
            "ticks_per_unit": round(per_unit, 3),
            "range": [math.ceil(low * 1e4) / 1e4, math.floor(high * 1e4) / 1e4],
            "max_speed": getattr(_FIRST_SPEEDS, axis),
            "max_torque": _FIRST_TORQUE,
            "multi_turn": swept[0] < 0 or swept[1] >= TICKS_PER_TURN,
            self._bus.TICK_SETTING.name: self._bus.tick_setting(servo_id),
        }

    def _moved_most(self, since: dict[int, int]) -> tuple[int, int]:
        moves = {servo_id: self._ticks[servo_id] - ticks for servo_id, ticks in since.items()}
        servo_id = max(moves, key=lambda key: abs(moves[key]), default=None)
        if servo_id is None or abs(moves[servo_id]) < _LEAST_TRAVEL:
            raise _OperatorError("No servo moved far enough")
        if any(2 * abs(moves[key]) > abs(moves[servo_id]) for key in moves if key != servo_id):
            raise _OperatorError("Two servos moved")
        return servo_id, moves[servo_id]

    def _scale(self, servo_id: int, measured: float, *, linear: bool) -> float:
        """Offer to replace a measured scale, in ticks per rad or m, by the exact gearing."""
        if linear:
            what, gearing = "mm per turn of the servo", 1000 * TICKS_PER_TURN / measured
        else:
            what, gearing = "servo turns per turn", measured * math.tau / TICKS_PER_TURN
        prompt = f"Servo {servo_id}, about {gearing:.3g} {what}. Type the exact figure, or Enter:"
        ratio = self._number(prompt, gearing / 2, gearing * 2, default=gearing) / gearing
        return measured / ratio if linear else measured * ratio

    def _number(self, prompt: str, low: float, high: float, default: float | None = None) -> float:
        while True:
            answer = self._wait(prompt)
            if not answer.strip() and default is not None:
                return default
            try:
                return float(coerce("the answer", answer, float, Rule(low=low, high=high)))
            except LapsimError as error:
                self._tell(f"  {error}")

    def _wait(self, prompt: str) -> str:
        self._poll()
        answer = self._ask(f"  {prompt} ", self._poll)
        self._poll()
        return answer

    def _poll(self) -> None:
        for servo_id, status in self._bus.poll(self._free).items():
            before = self._ticks.get(servo_id, status.ticks % TICKS_PER_TURN)
            ticks = before + round(math.remainder(status.ticks - before, TICKS_PER_TURN))
            lowest, highest = self._swept.get(servo_id, (ticks, ticks))
            self._ticks[servo_id] = ticks
            self._swept[servo_id] = min(lowest, ticks), max(highest, ticks)


class _OperatorError(Exception):
    """The person did not do what was asked."""


def rig_file_text(driver: str, port: str, baud: int, tools: dict[Side, dict[str, Entry]]) -> str:
    """Return a rig file's text."""
    top = {"version": FORMAT_VERSION, "driver": driver, "port": port, "baud": baud}
    content = top | {"torque_at_exit": "hold"} | {str(side): tool for side, tool in tools.items()}
    return (
        "# Written by `lapsim rig calibrate`. Units: rad and m. Keys: docs/reference/hardware.md\n"
        "# max_speed and max_torque start low: raise them once every joint jogs as it should.\n"
        + yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    )
