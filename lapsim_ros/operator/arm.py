"""One arm's basic movements. Each is a generator that yields once for every camera frame."""

import math
import statistics
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from lapsim_ros.core.geometry.kinematics import along, contact_point, pose_for_contact
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import with_tools
from lapsim_ros.core.types.scene import Obstacle, ToolState
from lapsim_ros.operator.fingers import Fingers
from lapsim_ros.operator.hand_model import Array, Posture
from lapsim_ros.operator.steering import Steering
from lapsim_ros.operator.tool_response import AXES, ROLL, ToolResponse, is_steerable
from lapsim_ros.operator.view import View

Movement = Generator[None, None, Any]
Target = Callable[[], Point]

TRAVEL_SPEED = 0.11  # m/s
CAREFUL_SPEED = 0.05  # m/s
RESULT_SECONDS = 0.2  # for the jaws to finish after the fingers
_TELLING_RESPONSE = 0.011  # m; a tool's movement that stands well clear of its jitter
_NOTICEABLE = 0.002  # m
_LARGEST_NUDGE = 3.0  # must stay within the hand's reach
_STILL = 0.008  # m/s
_ROLL_TOLERANCE = 0.12  # rad
_PATIENCE = 6.0  # s for one movement
_LONGEST_LAG = 1.0  # s; a tool that has not answered by then is not going to
_SETTLING = 0.15  # s for the tail of a movement, after the lag
_UNHINDERED = 0.5  # s for which a tool must have been free, for its movement to teach anything


class StuckError(Exception):
    """A movement does not come to its end."""


