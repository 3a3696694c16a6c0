"""One arm's basic movements. Each is a generator that yields once for every camera frame."""

import math
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from lapsim_ros.geometry.kinematics import contact_point, pose_for_contact
from lapsim_ros.signals.basics import Point, Side
from lapsim_ros.signals.scene import Obstacle, ToolState
from lapsim_ros.virtual.hand_model import Array, Posture
from lapsim_ros.virtual.steering import AXES, Steering
from lapsim_ros.virtual.view import View

Movement = Generator[None, None, Any]
Target = Callable[[], Point]

TRAVEL_SPEED = 0.11  # m/s
_FINGER_SPEED = 4.0  # closures a second
_STILL = 0.008  # m/s
_ROLL_TOLERANCE = 0.25  # rad
_PATIENCE = 6.0  # s for one movement
_SHOWN_AFTER = 0.15  # s for the start of a movement to reach the screen


class StuckError(Exception):
    """A movement does not come to its end."""


class Arm:
    """A hand, and the tool that it watches."""

    view: View  # set before any movement runs

    def __init__(self, side: Side) -> None:
        self.side = side
        self.steering = Steering()
        self.closure = 0.0  # of the fingers, 0..1
        self.wanted_closure = 0.0
        self.uses_fist = False
        self.roll = 0.0  # rad; the tool's roll that movements aim for
        self.now = 0.0
        self.seconds = 0.0  # since the last frame
        self._hindered_at = 0.0

    @property
    def posture(self) -> Posture:
        """The hand as it is meant to be held."""
        gesture = "fist" if self.uses_fist else "pinch"
        return self.steering.posture._replace(**{gesture: self.closure})

    @property
    def tool(self) -> ToolState:
        """The tool as it is seen."""
        return self.view.scene.tool(self.side)

    @property
    def expected(self) -> Point:
        """Where the point between the jaws is felt to be by now."""
        pose = self.steering.expected_pose(self.tool.measured.jaw)
        return contact_point(self.view.box, self.side, pose)

    @property
    def is_still(self) -> bool:
        """Whether the tool is seen to rest."""
        return self.steering.seen_speed() < _STILL

    @property
    def is_touching(self) -> bool:
        """Whether the tool is seen against the board, a peg or the other tool."""
        return any(
            touch.other is Obstacle.TOOL or (touch.tool is self.side and touch.other != Obstacle.RING)
            for touch in self.view.scene.contacts
        )

    def advance(self, now: float, seconds: float, view: View | None) -> None:
        """Begin a frame: move the fingers, and learn from what the tool was seen to do."""
        self.steering.remember_hand(self.now)
        self.now, self.seconds = now, seconds
        most = _FINGER_SPEED * seconds
        change = min(max(self.wanted_closure - self.closure, -most), most)
        self.closure += change
        if view is not None:
            self.view = view
            self.steering.watch(self.tool.measured, view.time)
        if view is None or abs(change) > 0.01 or self.is_touching:
            self._hindered_at = now
        elif view.time - self._hindered_at > 0.5:
            self.steering.refine(view.scene.max_rates, seconds)

    def aim(self, point: Point, speed: float = TRAVEL_SPEED) -> None:
        """Steer the point between the jaws towards a point, for one frame."""
        box = self.view.box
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

    def is_at(self, point: Point, within: float) -> bool:
        """Tell whether the tool is seen at a point, rolled as wanted, and felt to stay there."""
        return (
            math.dist(self.tool.contact, point) < within
            and math.dist(self.expected, point) < within
            and abs(self.tool.measured.roll - self.roll) < _ROLL_TOLERANCE
        )

    def pause(self, seconds: float) -> Movement:
        """Keep the hand still until the screen shows what happened `seconds` from now."""
        end = self.now + seconds
        self.steering.hold()
        while self.view.time < end:
            yield

    def get_the_feel(self) -> Movement:
        """Nudge the hand from HOME along each axis, and watch how the tool answers."""
        self.steering.forget()
        home = yield from self._try_place(np.zeros(AXES))
        answers = []
        for nudge in np.eye(AXES):
            answers.append((yield from self._try_place(nudge)) - home)
        self.steering.adopt(np.column_stack(answers))

    def _try_place(self, place: Array) -> Generator[None, None, Array]:
        while np.abs(self.steering.hand - place).max() > 0.05:
            self.steering.move_hand(place, self.seconds)
            yield
        yield from self.pause(_SHOWN_AFTER)
        end = self.now + _PATIENCE
        while not self.is_still and self.now < end:
            yield
        return self.steering.tool
