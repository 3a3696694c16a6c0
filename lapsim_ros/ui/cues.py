"""Which moments deserve a sound, and the notes of each."""

import math
from enum import Enum

from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.task import EventKind, Phase
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.wording import Notice

_POSES = (Stage.OPEN, Stage.PINCH, Stage.FIST, Stage.CALIBRATION_COMPLETE)


class Cue(Enum):
    """A short tune, in Hz. Good news rises and bad news falls."""

    TICK = (880,)
    GRASP = (1320,)
    STEP = (660, 880)
    LIVE = (660, 880, 1320)
    SUCCESS = (784, 1175)
    MISTAKE = (311, 233)
    WARNING = (440, 330)
    FINISH = (523, 659, 784, 1047)
    ALARM = (988, 740, 988, 740, 988)


EVENT_CUES = {
    EventKind.GRASP: Cue.GRASP,
    EventKind.HANDOFF: Cue.STEP,
    EventKind.TRANSFER: Cue.SUCCESS,
    EventKind.DROP: Cue.MISTAKE,
    EventKind.INCORRECT_PLACEMENT: Cue.MISTAKE,
    EventKind.PENALTY: Cue.MISTAKE,
    EventKind.RING_LOST: Cue.MISTAKE,
}


class CueWatch:
    """Notices the changes that an operator who looks elsewhere should hear."""

    def __init__(self) -> None:
        self._sounding: set[tuple[Cue, object]] = set()

    def update(self, situation: Situation, warnings: list[Notice]) -> set[Cue]:
        """Return the cues for what has begun since the last call."""
        states: set[tuple[Cue, object]] = {
            (Cue.ALARM if notice.level >= Level.ERROR else Cue.WARNING, None) for notice in warnings
        }
        if situation.live:
            states.add((Cue.LIVE, None))
        if situation.phase is Phase.FINISHED:
            states.add((Cue.FINISH, None))
        if guidance := situation.guidance:
            if guidance.stage in _POSES:
                states.add((Cue.STEP, guidance.stage))
            elif guidance.stage is Stage.LIVE_COUNTDOWN:
                states.add((Cue.TICK, math.ceil(guidance.seconds_left)))
        begun, self._sounding = states - self._sounding, states
        return {cue for cue, _ in begun}
