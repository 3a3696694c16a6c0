from dataclasses import replace
from functools import partial

import pygame
import pytest

from lapsim_ros.core import palette, topics
from lapsim_ros.core.types.basics import ZERO_JOINTS, Point, Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.hands import Hand, Hands
from lapsim_ros.core.types.health import Diagnostics, Level, NodeHealth
from lapsim_ros.core.types.keys import Speed, keys_from_joy
from lapsim_ros.core.types.replay import ReplayAction, ReplayStatus
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import Bool, Reply
from lapsim_ros.core.types.task import (
    EventKind,
    Outcome,
    Phase,
    TaskEvent,
    TaskResult,
    TaskStatus,
    Totals,
    Trial,
)
from lapsim_ros.nodes.viewer import ViewerNode
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.ui.controls import SERVICES
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.window.painter import Painter
from lapsim_ros.ui.window.viewer import ViewerWindow
from lapsim_ros.ui.window.window import Window
from support.hands import Pose, frame
from support.scenes import first_scene

TRIAL = Trial(attempt=1, task="beginner", participant="Zoë\n<b>")
TOTALS = Totals(active_seconds=30.5, objects_completed=4)
RUNNING = TaskStatus(stamp=1.0, trial=TRIAL, phase=Phase.RUNNING, totals=TOTALS, time_limit=120.0)
REPLAY = ReplayStatus(position=3.0, duration=60.0, speed=1.0, paused=False, loop=False)


class Desk:
    """A real window on SDL's invisible driver, with the rest of the graph played by a probe."""

    def __init__(self, steering):
        self.scheduler = Scheduler()
        self.probe = self.scheduler.ports("probe")
        self.window = Window.open()
        self.viewer = self.scheduler.add("viewer", self.wire, ViewerSettings(input=steering))
        self.calls, self.reply = [], Reply(True)
        for service in SERVICES:
            self.probe.serve(service, partial(self.serve, service))

    def wire(self, ports, settings):
        self.ports, self.situation = ports, ViewerNode(ports, settings).situation
        return ViewerWindow(ports, self.situation, self.window, settings)

    def serve(self, service):
        self.calls.append(service)
        return self.reply

    def collect(self, topic):
        signals = []
        self.probe.subscribe(topic, signals.append)
        return signals

    def tell(self, topic, signal):
        self.probe.publisher(topic).publish(signal)
        self.scheduler.run(0.1)

    def happen(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        self.viewer.listen()
        self.scheduler.run(0.03)

    def down(self, key, mod=0):
        self.happen(pygame.KEYDOWN, key=pygame.key.key_code(key), mod=mod)

    def press(self, key):
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(key), mod=0))
        self.happen(pygame.KEYUP, key=pygame.key.key_code(key))


@pytest.fixture
def desk(request, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    monkeypatch.setenv("SDL_FRAMEBUFFER_ACCELERATION", "0")
    desk = Desk(getattr(request, "param", "hands"))
    desk.tell(topics.TASK_STATUS, RUNNING)
    yield desk
    desk.scheduler.shut_down()


@pytest.fixture
def written(desk, monkeypatch):
    """Draw a frame, and return the texts that were drawn anew."""
    texts, write = [], Painter.text

    def noting(painter, text, *place, **style):
        texts.append(text)
        write(painter, text, *place, **style)

    def written():
        texts.clear()
        desk.viewer.listen()
        desk.viewer.draw()
        return list(texts)

    monkeypatch.setattr(Painter, "text", noting)
    return written


def test_each_key_calls_its_service(desk):
    for key in ("space", "r", "backspace", "p", "c", "f5", "f6", "f7"):
        desk.press(key)
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.PAUSED))
    desk.press("space")
    assert desk.calls == [
        *("task/pause", "task/retry", "task/stop", "task/next_participant"),
        *("task/pause", "task/recalibrate"),
        *("servos/enable", "servos/disable", "servos/reset", "task/resume"),
    ]


def test_a_hand_near_the_edge_is_warned_in_the_view_without_a_camera_picture(desk, written):
    desk.tell(topics.HANDS, frame(1.0))
    assert "Right hand" not in written()
    desk.tell(topics.HANDS, frame(2.0, right=Pose(x=0.19)))
    assert {"Move your right hand to the left: near the edge", "Right hand"} <= set(written())
    desk.tell(topics.HANDS, frame(3.0))
    written()
    model = desk.viewer.presenter.view_model()
    assert (model.notices, model.edge_warnings) == ((), ())


def show_hands(desk, sides, seconds):
    seen = (Hand(side=side, confidence=1.0, landmarks=(Point(0, 0, 0),) * 21) for side in sides)
    hands = Hands(stamp=1.0, image_width=640, image_height=480, hands=tuple(seen))
    for _ in range(round(10 * seconds)):
        desk.tell(topics.HANDS, hands)
        desk.viewer.listen()


