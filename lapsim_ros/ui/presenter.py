"""What the window and the page both do: obey keys, sound cues, and say what to show."""

import math
from collections.abc import Callable

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.keys import Speed, keys_to_joy
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.core.types.task import BEGUN_ANEW, Phase, TaskEvent, TaskStatus
from lapsim_ros.ui import bindings, wording
from lapsim_ros.ui.bindings import Action
from lapsim_ros.ui.captions import Overlay, view_model
from lapsim_ros.ui.controls import Controls
from lapsim_ros.ui.cues import EVENT_CUES, Cue, CueWatch
from lapsim_ros.ui.gesture import RetryGesture
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.starter import Starter
from lapsim_ros.ui.view_model import ViewModel
from lapsim_ros.ui.wording import Notice

_GOOD_NEWS_SECONDS = 1.2
_BAD_NEWS_SECONDS = 5.0
_NO_NEWS = (Notice(Level.OK, ""), -math.inf)


class Presenter:
    """Stands between the graph and whatever draws it. `play` is given each cue to sound."""

    def __init__(self, ports: Ports, situation: Situation, play: Callable[[Cue], None]) -> None:
        self.situation = situation
        self.controls = Controls(ports, situation, self._on_reply)
        self.starter = Starter(ports, situation, self._on_reply)
        self._ports = ports
        self._play = play
        self._speed = Speed.NORMAL
        self._cues = CueWatch()
        self._gesture = RetryGesture()
        self._news = _NO_NEWS
        self._status: TaskStatus | None = None
        self._keys = ports.publisher(topics.KEYS)
        ports.subscribe(topics.TASK_EVENTS, self._on_event)
        ports.subscribe(topics.CLUTCH, lambda held: setattr(situation, "clutched", held.data))

    def act(self, action: Action) -> None:
        """Do what a key or a button asks for."""
        self.controls.act(action)
        if action is Action.SPEED:
            self._speed = self._speed.following
            self.flash(Notice(Level.OK, f"{self._speed.name.title()} speed"))

    def steer(self, keys: set[str]) -> None:
        """Pass on the keys that are down, and watch the hands for the retry gesture."""
        situation = self.situation
        if bindings.has_clutch(situation):
            self.controls.hold_clutch(held=bindings.CLUTCH_KEY in keys)
        if situation.input in ("keyboard", "gamepad"):
            self._keys.publish(keys_to_joy(bindings.pushes(keys), self._speed, self._ports.now()))
        if self._gesture.update(situation, self._ports.steady()):
            self.controls.act(Action.RETRY)

    def update(self) -> None:
        """Sound what has happened, and go on with a start or a resume that has had to wait."""
        self.controls.resume_when_ready()
        self.starter.update()
        self._notice_a_lost_attempt()
        warnings = wording.warnings(self.situation, self._ports.steady())
        for cue in self._cues.update(self.situation, warnings):
            if not self.starter.starting:
                self._play(cue)

    def view_model(self) -> ViewModel:
        """Return what to show now."""
        now, (news, until) = self._ports.steady(), self._news
        overlay = Overlay(
            news=(news,) * (now < until),
            speed=self._speed,
            retry_progress=self._gesture.progress,
            awaits_hands=self.controls.awaits_hands,
            starting=self.starter.starting,
        )
        return view_model(self.situation, overlay, now)

    def flash(self, notice: Notice) -> None:
        """Show a notice for a moment."""
        (shown, until), now = self._news, self._ports.steady()
        # Why a transfer did not count must outlast the object's return, which follows at once.
        if now >= until or notice.level >= shown.level:
            seconds = _GOOD_NEWS_SECONDS if notice.level is Level.OK else _BAD_NEWS_SECONDS
            self._news = (notice, now + seconds)

    def _notice_a_lost_attempt(self) -> None:
        """Say why the clock is back at zero, when a node's death has begun another attempt."""
        situation, result = self.situation, self.situation.last_result
        before, now = self._status, situation.status
        self._status = now
        if not (before and now) or situation.replay or now.trial.attempt == before.trial.attempt:
            return
        ended = result if result and result.trial.attempt == before.trial.attempt else None
        expected = ended and (ended.counts_as_trial or ended.reason in BEGUN_ANEW)
        if before.phase is not Phase.FINISHED and before.totals.active_seconds and not expected:
            self.flash(Notice(Level.WARN, "A fault ended that attempt. This is a new one"))

    def _on_event(self, event: TaskEvent) -> None:
        if notice := wording.event_notice(event):
            self.flash(notice)
        if event.kind in EVENT_CUES:
            self._play(EVENT_CUES[event.kind])

    def _on_reply(self, reply: Reply) -> None:
        if reply.success:  # An earlier refusal, or news of the last attempt, would now mislead.
            self._news = _NO_NEWS
        else:
            self.flash(Notice(Level.WARN, wording.sentence(reply.message)))
            self._play(Cue.MISTAKE)
