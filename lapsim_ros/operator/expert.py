"""A demonstrator that commands the tools itself: with no hands, no camera and no delay."""

import math
from collections.abc import Callable

import numpy as np

from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.operator.arm import Arm, Movement, StuckError
from lapsim_ros.operator.demonstrator import Demonstrator
from lapsim_ros.operator.steering import LEVERS, Steering
from lapsim_ros.operator.tool_response import AXES, ROLL, ToolResponse
from lapsim_ros.operator.view import View

_URGENCY = 15.0  # 1/s: the share of the error that is removed each second


class _DirectSteering(Steering):
    """Leads the setpoint by one step, from wherever other commands may have taken it."""

    def __init__(self, setpoint: Callable[[], Joints]) -> None:
        super().__init__()
        self.learnt = ToolResponse(np.eye(AXES), lag=0.0)
        self.step = np.zeros(AXES)  # of yaw, pitch, insertion and roll
        self._setpoint = setpoint

    def learn(self) -> None:
        """Keep the response, which is known."""

    def expected_pose(self, jaw: float) -> Joints:
        return self._setpoint()._replace(jaw=jaw)

    def steer(self, target: Joints, speed: float, max_rates: Joints, seconds: float) -> None:
        error = np.subtract(target[:AXES], self._setpoint()[:AXES])
        rates = min(_URGENCY, 1 / seconds) * error
        excess = np.abs(rates) / max_rates[:AXES]
        rates[:ROLL] /= max(1.0, math.hypot(*(rates * LEVERS)[:ROLL]) / speed, *excess[:ROLL])
        rates[ROLL] /= max(1.0, excess[ROLL])
        self.step = seconds * rates


class Expert:
    """Plays an exercise as the virtual operator would, and answers with 0..1 commands."""

    def __init__(self, demonstrator: Demonstrator) -> None:
        self._demonstrator = demonstrator
        self._arms = {side: Arm(side, 0.0, np.random.default_rng(0)) for side in Side}
        self._steering = {side: self._steer_directly(arm) for side, arm in self._arms.items()}
        self._jobs: dict[Side, object] = dict.fromkeys(Side)
        self._movements: dict[Side, Movement] = {}

    def commands(self, view: View, seconds: float) -> dict[Side, Joints]:
        """Return each tool's command for the `seconds` that follow a view."""
        for arm in self._arms.values():
            arm.advance(view.time, seconds, view)
        jobs = self._demonstrator.assign(view, self._jobs, tuple(Side))
        return {side: self._command(arm, jobs[side]) for side, arm in self._arms.items()}

    def _command(self, arm: Arm, job: object) -> Joints:
        side, steering = arm.side, self._steering[arm.side]
        if side not in self._movements or job != self._jobs[side]:
            self._movements[side], self._jobs[side] = self._demonstrator.perform(arm, job), job
        steering.step = np.zeros(AXES)
        try:
            next(self._movements[side])
        except (StopIteration, StuckError):
            del self._movements[side]
        pose = Joints._make((*(steering.step + arm.tool.setpoint[:AXES]).tolist(), 0.0))
        return arm.view.box.to_fractions(pose)._replace(jaw=1 - arm.fingers.closure)

    @staticmethod
    def _steer_directly(arm: Arm) -> _DirectSteering:
        arm.steering = steering = _DirectSteering(lambda: arm.tool.setpoint)
        return steering
