"""The tip under a real hand that stays in place, on a 1280 x 720 cut of one_hand.mp4."""

import itertools
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from lapsim_ros.control import record
from lapsim_ros.control.mapper import CommandMapper
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.control.rules import RULES
from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration
from lapsim_ros.vision.capture import read_video
from lapsim_ros.vision.features import features_by_side
from lapsim_ros.vision.tracker import HandTracker
from lapsim_ros.vision.tracker_settings import HandTrackerSettings

OPEN, PINCHED = slice(338, 350), slice(314, 329)


def side_by_side(image):
    hand = cv2.resize(image.pixels[:, 440:1160], (540, 540), interpolation=cv2.INTER_AREA)
    half = cv2.copyMakeBorder(hand, 110, 70, 50, 50, cv2.BORDER_REPLICATE)
    return replace(image, pixels=np.hstack((half, half[:, ::-1])))


@pytest.fixture(scope="module")
def frames(shared_data):
    with closing(HandTracker(HandTrackerSettings())) as tracker:
        video = read_video(shared_data / "hands" / "one_hand.mp4")
        return [tracker.track(side_by_side(image)) for image in itertools.islice(video, 600)]


def tips(description, frames, stretch):
    """Return the tip's path over some frames in millimetres, after calibrating on others."""
    opened, pinched = (
        [features_by_side(hands)[Side.RIGHT] for hands in frames[pose]] for pose in (OPEN, PINCHED)
    )
    home = record.with_open(record.at_home(Side.RIGHT, opened), RULES["precise"], opened)
    home = record.with_pinch(home, RULES["precise"], pinched, opened)
    mapper = CommandMapper(CommandMapperSettings(), description)
    mapper.calibrate(
        Calibration(stamp=0, profile="precise", image_width=1280, image_height=720, hands=(home,))
    )
    commands = [mapper.update(hands)[Side.RIGHT].command for hands in frames[stretch]]
    assert all(command.valid for command in commands)
    poses = [description.to_joints(command.fractions) for command in commands]
    return 1000 * np.array([tip_point(description, Side.RIGHT, pose) for pose in poses])


@pytest.mark.parametrize(
    "stretch",
    [slice(0, 245), slice(130, 310), slice(345, 485)],
    ids=["each finger", "two fingers and a fist", "thumb to each finger"],
)
def test_bending_the_other_fingers_leaves_the_tip(description, frames, stretch):
    path = tips(description, frames, stretch)
    assert np.linalg.norm(path - path[0], axis=1).max() <= 6


def test_turning_the_hand_edge_on_and_back_makes_no_jump(description, frames):
    path = tips(description, frames, slice(485, 600))
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 2.5
