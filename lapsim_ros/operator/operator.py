"""A simulated person: watches the screen, and answers with the postures of two hands."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.task import Phase
from lapsim_ros.operator.arm import Arm, Movement, StuckError
from lapsim_ros.operator.demonstrator import Demonstrator
from lapsim_ros.operator.faults import Faults, Tremor
from lapsim_ros.operator.hand_model import Posture
from lapsim_ros.operator.tool_response import AXES
from lapsim_ros.operator.view import Eyes, View, Visible

_LONGEST_FRAME = 0.1  # s; after a stall the hands go on from where they were
_FIRST_REST = 0.5  # s before trying a tool that did not answer; it doubles each time
_FAILURES_TO_DOUBT = 2  # stuck movements in a row, after which the response is learnt anew


class VirtualOperator:
    """Calibrates when asked, and plays whatever task is on the screen."""

    def __init__(
        self,
        faults: Faults,
        random: np.random.Generator,
        demonstrator_for: Callable[[View], Demonstrator],
        *,
        needs_objects: bool,
    ) -> None:
        """`demonstrator_for` is asked at the start of each attempt."""
        self._eyes = Eyes(faults.reaction_delay, needs_objects=needs_objects)
        self._demonstrator_for = demonstrator_for
        self._demonstrator: Demonstrator | None = None
        self._hands = {side: _Hand(side, faults, random) for side in Side}
        self._waited = 0.0  # s in all

    @property
    def knows_the_tools(self) -> bool:
        """Whether it has tried how both tools answer, which it does before it plays."""
        return all(hand.arm.steering.learnt is not None for hand in self._hands.values())

    def show(self, signal: Visible, now: float) -> None:
        """Put something on the operator's screen. Times are seconds on a clock that only rises."""
        self._eyes.show(signal, now)

    def change_exercise(self, *, needs_objects: bool) -> None:
        """Forget the last exercise, and rest until the screen shows the next attempt."""
        self._eyes.forget_attempt(needs_objects=needs_objects)
        self._demonstrator = None
        for hand in self._hands.values():
            hand.job = None
            hand.go_home(None)

    def act(self, now: float, seconds: float) -> dict[Side, Posture]:
        """Return the hands for a camera frame, `seconds` after the last one."""
        # The arms' clock stands still with the tools, so that a movement outlasts a pause.
        if view := self._eyes.look(now):
            view = replace(view, time=view.time - self._waited)
        else:
            self._waited += seconds
        seconds = min(seconds, _LONGEST_FRAME)
        for hand in self._hands.values():
            hand.arm.advance(now - self._waited, seconds, view)
        if view is None:
            self._wait()
        else:
            self._play(view)
        return {side: hand.posture(seconds) for side, hand in self._hands.items()}

    def _play(self, view: View) -> None:
        jobs = {side: hand.job for side, hand in self._hands.items()}
        able = [side for side, hand in self._hands.items() if hand.able]
        self._demonstrator = self._demonstrator or self._demonstrator_for(view)
        for side, job in self._demonstrator.assign(view, jobs, able).items():
            self._hands[side].work(self._demonstrator, job)

    def _wait(self) -> None:
        """Follow the calibration's instructions, rest between attempts, or else keep still."""
        stage, phase = self._eyes.stage, self._eyes.phase
        calibrating = stage not in {None, Stage.LIVE}
        if phase in {Phase.SETUP, Phase.FINISHED}:
            self._demonstrator = None
        for hand in self._hands.values():
            if calibrating or phase in {Phase.SETUP, Phase.FINISHED}:
                hand.go_home(stage)
            else:
                hand.arm.steering.hold()


class _Hand:
    """One hand's attention: on learning how its tool responds, or on a job."""

    def __init__(self, side: Side, faults: Faults, random: np.random.Generator) -> None:
        self.arm = Arm(side, faults.aim_error, random)
        self.job: object = None
        self.able = True  # until its tool is found not to answer
        self._tremor = Tremor(random) if faults.trembles else None
        self._movement: Movement | None = None
        self._failures = 0

    def posture(self, seconds: float) -> Posture:
        posture = self.arm.posture
        return posture if self._tremor is None else self._tremor.shake(posture, seconds)

    def go_home(self, stage: Stage | None) -> None:
        self._movement = None
        arm = self.arm
        arm.steering.move_hand(np.zeros(AXES), arm.seconds)
        if stage is Stage.HOME:
            arm.steering.learnt = None
        wants_fist = {Stage.PINCH: False, Stage.FIST: True}.get(stage or Stage.LIVE)
        if wants_fist is not None and arm.fingers.closure == 0:
            arm.fingers.uses_fist = wants_fist
        arm.fingers.aim_for(float(wants_fist != arm.fingers.uses_fist))

    def work(self, demonstrator: Demonstrator, job: object) -> None:
        has_learnt = self.arm.steering.learnt is not None
        if self._movement is None or (has_learnt and job != self.job):
            self._movement = (
                demonstrator.perform(self.arm, job) if has_learnt else self._learn_response()
            )
        if job != self.job:
            self._failures = 0
        self.job = job
        try:
            next(self._movement)
        except StopIteration:
            self._movement = None
        except StuckError:
            self._movement = None
            self._failures += 1
            if self._failures % _FAILURES_TO_DOUBT == 0:
                self.arm.steering.learnt = None

    def _learn_response(self) -> Movement:
        arm, rest = self.arm, _FIRST_REST
        arm.fingers.aim_for(float(not arm.view.seen.holds(arm.side)))
        while True:
            yield from arm.learn_response()
            self.able = arm.steering.learnt is not None
            if self.able:
                return
            yield from arm.pause(rest)
            rest *= 2
