"""The operator with the real calibration, mapping, simulator and referee."""

import itertools
import math
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.task import Outcome
from lapsim_ros.nodes.virtual_operator import VirtualOperatorNode
from lapsim_ros.operator.webcam import palm_centre
from support.demo import Demo

HIDDEN = {"command": ToolCommand.hold(), "setpoint": Joints(*[np.nan] * 5), "limits": ()}


class LateOperator(VirtualOperatorNode):
    """Its frames come 0.3 s late and in bursts, as on a machine that is overloaded."""

    def __init__(self, ports, settings):
        super().__init__(ports, settings)
        self._queue, self._random = deque(), np.random.default_rng(0)

    def film(self, postures, seconds):
        self._queue.append(self._webcam.capture(postures, self._ports.now(), seconds))
        while len(self._queue) > self._random.integers(6, 14):
            self._hands.publish(self._queue.popleft())


class BlinkeredOperator(VirtualOperatorNode):
    """Gets scenes with nothing in the fields that the window does not show."""

    def _show(self, signal):
        if isinstance(signal, Scene):
            tools = {side.value: replace(signal.tool(side), **HIDDEN) for side in Side}
            signal = replace(signal, **tools)
        super()._show(signal)


class RecordedOperator(VirtualOperatorNode):
    """Keeps the true postures of each frame."""

    def __init__(self, ports, settings):
        super().__init__(ports, settings)
        self.frames = []

    def film(self, postures, seconds):
        self.frames.append(postures)
        super().film(postures, seconds)


def depths_moved_while_closing(postures):
    """Return how far in the hand sent the tip, in metres, during each pinch that it completed."""
    gain, depths = CommandMapperSettings().gains.depth, []
    steps = itertools.pairwise(postures)
    for closing, group in itertools.groupby(steps, lambda step: step[1].pinch > step[0].pinch):
        run = list(group)
        first, last = run[0][0], run[-1][1]
        if closing and last.pinch == 1:
            depths.append(gain * math.log(palm_centre(last).z / palm_centre(first).z))
    return depths


@pytest.mark.parametrize("operator", ["human", "steady"])
def test_the_hand_still_moves_in_while_its_fingers_close(operator):
    demo = Demo(RecordedOperator, operator=operator)
    totals = demo.transfer(6, within=80)
    frames = demo.nodes["virtual_operator"].frames
    for side in Side:
        _calibration, *grasps = depths_moved_while_closing(frame[side] for frame in frames)
        assert len(grasps) == 6
        assert np.median(grasps) > 0.003
    assert totals.missed_grasps == 0


def test_fls_is_completed_with_human_faults_and_by_sight_alone():
    demo = Demo(BlinkeredOperator, task="fls")
    totals = demo.transfer(12, within=200)
    assert demo.results[0].outcome is Outcome.COMPLETE
    assert totals.handoffs >= 12


@pytest.mark.parametrize(
    ("task", "grasp"),
    [
        ("beginner", "friction"),
        ("fls", "friction"),
        ("structured", "snap"),
        ("fls", "snap"),
    ],
)
def test_a_ring_is_transferred_in_the_other_grasp_modes(task, grasp):
    totals = Demo(task=task, grasp=grasp, operator="steady").transfer(1, within=80)
    assert totals.handoffs >= (task == "fls")


def test_one_fist_does_it_without_the_fulcrum():
    totals = Demo(hands="right", jaw="fist", fulcrum=False).transfer(1, within=80)
    assert (totals.handoffs, totals.left_path) == (0, 0)


def test_the_same_operator_transfers_a_ring_with_the_reference_profile():
    Demo(profile="reference").transfer(1, within=150)


def test_it_copes_with_late_frames_and_a_gesture_changed_in_play():
    demo = Demo(LateOperator)
    demo.transfer(1, within=80)
    demo.nodes["command_mapper"]._on_settings(CommandMapperSettings(jaw="fist"))
    demo.transfer(2, within=80)


def test_a_movement_outlasts_the_brief_holds_of_a_rig():
    demo = Demo(task="beginner")
    servos = demo.probe.publisher(topics.SERVO_STATE)
    states = itertools.cycle([BridgeState.HOLDING, *[BridgeState.ENABLED] * 5])
    demo.probe.every(0.2, lambda: servos.publish(ServoState(stamp=0.0, state=next(states))))
    demo.transfer(1, within=60)


def test_it_starts_again_after_a_recalibration():
    demo = Demo()
    demo.scheduler.run(11)  # LIVE, and in the middle of a nudge
    replies = []
    for service in (topics.PAUSE, topics.RECALIBRATE):
        demo.probe.call(service, replies.append)
    demo.transfer(1, within=80)
    assert [reply.success for reply in replies] == [True, True]


def test_a_seed_repeats_exactly():
    def frames(seed):
        demo, heard = Demo(seed=seed), []
        demo.probe.subscribe(topics.HANDS, heard.append)
        demo.scheduler.run(0.5)
        return heard

    assert frames(1) == frames(1) != frames(2)
    assert len(frames(1)) == 15
