"""Noise-free hands at exact places, and a calibration that fits them."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.guide import Guide
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.hands import NO_FLOW, Flow, Hand, Hands
from lapsim_ros.operator.hand_model import skeleton
from lapsim_ros.vision.features import extract, palm_center, palm_scale

WIDTH, HEIGHT = 640, 480
ASPECT = WIDTH / HEIGHT
HOME_X = {Side.LEFT: 0.28, Side.RIGHT: 0.72}
HOME_Y, HOME_SCALE = 0.55, 0.14


@dataclass(frozen=True)
class Pose:
    """A hand as the mirrored picture shows it. The place is from HOME, in its 0..1 axes."""

    x: float = 0.0
    y: float = 0.0
    scale: float = HOME_SCALE
    pinch: float = 0.0
    fist: float = 0.0
    twist: float = 0.0  # rad
    lean: float = 0.0  # rad, in the picture's plane
    flow: Flow = NO_FLOW


AT_HOME = Pose()
GESTURES = {Stage.PINCH: Pose(pinch=1), Stage.FIST: Pose(fist=1)}


def hand(side, pose=AT_HOME):
    points = skeleton(pose.pinch, pose.fist) * (1 if side is Side.LEFT else -1, -1, -1)
    for angle, axes in ((pose.twist, [0, 2]), (pose.lean, [0, 1])):
        cos, sin = math.cos(angle), math.sin(angle)
        points[:, axes] = points[:, axes] @ [[cos, sin], [-sin, cos]]
    points *= pose.scale / palm_scale(points) / np.array([ASPECT, 1, ASPECT])
    points[:, :2] += (HOME_X[side] + pose.x, HOME_Y + pose.y) - palm_center(points[:, :2])
    points[:, 0] = 1 - points[:, 0]
    landmarks = tuple(map(Point._make, points.tolist()))
    return Hand(side=side, confidence=1.0, landmarks=landmarks, flow=pose.flow)


def features(side=Side.RIGHT, **pose):
    return extract(hand(side, Pose(**pose)), ASPECT)


def frame(stamp, left=AT_HOME, right=AT_HOME):
    """A pose of None leaves that hand out."""
    poses = zip(Side, (left, right), strict=True)
    found = tuple(hand(side, pose) for side, pose in poses if pose)
    return Hands(stamp=stamp, image_width=WIDTH, image_height=HEIGHT, hands=found)


def follow(guide, until, rate=30, start=0.0):
    """Do at once whatever a guide asks, up to a stage; return the last frame's time."""
    frames = {stage: frame(0, pose, pose) for stage, pose in GESTURES.items()}
    resting = frame(0)
    for index in itertools.count(1):
        time = start + index / rate
        assert time < start + 60, guide.status(time)
        guide.update(replace(frames.get(guide.stage, resting), stamp=time))
        if guide.stage is until:
            return time
    return None


def calibrated(profile="precise", **settings):
    guide = Guide(CalibrationSettings(profile=profile, **settings))
    follow(guide, Stage.CALIBRATION_COMPLETE, rate=15)
    return guide.record
