"""What the operator sees: the screen as it was one reaction time ago."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.task import Phase, TaskStatus

Visible = (
    Description | SceneModel | Scene | ObjectStates | TaskStatus | CalibrationStatus | ServoState
)

_FROZEN_AFTER = 0.5  # s without a new scene


@dataclass(frozen=True, slots=True)
class View:
    """The trainer in play. `time` is when this scene appeared, on the operator's clock."""

    time: float
    box: Description
    seen: Snapshot
    task: TaskStatus
    model: SceneModel | None = None

    @property
    def scene(self) -> Scene:
        """The scene."""
        return self.seen.scene

    def opening(self, side: Side) -> float:
        """Return how far a tool's jaws are open, 0..1."""
        return self.scene.tool(side).measured.jaw / self.box.high.jaw


class Eyes:
    """Holds each signal back for the reaction delay."""

    def __init__(self, delay: float, *, needs_objects: bool) -> None:
        self._needs_objects = needs_objects
        self._delay = delay
        self._on_the_way: deque[tuple[float, Visible]] = deque()
        self._seen: dict[type, Any] = {}
        self._scene_time = 0.0

    def show(self, signal: Visible, now: float) -> None:
        """Put something on the screen."""
        self._on_the_way.append((now, signal))

    def forget_attempt(self, *, needs_objects: bool) -> None:
        """Drop what is known of the attempt, which may be of another exercise than the next."""
        self._needs_objects = needs_objects
        self._on_the_way = deque(e for e in self._on_the_way if not isinstance(e[1], TaskStatus))
        for kind in (TaskStatus, ObjectStates):
            self._seen.pop(kind, None)

    def look(self, now: float) -> View | None:
        """Take in what has had time to register. Return it only while the tools can be steered."""
        while self._on_the_way and self._on_the_way[0][0] <= now - self._delay:
            shown, signal = self._on_the_way.popleft()
            self._seen[type(signal)] = signal
            if isinstance(signal, Scene):
                self._scene_time = shown
        if not self._in_play() or now - self._delay - self._scene_time > _FROZEN_AFTER:
            return None
        seen = self._seen
        snapshot = Snapshot(seen[Scene], seen.get(ObjectStates, NO_OBJECTS))
        return View(
            self._scene_time, seen[Description], snapshot, seen[TaskStatus], seen.get(SceneModel)
        )

    @property
    def stage(self) -> Stage | None:
        """The calibration stage on the screen."""
        status: CalibrationStatus | None = self._seen.get(CalibrationStatus)
        return None if status is None else status.stage

    @property
    def phase(self) -> Phase | None:
        """The attempt's phase on the screen."""
        status: TaskStatus | None = self._seen.get(TaskStatus)
        return None if status is None else status.phase

    def _in_play(self) -> bool:
        servos: ServoState | None = self._seen.get(ServoState)
        return (
            self.phase in {Phase.READY, Phase.RUNNING}
            and Description in self._seen
            and Scene in self._seen
            and (not self._needs_objects or {SceneModel, ObjectStates} <= self._seen.keys())
            and (servos is None or servos.state is BridgeState.ENABLED)
        )
