"""The viewer's window, wired to the graph."""

import math
from collections.abc import Callable

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import keys_to_joy
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.core.types.task import TaskEvent
from lapsim_ros.ui import wording
from lapsim_ros.ui.cues import EVENT_CUES, Cue, CueWatch
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.gesture import RetryGesture
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.window import bindings
from lapsim_ros.ui.window.bindings import Action
from lapsim_ros.ui.window.controls import Controls
from lapsim_ros.ui.window.gamepad import Gamepad
from lapsim_ros.ui.window.screen import Overlay, Screen
from lapsim_ros.ui.window.speaker import Speaker
from lapsim_ros.ui.window.window import Inputs, Window
from lapsim_ros.ui.wording import Notice

_GOOD_NEWS_SECONDS = 1.2
_BAD_NEWS_SECONDS = 5.0
_NO_NEWS = (Notice(Level.OK, ""), -math.inf)
_CLUTCHED = Notice(Level.OK, "Clutch held: move your hands, then let go")


class ViewerWindow:
    """Shows a situation and obeys the keys. `change_setting` sets one of the node's parameters."""

    def __init__(
        self,
        ports: Ports,
        situation: Situation,
        window: Window,
        change_setting: Callable[[str, bool], object],
    ) -> None:
        self._ports = ports
        self._situation = situation
        self._window = window
        self._change_setting = change_setting
        self.overlay = Overlay()
        view = View(situation)
        self._screen = Screen(situation, view)
        self._controls = Controls(ports, situation, self._on_reply)
        self._speaker = Speaker()
        self._cues = CueWatch()
        self._gesture = RetryGesture()
        self._gamepad = Gamepad() if situation.input == "gamepad" else None
        self._news = _NO_NEWS
        self._keys = ports.publisher(topics.KEYS)
        self._joy = ports.publisher(topics.JOY)
        ports.subscribe(topics.TASK_EVENTS, self._on_event)
        ports.subscribe(topics.CLUTCH, lambda held: setattr(situation, "clutched", held.data))
        ports.on_shutdown(view.close)
        ports.on_shutdown(window.close)
        self.draw()
        view.prepare()

    def listen(self) -> None:
        """Act on what the operator has done, and sound what has happened."""
        inputs, situation, now = self._window.poll(), self._situation, self._ports.steady()
        self._obey(inputs)
        self._forward(inputs)
        self._controls.resume_when_ready()
        if self._gesture.update(situation, now):
            self._controls.act(Action.RETRY)
        for cue in self._cues.update(situation, wording.warnings(situation, now)):
            self._play(cue)
        if self._window.minimised:
            self._controls.keep_paused()

    def draw(self) -> None:
        """Show one frame, if anyone can see it."""
        if self._window.minimised:
            return
        situation, now, (news, until) = self._situation, self._ports.steady(), self._news
        warnings = wording.warnings(situation, now)
        notices = [news] * (now < until) + warnings + [_CLUTCHED] * situation.clutched
        self.overlay.notices = tuple(sorted(notices, key=lambda notice: -notice.level))
        self.overlay.edge_warnings = situation.edge_warnings(now)
        self.overlay.retry_progress = self._gesture.progress
        self.overlay.awaits_hands = self._controls.awaits_hands
        if self._screen.draw(self._window.surface, self.overlay, now):
            self._window.present()

    def _obey(self, inputs: Inputs) -> None:
        for key in inputs.pressed:
            if action := bindings.action_for(key, self._situation):
                self._controls.act(action)
                self._act_here(action)
        for click in inputs.clicks:
            if (share := self._screen.seek_share(click)) is not None:
                self._controls.seek(share)
        if inputs.exposed:
            self._screen.invalidate()
        if inputs.closed:
            self._ports.finish()

    def _act_here(self, action: Action) -> None:
        match action:
            case Action.HELP:
                self.overlay.help_open = not self.overlay.help_open
            case Action.EMERGENCY_STOP:
                self.overlay.help_open = False
            case Action.SPEED:
                self.overlay.speed = self.overlay.speed.following
                self._flash(Notice(Level.OK, f"{self.overlay.speed.name.title()} speed"))
            case Action.AIDS:
                self._toggle("aids", on=not self._situation.aids)
            case Action.SOUND:
                self._toggle("sound", on=not self._situation.sound)
            case Action.FULL_SCREEN:
                self._window.toggle_full_screen()

    def _toggle(self, setting: str, *, on: bool) -> None:
        self._change_setting(setting, on)
        self._flash(Notice(Level.OK, f"{setting.title()} {'on' if on else 'off'}"))

    def _forward(self, inputs: Inputs) -> None:
        stamp, steering = self._ports.now(), self._situation.input
        if steering == "hands" and not self._situation.replay:
            self._controls.hold_clutch(held=bindings.CLUTCH_KEY in inputs.down)
        if steering in ("keyboard", "gamepad"):
            self._keys.publish(keys_to_joy(bindings.pushes(inputs.down), self.overlay.speed, stamp))
        if self._gamepad and (joy := self._gamepad.read(stamp)):
            self._joy.publish(joy)

    def _on_event(self, event: TaskEvent) -> None:
        if notice := wording.event_notice(event):
            self._flash(notice)
        if event.kind in EVENT_CUES:
            self._play(EVENT_CUES[event.kind])

    def _on_reply(self, reply: Reply) -> None:
        if reply.success:  # An earlier refusal, or news of the last attempt, would now mislead.
            self._news = _NO_NEWS
        else:
            self._flash(Notice(Level.WARN, wording.sentence(reply.message)))
            self._play(Cue.MISTAKE)

    def _flash(self, notice: Notice) -> None:
        (shown, until), now = self._news, self._ports.steady()
        # Why a transfer did not count must outlast the object's return, which follows at once.
        if now >= until or notice.level >= shown.level:
            seconds = _GOOD_NEWS_SECONDS if notice.level is Level.OK else _BAD_NEWS_SECONDS
            self._news = (notice, now + seconds)

    def _play(self, cue: Cue) -> None:
        if self._situation.sound:
            self._speaker.play(cue)
