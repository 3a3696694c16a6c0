"""Grasp mode `friction`: contact alone holds a body."""

import math
from collections import defaultdict
from collections.abc import Mapping

from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.scene import JAW_CLOSED, JAW_OPEN
from lapsim_ros.sim import mjcf
from lapsim_ros.sim.bodies import Bodies
from lapsim_ros.sim.grasp import Grasp
from lapsim_ros.sim.mechanics import Poses

_GRIPPING = 0.03  # N on each jaw, three times the weight of 1 g
_DEBOUNCE = 0.06  # s that a grip must last, or be gone, before the holders change
_SQUEEZING = 0.002  # rad between the jaws and their target


class FrictionGrasp(Grasp):
    """Reads the holders from the contact forces.

    Jaws that are closed on a body keep squeezing until the command says open, so that a trembling
    hand changes only the force.
    """

    def __init__(self, bodies: Bodies) -> None:
        super().__init__(bodies)
        self._doubts: dict[tuple[int, Side], float] = {}  # s for which contact has disagreed
        self._clamped = dict.fromkeys(Side, False)
        self._targets = dict.fromkeys(Side, math.inf)

    def before_step(self, poses: Poses, openings: Mapping[Side, float], seconds: float) -> None:  # noqa: ARG002
        """Decide which jaws squeeze."""
        for side, opening in openings.items():
            has_body = self.in_reach[side] != NO_INDEX or not self._is_empty(side)
            closed = opening < JAW_OPEN if self._clamped[side] else opening <= JAW_CLOSED
            self._clamped[side] = has_body and closed

    def jaw_target(self, side: Side, setpoint: float) -> float:
        """Aim to close fully while squeezing."""
        self._targets[side] = 0.0 if self._clamped[side] else setpoint
        return self._targets[side]

    def after_step(self, seconds: float) -> None:
        """Update the holders, the forces and the bodies in reach."""
        grips = self._grips()
        held = {(body, side) for body, sides in enumerate(self.holders) for side in sides}
        changes = sorted(held ^ grips.keys())
        self._doubts = {change: self._doubts.get(change, 0.0) + seconds for change in changes}
        for body, side in changes:
            if self._doubts[body, side] >= _DEBOUNCE:
                del self._doubts[body, side]
                others = tuple(holder for holder in self.holders[body] if holder is not side)
                self.holders[body] = others if (body, side) in held else (*others, side)
        for side in Side:
            self.grip_forces[side] = sum(force for (_, by), force in grips.items() if by is side)
            self.in_reach[side] = (
                self._body_between_jaws(side) if self._is_empty(side) else NO_INDEX
            )

    def _grips(self) -> dict[tuple[int, Side], float]:
        """Return the force on each body that both jaws of a tool squeeze, or carry."""
        forces: dict[tuple[int, Side], dict[str, float]] = defaultdict(
            lambda: dict.fromkeys(mjcf.JAWS, 0.0)
        )
        propped = set()
        for part, other, _, force in self._bodies.points:
            if part.body != NO_INDEX and other.side and other.jaw:
                forces[part.body, other.side][other.jaw] += force
            elif part.body != NO_INDEX:
                propped.add(part.body)
        return {
            (body, side): force
            for (body, side), jaws in forces.items()
            if (force := min(jaws.values())) >= _GRIPPING
            and (
                self._squeezes(side)
                or (body not in propped and self.holders[body] in ((), (side,)))
            )
        }

    def _squeezes(self, side: Side) -> bool:
        return self._bodies.tools[side].jaw > self._targets[side] + _SQUEEZING

    def _body_between_jaws(self, side: Side) -> int:
        box, pose = self._bodies.boxes[side], self._bodies.tools[side]
        half_gap = box.contact_depth * math.sin(pose.jaw / 2)
        gaps = [(self._distance(side, body), body) for body in range(len(self.holders))]
        gap, body = min(gaps, default=(math.inf, NO_INDEX))
        return body if gap <= half_gap else NO_INDEX
