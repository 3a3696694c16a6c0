"""A calibrated mapper, driven by the right hand alone."""

import functools
from dataclasses import astuple, replace

import numpy as np

from lapsim_ros.control.mapper import CommandMapper
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.hands import Flow
from support.hands import ASPECT, AT_HOME, HOME_SCALE, HOME_X, HOME_Y, Pose, calibrated, frame

_record = functools.cache(calibrated)


def in_space(right=0.0, down=0.0, back=0.0, misread=1.0, **shape):
    """The right hand some palm sizes and a log distance from HOME, its size misread by a factor."""
    zoom = np.exp(-back)
    x = (HOME_X[Side.RIGHT] - 0.5 + right * HOME_SCALE / ASPECT) * zoom + 0.5 - HOME_X[Side.RIGHT]
    y = (HOME_Y - 0.5 + down * HOME_SCALE) * zoom + 0.5 - HOME_Y
    flow = Flow(track=1, x=-x, y=y, log_scale=-back, quality=1.0)
    return Pose(x, y, HOME_SCALE * zoom * misread, flow=flow, **shape)


class Driver:
    """`pose` and `tip` are the tool's, as last commanded. `flow` may be left out."""

    def __init__(self, description, rate=30, flow=True, **settings):
        self.mapper = CommandMapper(CommandMapperSettings(**settings), description)
        self.mapper.calibrate(_record(self.mapper.settings.profile))
        self._rate, self._flow, self.time = rate, flow, 0.0
        self.show(in_space())

    def show(self, pose=AT_HOME):
        self.time += 1 / self._rate
        self._hand = pose if self._flow else replace(pose, flow=Flow())
        self.output = self.mapper.update(frame(self.time, None, self._hand))[Side.RIGHT]
        description = self.mapper.description
        self.pose = description.to_joints(self.output.command.fractions)
        self.tip = 1000 * np.array(tip_point(description, Side.RIGHT, self.pose))
        return self.tip

    def hold(self, seconds, pose=None):
        """Return the tip's path in millimetres."""
        return np.array([self.show(pose or self._hand) for _ in range(round(seconds * self._rate))])

    def move(self, seconds, pose):
        """Ease to a pose, and return the tip's path in millimetres."""
        start, end = (np.hstack((astuple(p)[:-1], astuple(p.flow))) for p in (self._hand, pose))
        done = np.linspace(0, 1, round(seconds * self._rate) + 1)[1:, None]
        path = []
        for *shape, _, x, y, log_scale, _ in start + done * done * (3 - 2 * done) * (end - start):
            path.append(self.show(Pose(*shape, replace(pose.flow, x=x, y=y, log_scale=log_scale))))
        return np.array(path)
