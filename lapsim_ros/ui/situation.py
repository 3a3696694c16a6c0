"""All that a viewer has heard, for the window, the page and the terminal alike."""

import math
from dataclasses import dataclass, field
from typing import Any

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, CalibrationStatus, Stage
from lapsim_ros.core.types.commands import COMMAND_LIFETIME
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import NodeHealth
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates
from lapsim_ros.core.types.replay import ReplayStatus
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import NO_METRICS, TaskMarks, TaskMetrics
from lapsim_ros.core.types.servos import ServoState
from lapsim_ros.core.types.standard import Image
from lapsim_ros.core.types.task import Goal, Phase, TaskResult, TaskStatus
from lapsim_ros.ui.edge_watch import EdgeWarning, EdgeWatch
from lapsim_ros.vision.features import features_by_side


@dataclass
class Situation:
    """The latest of each topic. Times are seconds on the steady clock, taken at arrival."""

    input: str = "hands"
    on_page: bool = False  # and not in the window
    aids: bool = True
    sound: bool = True
    simulated: bool = False
    clutched: bool = False
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by node
    camera: Image | None = None
    replay: ReplayStatus | None = None
    description: Description | None = None
    scene: Scene | None = None
    model: SceneModel | None = None
    objects: ObjectStates = NO_OBJECTS
    marks: TaskMarks = field(default_factory=TaskMarks)
    metrics: TaskMetrics = NO_METRICS
    hands: Hands | None = None
    calibration: Calibration | None = None
    calibration_status: CalibrationStatus | None = None
    status: TaskStatus | None = None
    last_result: TaskResult | None = None
    servos: ServoState | None = None
    problems: tuple[NodeHealth, ...] = ()
    restarts: dict[str, float] = field(default_factory=dict)
    hands_heard: float = -math.inf
    hand_seen: dict[Side, float] = field(default_factory=lambda: dict.fromkeys(Side, -math.inf))
    edges: dict[Side, EdgeWatch] = field(default_factory=lambda: {s: EdgeWatch(s) for s in Side})

    def setting(self, name: str, default: Any = None) -> Any:
        """Return a parameter as its node has announced it, such as `referee.task`."""
        node, _, parameter = name.partition(".")
        return self.settings.get(node, {}).get(parameter, default)

    def see_hands(self, hands: Hands, now: float) -> None:
        """Take a frame's hands, and note when each was last in view and how near the edge."""
        self.hands, self.hands_heard = hands, now
        self.hand_seen |= {side: now for side in Side if hands.of(side)}
        for side, hand in features_by_side(hands).items():
            holds = self.scene is not None and not self.scene.tool(side).command.valid
            self.edges[side].update(hand, hands.stamp, tool_holds=holds and not self.clutched)

    def edge_warnings(self, now: float) -> tuple[EdgeWarning, ...]:
        """Return the warnings of the hands that steer and are near, or have left by, an edge."""
        if self.input != "hands" or not self.live or now - self.hands_heard > COMMAND_LIFETIME:
            return ()
        return tuple(filter(None, (self.edges[side].warning for side in self.sides_in_use)))

    def lacks_a_hand(self, now: float) -> bool:
        """Tell whether hands steer, and one of those in use is out of view at this moment."""
        if self.input != "hands" or self.hands is None:
            return False
        stale = now - self.hands_heard > COMMAND_LIFETIME
        return stale or not all(map(self.hands.of, self.sides_in_use))

    @property
    def hands_in_words(self) -> str:
        """The hands in use, as an instruction names them."""
        return "both hands" if len(self.sides_in_use) > 1 else "your hand"

    @property
    def phase(self) -> Phase | None:
        """The attempt's phase, or None without a referee."""
        return self.status.phase if self.status else None

    @property
    def goals(self) -> tuple[Goal, ...]:
        """What the task still wants done."""
        return self.status.goals if self.status else ()

    @property
    def live(self) -> bool:
        """Whether the operator has the tools now."""
        if self.status:
            return self.status.phase in (Phase.READY, Phase.RUNNING)
        return self.scene is not None and self.guidance is None and not self.awaits_start

    @property
    def awaits_start(self) -> bool:
        """Whether a page has yet to begin the first attempt."""
        waits = self.setting("referee.wait_to_start") or self.setting("viewer.page_steers")
        return self.status is None and bool(waits)

    @property
    def guidance(self) -> CalibrationStatus | None:
        """Calibration's status while the operator has to follow it, else None."""
        status = self.calibration_status
        if self.input == "keyboard" or self.awaits_start:
            return None
        waited_for = self.phase in (None, Phase.SETUP, Phase.PAUSED)
        return status if status and waited_for and status.stage is not Stage.LIVE else None

    @property
    def result(self) -> TaskResult | None:
        """The result of the current attempt, once it has one."""
        result, status = self.last_result, self.status
        if result is None or status is None:
            return result
        current = status.phase is Phase.FINISHED and status.trial.attempt == result.trial.attempt
        return result if current else None

    @property
    def sides_in_use(self) -> tuple[Side, ...]:
        """The calibrated hands; until there is a calibration, those that are to be."""
        hands = self.calibration.hands if self.calibration else ()
        wanted = self.setting("calibration.hands")
        return tuple(hand.side for hand in hands) or tuple(s for s in Side if wanted != s.other)