class Arm:
    """A hand, and the tool that it watches."""

    view: View  # set before any movement runs

    def __init__(self, side: Side, aim_error: float, random: np.random.Generator) -> None:
        """`aim_error` is the standard deviation on each axis, in metres."""
        self.side = side
        self._aim_error = aim_error
        self._random = random
        self.steering = Steering()
        self.fingers = Fingers()
        self.roll = 0.0  # rad; the tool's roll that movements aim for
        self.now = 0.0
        self.seconds = 0.0  # since the last frame
        self._hindered_at = 0.0

    @property
    def posture(self) -> Posture:
        """The hand as it is meant to be held."""
        gesture = "fist" if self.fingers.uses_fist else "pinch"
        return self.steering.posture._replace(**{gesture: self.fingers.closure})

    @property
    def tool(self) -> ToolState:
        """The tool as it is seen."""
        return self.view.scene.tool(self.side)

    @property
    def box(self) -> Description:
        """The geometry, with this arm's own tool."""
        model = self.view.model
        return with_tools(self.view.box, model.tools if model else ())[self.side]

    @property
    def expected(self) -> Point:
        """Where the point between the jaws is felt to be by now."""
        pose = self.steering.expected_pose(self.tool.measured.jaw)
        return contact_point(self.box, self.side, pose)

    def touches(self, *obstacles: Obstacle) -> bool:
        """Tell whether the tool is seen against any of these."""
        return any(
            touch.other in obstacles and (touch.tool is self.side or touch.other is Obstacle.TOOL)
            for touch in self.view.scene.contacts
        )

    def has_seen(self, moment: float) -> bool:
        """Tell whether the screen shows all that the hand had done by some moment."""
        return self.view.time >= moment + self.steering.lag + _SETTLING

    def advance(self, now: float, seconds: float, view: View | None) -> None:
        """Begin a frame: move the fingers, and learn from what the tool was seen to do."""
        self.steering.remember_hand(self.now)
        self.now, self.seconds = now, seconds
        self.fingers.advance(now, seconds)
        if view is None:
            self._hindered_at = now
            return
        self.view = view
        blocked = self.touches(Obstacle.TOOL, Obstacle.BOARD, Obstacle.PEG)
        self.steering.watch(self.tool.measured, view.time, blocked=blocked)
        if blocked:
            self._hindered_at = now
        if view.time - max(self._hindered_at, self.fingers.moved_at) > _UNHINDERED:
            self.steering.learn()
            empty = not (self.touches(Obstacle.RING) or self._has_a_body())
            if self.has_seen(self.fingers.moved_at) and empty:
                self.fingers.correct(view.opening(self.side))

    def misjudged(self, target: Target) -> Target:
        """Return a target as the operator takes it to be, with a new error of aim."""
        error = Point(*self._random.normal(0.0, self._aim_error, size=3).tolist())
        return lambda: along(target(), error, 1.0)

    def aim(self, point: Point, speed: float = TRAVEL_SPEED) -> None:
        """Steer the point between the jaws towards a point, for one frame."""
        box = self.box
        pose = pose_for_contact(box, self.side, point, roll=self.roll, jaw=self.tool.measured.jaw)
        self.steering.steer(box.clamp(pose), speed, self.view.scene.max_rates, self.seconds)

    def pursue(
        self, target: Target, until: Callable[[], bool], speed: float = TRAVEL_SPEED
    ) -> Movement:
        """Steer towards a target until something is true; raise `StuckError` if it never is."""
        waited = 0.0
        while not until():
            if waited > _PATIENCE:
                raise StuckError
            self.aim(target(), speed)
            waited += self.seconds
            yield

    def sweep(self, target: Target, within: float, speed: float = TRAVEL_SPEED) -> Movement:
        """Go until the target feels near, without waiting to see it."""
        yield from self.pursue(target, lambda: math.dist(self.expected, target()) < within, speed)

    def stay(self, target: Target) -> Movement:
        """Keep the tool at a target, for as long as this is the job."""
        while True:
            self.aim(target(), CAREFUL_SPEED)
            yield

    def turn(self, roll: float) -> Movement:
        """Roll the tool, with the hand otherwise still: a tracker mistakes a twist for depth."""
        self.roll = roll
        learnt, end = self.steering.learnt, self.now + _PATIENCE
        while learnt and learnt.rolls and self.now < end:
            if abs(self.tool.measured.roll - roll) < _ROLL_TOLERANCE:
                return
            self.aim(self.expected)
            yield

    def is_at(self, point: Point, within: float) -> bool:
        """Tell whether the tool is seen at a point, and felt to stay there."""
        return (
            math.dist(self.tool.contact, point) < within
            and math.dist(self.expected, point) < within
        )

    def work_fingers(self, opening: float, seconds: float) -> Movement:
        """Work the jaws, with the hand otherwise still."""
        self.fingers.aim_for(opening, seconds)
        self.steering.hold()
        while not self.fingers.at_rest or self.now < self.fingers.moved_at + _SETTLING:
            yield

    def pause(self, seconds: float, until: Callable[[], bool] = lambda: False) -> Movement:
        """Keep the hand still until the screen shows what happened `seconds` from now."""
        end = self.now + seconds
        self.steering.hold()
        while self.view.time < end and not until():
            yield

    def learn_response(self) -> Movement:
        """Nudge the hand from HOME along each axis, and watch how the tool answers."""
        self.steering.learnt = None
        home = yield from self._try_place(np.zeros(AXES))
        answers: list[Array] = []
        lags = []
        for nudge in np.eye(AXES):
            answer = (yield from self._try_place(nudge)) - home
            size = _TELLING_RESPONSE / max(math.hypot(*answer), _TELLING_RESPONSE / _LARGEST_NUDGE)
            if size > 1.5:
                answer = ((yield from self._try_place(size * nudge)) - home) / size
                if not answers and math.hypot(*answer) * size < _NOTICEABLE:
                    return  # nothing steers this tool
            answers.append(answer)
            start = self.now
            home = yield from self._try_place(np.zeros(AXES))
            lags.append(self.steering.lag_since(start))
        response = np.column_stack(answers)
        if is_steerable(response):
            self.steering.learnt = ToolResponse(response, statistics.median(lags[:ROLL]))

    def _has_a_body(self) -> bool:
        seen = self.view.seen
        touched = seen.touching(self.side)
        return any(self.side in b.holders or b.name in touched for b in seen.objects.bodies)

    def _try_place(self, place: Array) -> Generator[None, None, Array]:
        steering = self.steering
        before = steering.tool
        while np.abs(steering.hand - place).max() > 0.05:
            steering.move_hand(place, self.seconds)
            yield
        yield from self.pause(_LONGEST_LAG, lambda: math.dist(steering.tool, before) > _NOTICEABLE)
        yield from self.pause(0.0)
        yield from self.pause(_LONGEST_LAG, lambda: steering.seen_speed() < _STILL)
        return steering.tool
