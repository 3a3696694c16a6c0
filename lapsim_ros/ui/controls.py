"""What the keys and buttons of the window and the page ask of the rest of the graph."""

import math
from collections.abc import Callable

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.replay import ReplayAction, ReplayControl, ReplayStatus
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.standard import Bool, Reply
from lapsim_ros.core.types.task import Phase
from lapsim_ros.ui.bindings import Action
from lapsim_ros.ui.situation import Situation

_SERVICES = {
    Action.PAUSE: topics.PAUSE,
    Action.RETRY: topics.RETRY,
    Action.STOP: topics.STOP,
    Action.NEXT_PARTICIPANT: topics.NEXT_PARTICIPANT,
    Action.RECALIBRATE: topics.RECALIBRATE,
    Action.ENABLE_SERVOS: topics.ENABLE_SERVOS,
    Action.DISABLE_SERVOS: topics.DISABLE_SERVOS,
    Action.RESET_SERVOS: topics.RESET_SERVOS,
}
SERVICES = (*_SERVICES.values(), topics.RESUME)
_SEEK_SECONDS = 5.0
_PAUSE_RETRY_SECONDS = 1.0
_DISCOVERY_SECONDS = 2.0
_RESUME_OFFER_SECONDS = 10.0  # Tools must not come alive long after the key was pressed.
_STOP_REPEAT_PERIOD = 0.1  # s
_STOP_SECONDS = 30.0  # for a bridge that is starting, and does not listen yet
_SETTLE_SECONDS = 1.0  # for hands that have just come into view


class Controls:
    """Turns actions into service calls and messages. Replies go to `on_reply`."""

    def __init__(
        self, ports: Ports, situation: Situation, on_reply: Callable[[Reply], None]
    ) -> None:
        self._ports = ports
        self._situation = situation
        self._on_reply = on_reply
        self._clutch = ports.publisher(topics.CLUTCH)
        self._estop = ports.publisher(topics.ESTOP)
        self._replay = ports.publisher(topics.REPLAY_CONTROL)
        self._clutched: bool | None = None
        self._started = self._next_pause = ports.steady()
        self._resume_by = self._hand_lacking_at = -math.inf
        self._stop_until = -math.inf
        ports.every(_STOP_REPEAT_PERIOD, self._repeat_stop)
        ports.on_shutdown(lambda: self.hold_clutch(held=False))

    @property
    def awaits_hands(self) -> bool:
        """Whether the pause will end once the hands are back in view."""
        return self._situation.phase is Phase.PAUSED and self._ports.steady() < self._resume_by

    def act(self, action: Action) -> None:
        """Do what an action asks of other nodes, if anything."""
        if action is Action.EMERGENCY_STOP:
            self._resume_by, self._stop_until = -math.inf, self._ports.steady() + _STOP_SECONDS
            self._estop.publish(Bool(True))
        elif replay := self._situation.replay:
            if control := _replay_control(action, replay):
                self._replay.publish(control)
        elif action is Action.PAUSE and self._situation.phase is Phase.PAUSED:
            self._ask_to_resume()
        elif action is Action.RECALIBRATE and self._situation.live:
            self._ports.call(
                topics.PAUSE, lambda _: self._ports.call(topics.RECALIBRATE, self._on_reply)
            )
        elif action in _SERVICES:
            self._ports.call(_SERVICES[action], self._on_reply)

    def resume_when_ready(self) -> None:
        """End a pause that awaits the hands, once they have stayed in view."""
        now = self._ports.steady()
        if not self.awaits_hands:
            self._resume_by = -math.inf
        elif self._situation.lacks_a_hand(now):
            self._hand_lacking_at = now
        elif now - self._hand_lacking_at >= _SETTLE_SECONDS:
            self._resume_by = -math.inf
            self._ports.call(topics.RESUME, self._on_reply)

    def hold_clutch(self, *, held: bool) -> None:
        """Publish each change, and one release at the start in case a viewer died holding it."""
        starting = self._ports.steady() - self._started < _DISCOVERY_SECONDS
        if held != self._clutched and (held or self._clutched or not starting):
            self._clutched = held
            self._clutch.publish(Bool(held))

    def keep_paused(self) -> None:
        """Pause whatever runs, as when nobody can see the exercise."""
        replay, now = self._situation.replay, self._ports.steady()
        running = (
            not replay.paused if replay else self._situation.phase in (Phase.READY, Phase.RUNNING)
        )
        self._resume_by = -math.inf
        if running and now >= self._next_pause:
            self._next_pause = now + _PAUSE_RETRY_SECONDS
            self.act(Action.PLAY if replay else Action.PAUSE)

    def seek(self, share: float) -> None:
        """Go to a 0..1 share of a replay."""
        if replay := self._situation.replay:
            self._replay.publish(ReplayControl(ReplayAction.SEEK, share * replay.duration))

    def _repeat_stop(self) -> None:
        servos = self._situation.servos
        if servos and servos.state is BridgeState.FAULT:
            self._stop_until = -math.inf
        elif self._ports.steady() < self._stop_until:
            self._estop.publish(Bool(True))

    def _ask_to_resume(self) -> None:
        """The referee wants the hands in view, and one of them has just pressed the key."""
        now = self._ports.steady()
        if self.awaits_hands:
            self._resume_by = -math.inf
        elif self._situation.lacks_a_hand(now) and not self._situation.guidance:
            self._resume_by, self._hand_lacking_at = now + _RESUME_OFFER_SECONDS, now
        else:
            self._ports.call(topics.RESUME, self._on_reply)


def _replay_control(action: Action, replay: ReplayStatus) -> ReplayControl | None:
    return {
        Action.PLAY: ReplayControl(ReplayAction.RESUME if replay.paused else ReplayAction.PAUSE),
        Action.BACK: ReplayControl(ReplayAction.SEEK, max(0.0, replay.position - _SEEK_SECONDS)),
        Action.FORWARD: ReplayControl(ReplayAction.SEEK, replay.position + _SEEK_SECONDS),
        Action.RESTART: ReplayControl(ReplayAction.SEEK),
        Action.FASTER: ReplayControl(ReplayAction.SPEED, replay.speed * 2),
        Action.SLOWER: ReplayControl(ReplayAction.SPEED, replay.speed / 2),
        Action.LOOP: ReplayControl(ReplayAction.LOOP, float(not replay.loop)),
    }.get(action)
