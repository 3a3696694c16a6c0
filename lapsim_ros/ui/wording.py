"""What the viewer says, in the words that the window, the page and the terminal share."""

from typing import NamedTuple

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.core.types.health import Level, NodeHealth
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.task import EventKind, Outcome, TaskEvent, Trial
from lapsim_ros.sim.settings import STANDARD
from lapsim_ros.ui.edge_watch import EdgeWarning
from lapsim_ros.ui.situation import Situation

SIMULATED = "simulated operator"
OUTCOMES = {Outcome.COMPLETE: "Complete", Outcome.TIMEOUT: "Time is up", Outcome.STOPPED: "Stopped"}

_TASK_NAMES = {
    "fls": "FLS-style",  # never plain FLS, which is an examination
    "loop": "ligating loop",
    "needle": "needle driving",
    "suture_intra": "suture, tied inside",
    "suture_extra": "suture, tied outside",
}
_RESTART_NEWS_SECONDS = 5.0
_EVENTS = {
    EventKind.HANDOFF: (Level.OK, "Hand-off"),
    EventKind.TRANSFER: (Level.OK, "Transfer"),
    EventKind.RING_RETURNED: (Level.OK, "Ring returned"),
    EventKind.DROP: (Level.WARN, "Dropped"),
    EventKind.INCORRECT_PLACEMENT: (Level.WARN, "Not counted"),
    EventKind.RING_LOST: (Level.WARN, "Ring lost"),
    EventKind.PENALTY: (Level.WARN, "Penalty"),
    EventKind.GAP: (Level.WARN, "Gap in the record"),
}


class Notice(NamedTuple):
    """A line for the operator, and how much it matters."""

    level: Level
    text: str


def sentence(text: str) -> str:
    """Capitalise the first letter and leave the rest alone."""
    return text[:1].upper() + text[1:]


def clock(seconds: float) -> str:
    """Write whole seconds as minutes and seconds."""
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes}:{rest:02d}"


def task_heading(name: str) -> str:
    """Return a task's name as a menu has it."""
    return sentence(_TASK_NAMES.get(name, name).replace("_", " "))


def trial_label(trial: Trial, model: SceneModel | None) -> str:
    """Name the task and its level, the trial, and whom it belongs to."""
    number = f"trial {trial.number}" + (f" of {trial.planned}" if trial.planned else "")
    level = f"{model.level} level" if model and model.level != STANDARD else ""
    task = _TASK_NAMES.get(trial.task, trial.task)
    parts = (task, level, number, trial.participant, trial.condition)
    return ", ".join(filter(None, parts))


def event_notice(event: TaskEvent) -> Notice | None:
    """Word an event, unless it is too routine to mention."""
    if event.kind not in _EVENTS:
        return None
    level, name = _EVENTS[event.kind]
    if event.kind is EventKind.TRANSFER and event.text:  # The exercise has words of its own.
        return Notice(level, event.text)
    return Notice(level, f"{name}: {event.text}" if event.text else name)


def servo_notice(servos: ServoState) -> Notice:
    """Word the rig's state."""
    joint = servos.joint if servos.joint not in servos.reason else ""
    parts = (f"Servos {servos.state}", joint, servos.reason)
    level = Level.WARN if servos.reason or servos.state is not BridgeState.ENABLED else Level.OK
    level = Level.ERROR if servos.state is BridgeState.FAULT else level
    return Notice(level, ": ".join(filter(None, parts)))


def report_notice(report: NodeHealth) -> Notice:
    """Word a node's own report, naming the node once."""
    named = report.message.startswith(report.node)
    return Notice(report.level, report.message if named else f"{report.node}: {report.message}")


def edge_notice(warning: EdgeWarning) -> Notice:
    """Word a hand's nearness to the picture's edge, with what to do first."""
    reason = "its tool holds still" if warning.tool_holds else "near the edge"
    return Notice(Level.WARN, f"Move your {warning.side} hand {warning.way}: {reason}")


def warnings(situation: Situation, now: float) -> list[Notice]:
    """Return what is wrong at the moment, worst first."""
    notices = _node_warnings(situation)
    notices += [
        Notice(Level.WARN, f"{node} stopped and was restarted")
        for node, when in situation.restarts.items()
        if now - when < _RESTART_NEWS_SECONDS
    ]
    if situation.live and not (situation.replay and situation.replay.paused):
        notices += _tracking_warnings(situation, now) or _command_warnings(situation)
        notices += [
            edge_notice(warning)
            for warning in situation.edge_warnings(now)
            if now - situation.hand_seen[warning.side] <= COMMAND_LIFETIME
        ]
    return sorted(notices, key=lambda notice: -notice.level)


def _node_warnings(situation: Situation) -> list[Notice]:
    servos = situation.servos
    state = servo_notice(servos) if servos else None
    notices = [state] if state and state.level is not Level.OK else []
    for report in situation.problems:
        if report.level is Level.STALE:
            notices.append(Notice(Level.ERROR, report.message))
        elif not (servos and servos.reason and servos.reason in report.message):
            notices.append(report_notice(report))
    return notices


def _tracking_warnings(situation: Situation, now: float) -> list[Notice]:
    if situation.input != "hands" or situation.hands is None:
        return []
    if now - situation.hands_heard > COMMAND_LIFETIME:
        return [Notice(Level.WARN, "No frames from the camera: the tools hold still")]
    seen = situation.hand_seen
    lost = [side for side in situation.sides_in_use if now - seen[side] > COMMAND_LIFETIME]
    if len(lost) == len(Side):
        return [Notice(Level.WARN, "Both hands are out of view: the tools hold still")]
    return [
        Notice(Level.WARN, f"{side.title()} hand is out of view: its tool holds still")
        for side in lost
    ]


def _command_warnings(situation: Situation) -> list[Notice]:
    if situation.scene is None:
        return []
    reasons = {side: situation.scene.tool(side).ignored for side in situation.sides_in_use}
    if len(reasons) == len(Side) and reasons[Side.LEFT] == reasons[Side.RIGHT] != "":
        return [Notice(Level.WARN, f"Both tools: {reasons[Side.LEFT]}")]
    return [
        Notice(Level.WARN, f"{side.title()} tool: {reason}")
        for side, reason in reasons.items()
        if reason
    ]
