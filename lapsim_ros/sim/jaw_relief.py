"""Step the physics so that rigid jaws neither lock in a wedge nor fly through their end stops.

With the friction that holds an object, a jaw that is pinched between two rigid things locks itself,
and each slide pries it in harder. Real jaws flex and slip long before that. And MuJoCo feels an end
stop only a step after it is passed, which is too late for a jaw that springs open on coming free.
"""

import math
from collections.abc import Sequence
from typing import Any

import mujoco

from lapsim_ros.core.types.basics import Side
from lapsim_ros.sim import mjcf

_WEDGED = 15.0  # N at one point; the firmest grip, next to the hinge, gives 12 N
_FREED = 5.0  # N
_SLIPPING_FRICTION = 0.1  # that of the smooth shaft
_FLEXING_IMPEDANCE = 0.5  # of their contacts, in an overloaded step; 1 is rigid
_SLIPPING_STEPS = 24  # physics steps after the load has gone, so that the jaw gets clear
_STOP_GIVE = math.radians(1.0)


class JawRelief:
    """Takes the place of `mj_step`, and is the same bit for bit until `has_acted`."""

    def __init__(self, model: mujoco.MjModel, jaw_geoms: Sequence[int]) -> None:
        self.has_acted = False
        self._model = model
        self._friction = model.geom_friction[:, 0]
        self._geoms = list(jaw_geoms)
        self._gripping = self._friction[self._geoms]
        self._steps_left = 0
        # Each tool's two jaws are coupled, and follow one another in `qpos`.
        joints = [model.joint(f"{side}_{mjcf.JAWS[0]}") for side in Side]
        self._stops = [(int(j.qposadr[0]), float(j.range[1]) + _STOP_GIVE) for j in joints]

    def step(self, data: mujoco.MjData, physics_steps: int) -> None:
        """Run the physics."""
        model, step = self._model, mujoco.mj_step
        qpos: Any = memoryview(data.qpos)  # which gives plain floats, and so is quicker to index
        for _ in range(physics_steps):
            if data.ncon or self._steps_left:
                self._step_in_contact(data)
            else:
                step(model, data)
            for jaws, widest in self._stops:
                if qpos[jaws] > widest:
                    qpos[jaws] = qpos[jaws + 1] = widest
                    self.has_acted = True

    def _step_in_contact(self, data: mujoco.MjData) -> None:
        """Take one step. If it would overload a jaw, solve it anew with jaws that flex and slip."""
        model = self._model
        mujoco.mj_checkPos(model, data)
        mujoco.mj_checkVel(model, data)
        mujoco.mj_forward(model, data)
        load = data.efc_force[data.efc_force.argmax()]
        if load > _WEDGED:
            self.has_acted, self._steps_left = True, _SLIPPING_STEPS
            self._friction[self._geoms] = _SLIPPING_FRICTION
            rigid = model.geom_solimp[self._geoms]
            model.geom_solimp[self._geoms, :2] = _FLEXING_IMPEDANCE
            mujoco.mj_forward(model, data)
            model.geom_solimp[self._geoms] = rigid
        elif self._steps_left:
            self._steps_left = _SLIPPING_STEPS if load > _FREED else self._steps_left - 1
            if not self._steps_left:
                self._friction[self._geoms] = self._gripping
        mujoco.mj_checkAcc(model, data)
        mujoco.mj_implicit(model, data)
