"""Steer the tools by rates, from keys or a gamepad."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from lapsim_ros.core.types.basics import ZERO_JOINTS, Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.scene import Limit, Scene

INPUT_LIFETIME = 0.3  # s after which a silent keyboard or gamepad counts as let go

# The reference method's rates at normal speed, in rad/s and m/s. The jaw's is 1.5 ranges a second.
RATES = Joints(math.radians(22), math.radians(22), 0.035, math.radians(90), math.radians(1.5 * 60))
_LONGEST_STEP = 0.05  # s; a stall must not become a leap
_LONGEST_LEAD = 0.15  # s of travel that a target may run ahead of its setpoint


class Push(NamedTuple):
    """What is asked of one tool: -1..1 of each joint's rate, and perhaps a 0..1 jaw opening."""

    rates: Joints = ZERO_JOINTS
    jaw: float | None = None


class Teleop:
    """Integrates rate inputs into tool targets, with anti-windup against the setpoints."""

    def __init__(self) -> None:
        self.speed = Speed.NORMAL
        self._pushes = dict.fromkeys(Side, Push())
        self._pushed_at = -math.inf
        self._stepped_at = -math.inf
        self._scene: Scene | None = None
        self._targets: dict[Side, Joints] = {}

    def push(self, pushes: Mapping[Side, Push], now: float) -> None:
        """Take the device's latest state."""
        self._pushes, self._pushed_at = dict(pushes), now

    def hears_device(self, now: float) -> bool:
        """Tell whether the device has spoken lately."""
        return now - self._pushed_at <= INPUT_LIFETIME

    def observe(self, scene: Scene) -> None:
        """Follow the setpoints, and start again from them after a reset."""
        before, self._scene = self._scene, scene
        if before is None or before.attempt_key != scene.attempt_key or _frozen(scene):
            self._targets = {side: scene.tool(side).setpoint for side in Side}

    def step(self, description: Description, now: float) -> dict[Side, Joints]:
        """Advance to `now`, and return each tool's command as fractions; none before a scene."""
        seconds, self._stepped_at = min(now - self._stepped_at, _LONGEST_STEP), now
        if self._scene and not _frozen(self._scene):
            for side in Side:
                push = self._pushes[side] if self.hears_device(now) else Push()
                target = self._advance(self._scene, side, push.rates, seconds)
                if push.jaw is not None:
                    opened = description.to_joints(ZERO_JOINTS._replace(jaw=push.jaw))
                    target = target._replace(jaw=opened.jaw)
                self._targets[side] = description.clamp(target)
        return {side: description.to_fractions(pose) for side, pose in self._targets.items()}

    def _advance(self, scene: Scene, side: Side, pushes: Joints, seconds: float) -> Joints:
        tool, values = scene.tool(side), []
        blocked = any(limit is not Limit.RATE for limit in tool.limits)
        for target, setpoint, push, rate in zip(
            self._targets[side], tool.setpoint, pushes, RATES, strict=True
        ):
            speed, lead = rate * self.speed.value, target - setpoint
            # Once a key stops pressing into an obstacle, nothing is left to unwind.
            if blocked and push * lead <= 0:
                lead = 0.0
            leash = speed * _LONGEST_LEAD
            values.append(setpoint + min(max(lead + push * speed * seconds, -leash), leash))
        return Joints(*values)


def _frozen(scene: Scene) -> bool:
    return scene.directive.attempt > 0 and not scene.directive.motion_allowed