@pytest.mark.parametrize(
    ("then_press", "away_seconds", "calls"),
    [((), 3, ["task/resume"]), ((), 11, []), (("space",), 0, []), (("escape",), 0, [])],
)
def test_a_resume_waits_a_while_for_the_hand_that_pressed_the_key(
    desk, then_press, away_seconds, calls
):
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.PAUSED))
    show_hands(desk, [Side.LEFT], 0.1)
    for key in ("space", *then_press):
        desk.press(key)
    show_hands(desk, [Side.LEFT], away_seconds)
    show_hands(desk, Side, 0.5)
    assert desk.calls == []
    show_hands(desk, Side, 2)
    assert desk.calls == calls


def test_a_desktop_shortcut_is_ignored_but_never_the_emergency_stop(desk):
    stops = desk.collect(topics.ESTOP)
    desk.down("r", pygame.KMOD_LCTRL)
    desk.down("escape", pygame.KMOD_LCTRL)
    assert (desk.calls, set(stops)) == ([], {Bool(True)})


def test_the_emergency_stop_is_repeated_until_a_bridge_has_heard_it(desk):
    desk.down("escape")
    desk.scheduler.run(5)
    stops = desk.collect(topics.ESTOP)  # a bridge that has only now started
    desk.scheduler.run(0.2)
    assert Bool(True) in stops
    desk.tell(topics.SERVO_STATE, ServoState(stamp=1.0, state=BridgeState.FAULT))
    stops.clear()
    desk.tell(topics.SERVO_STATE, ServoState(stamp=2.0, state=BridgeState.DISABLED))
    assert stops == []


def test_a_refusal_is_shown_for_a_while(desk, written):
    desk.reply = Reply(False, "pause first")
    desk.press("c")
    assert "Pause first" in written()
    desk.scheduler.run(6)
    written()
    assert desk.viewer.presenter.view_model().notices == ()


def test_a_refusal_goes_as_soon_as_a_request_succeeds(desk, written):
    desk.reply = Reply(False, "reset the fault first")
    desk.press("f5")
    assert "Reset the fault first" in written()
    desk.reply = Reply(True)
    desk.press("f7")
    written()
    assert desk.viewer.presenter.view_model().notices == ()


@pytest.mark.parametrize("desk", ["keyboard"], indirect=True)
def test_held_keys_are_forwarded_until_the_focus_goes(desk):
    sent = desk.collect(topics.KEYS)
    desk.press("tab")
    desk.down("w")
    desk.press("page down")
    pushes, speed = keys_from_joy(sent[-1])
    assert pushes[Side.LEFT] == ZERO_JOINTS._replace(pitch=1)
    assert (pushes[Side.RIGHT], speed) == (ZERO_JOINTS._replace(insertion=1), Speed.FAST)
    desk.happen(pygame.WINDOWFOCUSLOST)
    assert not any(sent[-1].axes)


@pytest.mark.parametrize("desk", ["hands", "leader"], indirect=True)
def test_the_clutch_is_held_with_its_key_and_let_go_with_the_focus(desk, written):
    sent = desk.collect(topics.CLUTCH)
    desk.down("b")
    assert any("Clutch held" in text for text in written())
    desk.happen(pygame.WINDOWFOCUSLOST)
    assert sent == [Bool(True), Bool(False)]


def test_minimising_pauses_also_a_task_that_goes_live_later(desk):
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.SETUP))
    desk.happen(pygame.WINDOWMINIMIZED)
    assert desk.calls == []
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.READY))
    desk.happen(pygame.USEREVENT)
    desk.happen(pygame.WINDOWRESTORED)
    assert desk.calls == ["task/pause"]


def test_closing_ends_the_run(desk):
    desk.happen(pygame.WINDOWCLOSE)
    assert desk.scheduler.finished


def test_a_replay_is_steered_by_keys_and_its_bar_and_never_enables_servos(desk, written):
    sent = desk.collect(topics.REPLAY_CONTROL)
    desk.tell(topics.REPLAY_STATUS, REPLAY)
    assert "0:03 / 1:00" in written()
    for key in ("space", "left", "right", "up", "l", "f5", "r"):
        desk.press(key)
    middle = Painter(desk.window.surface).pixels(pygame.Rect(460, 740, 1, 1)).topleft
    desk.happen(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=middle)
    assert [(control.action, round(control.value)) for control in sent] == [
        *((ReplayAction.PAUSE, 0), (ReplayAction.SEEK, 0), (ReplayAction.SEEK, 8)),
        *((ReplayAction.SPEED, 2), (ReplayAction.LOOP, 1), (ReplayAction.SEEK, 30)),
    ]
    assert desk.calls == []


def test_only_what_has_changed_is_drawn_again(desk, written):
    assert {"1:30", "4"} <= set(written())
    assert written() == []
    desk.tell(topics.TASK_STATUS, replace(RUNNING, totals=replace(TOTALS, active_seconds=31.5)))
    assert written() == ["TIME LEFT", "1:29"]


def test_calibration_shows_its_instruction_hint_and_progress(desk, written):
    status = CalibrationStatus(stamp=1.0, stage=Stage.OPEN, instruction="Spread", hint="Closer")
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.SETUP))
    greens = []
    for progress in (0.0, 0.5, 1.0):
        desk.tell(topics.CALIBRATION_STATUS, replace(status, progress=progress))
        assert progress or {"Spread", "Closer"} <= set(written())
        written()
        greens.append(
            pygame.mask.from_threshold(desk.window.surface, palette.GOOD, (1, 1, 1)).count()
        )
    assert greens[1] - greens[0] == pytest.approx(greens[2] - greens[1], rel=0.1)
    assert greens[1] > greens[0]


