"""Keep a `Situation` up to date from the graph's topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Delivery, Topic
from lapsim_ros.core.types.choice import ANY_INPUT, TaskChoice
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.recording.ledger import PROGRAMS, json_object
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.ui.situation import Situation

_PERIOD = 0.1  # s
_HICCUP_SECONDS = 0.3  # A rig's hold that is over sooner would only flash and beep.
_KEPT_AS_THEY_COME: dict[str, Topic[Any]] = {
    "description": topics.DESCRIPTION,
    "calibration": topics.CALIBRATION,
    "calibration_status": topics.CALIBRATION_STATUS,
    "model": topics.SCENE_MODEL,
    "marks": topics.TASK_MARKS,
    "status": topics.TASK_STATUS,
    "replay": topics.REPLAY_STATUS,
}


class SituationFeed:
    """Subscribes to all that is shown. `on_result` follows each result, and each set of metrics."""

    def __init__(
        self, ports: Ports, situation: Situation, on_result: Callable[[], object] = lambda: None
    ) -> None:
        self._ports = ports
        self._situation = situation
        self._on_result = on_result
        self._heartbeats = HeartbeatMonitor(ports)
        self._announced: dict[str, NodeSettings] = {}
        self._hold: tuple[ServoState, float] | None = None
        for field, topic in _KEPT_AS_THEY_COME.items():
            ports.subscribe(topic, partial(setattr, situation, field))
        ports.subscribe(topics.SCENE, partial(setattr, situation, "scene"), Delivery.NEWEST)
        ports.subscribe(topics.OBJECTS, partial(setattr, situation, "objects"), Delivery.NEWEST)
        ports.subscribe(topics.HANDS, lambda hands: situation.see_hands(hands, ports.steady()))
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.subscribe(topics.SERVO_STATE, self._on_servos)
        ports.subscribe(topics.TASK_METRICS, partial(self._on_score, "metrics"))
        ports.subscribe(topics.TASK_RESULT, partial(self._on_score, "last_result"))
        ports.subscribe(topics.SETTINGS, self._on_node_settings)
        ports.every(_PERIOD, self._update)

    def _on_choice(self, choice: TaskChoice) -> None:
        if choice.input != ANY_INPUT:
            self._situation.input = choice.input

    def _on_servos(self, servos: ServoState) -> None:
        shown = self._situation.servos
        if shown and (shown.state, servos.state) == (BridgeState.ENABLED, BridgeState.HOLDING):
            self._hold = servos, self._hold[1] if self._hold else self._ports.steady()
        else:
            self._situation.servos, self._hold = servos, None

    def _on_score(self, field: str, signal: object) -> None:
        setattr(self._situation, field, signal)
        self._on_result()

    def _on_node_settings(self, settings: NodeSettings) -> None:
        self._notice_restart(settings)
        self._situation.settings[settings.node] = json_object(settings.values)
        self._situation.simulated |= settings.node in PROGRAMS

    def _notice_restart(self, settings: NodeSettings) -> None:
        """A node may be back before it is missed; only a new process repeats its settings."""
        before, self._announced[settings.node] = self._announced.get(settings.node), settings
        if before and before.values == settings.values and before.stamp != settings.stamp:
            self._situation.restarts[settings.node] = self._ports.steady()

    def _update(self) -> None:
        situation = self._situation
        if self._hold and self._ports.steady() - self._hold[1] >= _HICCUP_SECONDS:
            situation.servos, self._hold = self._hold[0], None
        situation.problems = tuple(
            problem for problem in self._heartbeats.problems() if problem.node != self._ports.name
        )
        situation.simulated |= any(map(self._heartbeats.heard, PROGRAMS))
