"""What the window's panels read in a situation."""

import math

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.task import Phase, Totals
from lapsim_ros.ui import wording
from lapsim_ros.ui.situation import Situation

_HURRY_SECONDS = 10
STEP_NAMES = {
    Stage.HOME: "Home",
    Stage.OPEN: "Open",
    Stage.PINCH: "Pinch",
    Stage.FIST: "Fist",
    Stage.LIVE_COUNTDOWN: "Countdown",
}
_SERVO_PROMPTS = {
    BridgeState.DISABLED: "Press F5 to enable the servos",
    BridgeState.FAULT: "Put the fault right, then press F7 to reset",
}


def title(situation: Situation) -> str:
    """Name the trial."""
    status = situation.status
    return wording.sentence(wording.trial_label(status.trial, situation.model)) if status else ""


def badges(situation: Situation) -> tuple[tuple[str, palette.Colour], ...]:
    """Return what sets this run apart, most important first."""
    shown = []
    if situation.simulated:
        shown.append((wording.sentence(wording.SIMULATED), palette.CAUTION))
    if situation.replay:
        shown.append(("Replay", palette.SIDES[Side.LEFT]))
    if servos := situation.servos:
        level = wording.servo_notice(servos).level
        shown.append((f"Servos {servos.state.lower()}", palette.LEVELS[level]))
        shown.append(("Objects are virtual", palette.MUTED))
    return tuple(shown)


def prompt(situation: Situation) -> str:
    """Say what to do now."""
    if guidance := situation.guidance:
        return guidance.instruction
    if situation.servos and situation.servos.state in _SERVO_PROMPTS:
        return _SERVO_PROMPTS[situation.servos.state]
    asked = wording.sentence(situation.status.prompt) if situation.status else ""
    return asked or ("Press R to go again" if situation.result else "")


def footnote(situation: Situation, speed: Speed) -> tuple[str, ...]:
    """Name the key that matters most, and the one for the rest."""
    keys = ["Space: pause"] if situation.replay else []
    if situation.servos and not situation.replay:
        keys.append("Esc: emergency stop")
    if situation.input in ("keyboard", "gamepad") and not situation.replay:
        keys.append(f"Tab: {speed.name.lower()} speed")
    *above, last = keys or ["R: retry" if situation.result else "Space: pause"]
    return (*above, f"{last}     H: keys")


def timer(situation: Situation, totals: Totals) -> tuple[str, str, palette.Colour]:
    """Return the clock's name, reading and colour. It counts down where time is limited."""
    limit = situation.status.time_limit if situation.status else 0.0
    running = situation.phase is Phase.RUNNING
    colour = palette.TEXT if running or situation.result else palette.MUTED
    if not limit:
        return "time", wording.clock(totals.active_seconds), colour
    left = math.ceil(limit - totals.active_seconds)
    return (
        "time left",
        wording.clock(left),
        palette.BAD if running and left <= _HURRY_SECONDS else colour,
    )


def progress(guidance: CalibrationStatus) -> tuple[float, str]:
    """Return the progress circle's 0..1 share, and the word or number inside it."""
    if guidance.stage is Stage.CALIBRATION_COMPLETE:
        return 1.0, "Done"
    if guidance.stage is Stage.LIVE_COUNTDOWN:
        return guidance.progress, str(max(1, math.ceil(guidance.seconds_left)))
    if guidance.progress > 0:
        return guidance.progress, "Hold"
    return 0.0, STEP_NAMES.get(guidance.stage, "Home")


def pause_advice(situation: Situation) -> str:
    """Say what can be done during a pause."""
    if situation.replay:
        return "The recorded run paused here"
    recalibrate = "     C: recalibrate" if situation.input == "hands" else ""
    return f"Space: go on     R: retry{recalibrate}"


def openings(situation: Situation) -> tuple[float, ...]:
    """Return how far each tool's jaws are open, from 0 to 1."""
    scene, description = situation.scene, situation.description
    if scene is None or description is None:
        return ()
    return tuple(round(description.to_fractions(scene.tool(side).measured).jaw, 2) for side in Side)