def test_a_rig_that_is_enabled_gets_a_notice_only_if_it_has_something_to_say(desk, written):
    enabled = ServoState(stamp=1.0, state=BridgeState.ENABLED)
    desk.tell(topics.SERVO_STATE, enabled)
    assert not any("Servos ENABLED" in text for text in written())
    desk.tell(topics.SERVO_STATE, replace(enabled, reason="stand clear"))
    assert "Servos ENABLED: stand clear" in written()


def test_trouble_with_nodes_the_rig_and_a_transfer_is_all_shown(desk, written):
    full = NodeHealth(node="recorder", level=Level.ERROR, message="the disk is full")
    desk.tell(topics.DIAGNOSTICS, Diagnostics(stamp=1.0, reports=(full,)))
    desk.tell(topics.SERVO_STATE, ServoState(stamp=1.0, state=BridgeState.FAULT, joint="left_yaw"))
    event = TaskEvent(
        stamp=1.0, attempt=1, step=1, active_seconds=1.0, kind=EventKind.RING_RETURNED
    )
    desk.tell(topics.TASK_EVENTS, replace(event, kind=EventKind.INCORRECT_PLACEMENT, text="why"))
    desk.tell(topics.TASK_EVENTS, event)
    expected = {"recorder: the disk is full", "Servos FAULT: left_yaw", "Not counted: why"}
    assert expected | {"Objects are virtual"} <= set(written())


def test_a_result_shows_over_the_scene_until_the_next_attempt(desk, written, description):
    operator = NodeHealth(node="virtual_operator", level=Level.OK, message="running")
    desk.tell(topics.DIAGNOSTICS, Diagnostics(stamp=1.0, reports=(operator,)))
    desk.tell(topics.DESCRIPTION, description)
    desk.tell(topics.SCENE, first_scene(description))
    desk.tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.FINISHED))
    result = TaskResult(stamp=1.0, trial=TRIAL, outcome=Outcome.TIMEOUT, totals=TOTALS)
    desk.tell(topics.TASK_RESULT, result)
    assert {"Time is up", "30.5 s", "Simulated operator"} <= set(written())
    desk.tell(topics.TASK_STATUS, replace(RUNNING, trial=replace(TRIAL, attempt=2)))
    assert "Time is up" not in written()
    assert pygame.mask.from_threshold(
        desk.window.surface, palette.object_colour(0), (40,) * 3
    ).count()


def test_the_help_lists_this_runs_keys_and_aids_can_be_switched(desk, written):
    desk.press("h")
    texts = written()
    assert "Hold to re-centre the hands" in texts
    assert "LEFT TOOL" not in texts
    desk.press("f2")
    assert not desk.situation.aids


@pytest.mark.parametrize(
    ("reason", "told"), [("retry", 0), ("the simulator restarted", 1), ("", 1)]
)
def test_an_attempt_that_a_fault_replaces_is_told_from_a_retry(desk, written, reason, told):
    written()
    if reason:  # A referee that dies sends no result.
        stopped = {"outcome": Outcome.STOPPED, "reason": reason, "totals": TOTALS}
        desk.tell(topics.TASK_RESULT, TaskResult(stamp=1.0, trial=TRIAL, **stopped))
    desk.tell(topics.TASK_STATUS, replace(RUNNING, trial=replace(TRIAL, attempt=2)))
    assert written().count("A fault ended that attempt. This is a new one") == told


def test_the_help_says_how_hands_steer_as_this_run_is_set(desk, written):
    desk.press("h")
    assert "The tip moves the other way, as through a trocar" in written()
    desk.situation.settings["command_mapper"] = {"fulcrum": False, "jaw": "fist"}
    assert {"The tip moves with your hand", "Make a fist"} <= set(written())


@pytest.mark.parametrize("desk", ["keyboard"], indirect=True)
def test_the_menu_takes_a_name_and_an_exercise_while_the_keys_steer_nothing(desk, written):
    chosen, keys = [], desk.collect(topics.KEYS)
    desk.scheduler.add("referee", lambda p, _: p.on_settings(chosen.append), RefereeSettings())
    desk.tell(topics.TASK_STATUS, replace(RUNNING, trial=replace(TRIAL, participant="Al")))
    desk.press("return")
    assert {"Al|", "Targets", "FLS-style"} <= set(written())
    for key in ("backspace", "r", "space", "down", "left"):
        desk.press(key)
    desk.happen(pygame.TEXTINPUT, text="dá ")
    assert "Adá |" in written()
    assert desk.calls == ["task/pause"]
    assert not any(any(joy.axes) for joy in keys)
    desk.press("return")
    assert (chosen[0].participant, chosen[0].task, chosen[0].level) == ("Adá", "beans", "practice")
    assert desk.calls[-1] == "task/next_participant"
    assert "Starting" in written()
