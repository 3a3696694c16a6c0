"""Decide what the window and the page show in a situation."""

import math
from dataclasses import dataclass, replace

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.task import Outcome, Phase, TaskResult, Totals
from lapsim_ros.ui import figures, wording
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.view_model import (
    Badge,
    CalibrationPanel,
    Figure,
    Message,
    ResultCard,
    RetryOffer,
    Tone,
    ViewModel,
)
from lapsim_ros.ui.wording import Notice

_HURRY_SECONDS = 10
_STEP_NAMES = {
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
_SERVO_PROMPTS_ON_A_PAGE = {
    BridgeState.DISABLED: "The servos are off. Ask someone at the rig to enable them",
    BridgeState.FAULT: "The servos are stopped. Ask someone at the rig to reset them",
}
_TONES = {Level.OK: Tone.GOOD, Level.WARN: Tone.CAUTION, Level.ERROR: Tone.BAD}
_CLUTCHED = Notice(Level.OK, "Clutch held: move your hands, then let go")


@dataclass(frozen=True, kw_only=True)
class Overlay:
    """What is shown that no topic carries."""

    news: tuple[Notice, ...] = ()
    speed: Speed = Speed.NORMAL
    retry_progress: float | None = None
    awaits_hands: bool = False
    starting: bool = False


def view_model(situation: Situation, overlay: Overlay, now: float) -> ViewModel:
    """Return what to show at a time on the steady clock."""
    status, replay = situation.status, situation.replay
    guidance = None if overlay.starting else situation.guidance
    result = None if overlay.starting else situation.result
    totals = status.totals if status else Totals()
    fresh = (replay and replay.paused) or now - situation.hands_heard <= COMMAND_LIFETIME
    hands = situation.hands if fresh else None
    return ViewModel(
        title=_title(situation),
        badges=_badges(situation),
        prompt="" if overlay.starting else _prompt(situation),
        footnote=_footnote(situation, overlay.speed),
        notices=_notices(situation, overlay, guidance, now),
        clock=_clock(situation, totals),
        count=Figure(situation.metrics.counted, figures.count(totals)),
        figures=_figures(figures.own_figures(totals, situation.metrics)),
        openings=_openings(situation),
        shows_hands=situation.input != "keyboard" and bool(situation.hands or guidance),
        hands=hands,
        lost_hands=tuple(side for side in situation.sides_in_use if not (hands and hands.of(side))),
        edge_warnings=situation.edge_warnings(now),
        homes=situation.calibration.hands if situation.calibration and guidance else (),
        calibration=_calibration(situation, guidance) if guidance else None,
        message=None if guidance or result else _message(situation, overlay),
        result=_result(situation, result) if result else None,
        retry_offer=_retry_offer(situation, overlay) if result else None,
        replay=replay,
        speed=overlay.speed,
    )


def _title(situation: Situation) -> str:
    if situation.status is None:
        return ""
    trial = situation.status.trial
    named = replace(trial, task=wording.task_heading(trial.task))
    return wording.trial_label(named, situation.model)


def _badges(situation: Situation) -> tuple[Badge, ...]:
    shown = []
    if situation.simulated:
        shown.append(Badge(wording.sentence(wording.SIMULATED), Tone.CAUTION))
    if situation.replay:
        shown.append(Badge("Replay", Tone.INFO))
    if servos := situation.servos:
        tone = _TONES[wording.servo_notice(servos).level]
        shown.append(Badge(f"Servos {servos.state.lower()}", tone))
        shown.append(Badge("Objects are virtual", Tone.MUTED))
    return tuple(shown)


def _prompt(situation: Situation) -> str:
    if guidance := situation.guidance:
        return guidance.instruction
    servo_prompts = _SERVO_PROMPTS_ON_A_PAGE if situation.on_page else _SERVO_PROMPTS
    if situation.servos and situation.servos.state in servo_prompts:
        return servo_prompts[situation.servos.state]
    asked = wording.sentence(situation.status.prompt) if situation.status else ""
    return asked or ("Press R to go again" if situation.result and not situation.on_page else "")


def _footnote(situation: Situation, speed: Speed) -> tuple[str, ...]:
    """Name the window's key that matters most, and those for the rest."""
    if situation.replay:
        return ("Space: pause     H: help",)
    keys = ["Esc: emergency stop"] if situation.servos else []
    if situation.input in ("keyboard", "gamepad"):
        keys.append(f"Tab: {speed.name.lower()} speed")
    if situation.input == "leader":
        keys.append("B: clutch")
    usual = "R: retry" if situation.result else "Space: pause"
    return (*(keys or [usual]), "Enter: menu     H: help")


def _notices(
    situation: Situation, overlay: Overlay, guidance: CalibrationStatus | None, now: float
) -> tuple[Notice, ...]:
    notices = [*overlay.news, *wording.warnings(situation, now), *[_CLUTCHED] * situation.clutched]
    hints = [Notice(Level.WARN, guidance.hint)] if guidance and guidance.hint else []
    return (*sorted(notices, key=lambda notice: -notice.level), *hints)


def _clock(situation: Situation, totals: Totals) -> Figure:
    """Count down where time is limited."""
    limit = situation.status.time_limit if situation.status else 0.0
    running = situation.phase is Phase.RUNNING
    tone = Tone.PLAIN if running or situation.result else Tone.MUTED
    if not limit:
        return Figure("time", wording.clock(totals.active_seconds), tone)
    left = math.ceil(limit - totals.active_seconds)
    hurry = running and left <= _HURRY_SECONDS
    return Figure("time left", wording.clock(left), Tone.BAD if hurry else tone)


def _figures(by_name: dict[str, str]) -> tuple[Figure, ...]:
    return tuple(Figure(name, value) for name, value in by_name.items())


def _openings(situation: Situation) -> tuple[float, ...]:
    scene, description = situation.scene, situation.description
    if scene is None or description is None:
        return ()
    return tuple(round(description.to_fractions(scene.tool(side).measured).jaw, 2) for side in Side)


def _calibration(situation: Situation, guidance: CalibrationStatus) -> CalibrationPanel:
    stage, share = guidance.stage, guidance.progress
    stages = [
        s for s in _STEP_NAMES if s is not Stage.FIST or situation.setting("calibration.fist")
    ]
    if stage is Stage.CALIBRATION_COMPLETE:
        share, text = 1.0, "Done"
    elif stage is Stage.LIVE_COUNTDOWN:
        text = str(max(1, math.ceil(guidance.seconds_left)))
    else:
        text = "Hold" if share > 0 else _STEP_NAMES.get(stage, "Home")
    return CalibrationPanel(
        steps=tuple(_STEP_NAMES[each] for each in stages),
        current=stages.index(stage) if stage in stages else len(stages) - 1,
        share=share,
        text=text,
        just_completed=stage is Stage.CALIBRATION_COMPLETE,
    )


def _message(situation: Situation, overlay: Overlay) -> Message | None:
    if situation.scene is None or situation.description is None:
        return Message("Starting", "Waiting for the simulator")
    if overlay.starting:
        return Message("Starting", "Setting up the exercise")
    if overlay.awaits_hands:
        return Message("Get ready", f"Show {situation.hands_in_words} to go on")
    if situation.phase is not Phase.PAUSED:
        return None
    if situation.replay:
        return Message("Paused", "The recorded run paused here")
    recalibrate = "     C: recalibrate" if situation.input == "hands" else ""
    return Message("Paused", f"Space: go on     R: retry{recalibrate}")


def _result(situation: Situation, result: TaskResult) -> ResultCard:
    # Running out of time is how a task without a total is meant to end.
    short = result.outcome is Outcome.TIMEOUT and result.totals.objects_total > 0
    remarks = filter(None, (result.reason, wording.SIMULATED * situation.simulated))
    return ResultCard(
        key=figures.result_key(result),
        headline=wording.OUTCOMES[result.outcome],
        tone=Tone.CAUTION if short or result.outcome is Outcome.STOPPED else Tone.GOOD,
        remark=". ".join(map(wording.sentence, remarks)),
        figures=_figures(figures.result_figures(result.totals, situation.metrics)),
    )


def _retry_offer(situation: Situation, overlay: Overlay) -> RetryOffer | None:
    if overlay.retry_progress is None:
        return None
    text = f"Retry: open {situation.hands_in_words}, then pinch and hold"
    return RetryOffer(text, overlay.retry_progress)
