import logging
import subprocess
import sys
from dataclasses import replace

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.hands import Hand, Hands
from lapsim_ros.core.types.health import Diagnostics, Level, NodeHealth, NodeSettings
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.task import (
    EventKind,
    Outcome,
    Phase,
    TaskEvent,
    TaskResult,
    TaskStatus,
    Totals,
    Trial,
)
from lapsim_ros.nodes.viewer import ViewerNode
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.ui.settings import ViewerSettings
from support.scenes import first_scene, tool_at

TRIAL = Trial(attempt=1, task="fls", participant="P01", number=2, planned=3)
RUNNING = TaskStatus(stamp=1.0, trial=TRIAL, phase=Phase.RUNNING, totals=Totals())
RESULT = TaskResult(
    stamp=1.0,
    trial=TRIAL,
    outcome=Outcome.COMPLETE,
    totals=Totals(active_seconds=61.25, objects_completed=12, objects_total=12),
)


@pytest.fixture
def tell(caplog):
    """Repeat a signal to a headless viewer for a while, and return the lines that it says."""
    caplog.set_level(logging.INFO, "lapsim")
    scheduler = Scheduler()
    scheduler.add("viewer", ViewerNode, ViewerSettings(headless=True))
    probe = scheduler.ports("probe")

    def tell(topic, signal, seconds=0.1):
        caplog.clear()
        for _ in range(round(seconds * 10)):
            probe.publisher(topic).publish(signal)
            scheduler.run(0.1)
        return [line.removeprefix("[viewer] ") for line in caplog.messages]

    return tell


def hands_of(*sides):
    hands = (Hand(side=s, confidence=1.0, landmarks=(Point(0, 0, 0),) * 21) for s in sides)
    return Hands(stamp=1.0, image_width=640, image_height=480, hands=tuple(hands))


def test_a_stage_is_said_once_and_only_a_lasting_hint_at_all(tell):
    status = CalibrationStatus(stamp=1.0, stage=Stage.OPEN, instruction="Spread")
    assert tell(topics.CALIBRATION_STATUS, status) == []
    assert tell(topics.HANDS, hands_of(*Side), 1) == ["OPEN: Spread"]
    assert tell(topics.CALIBRATION_STATUS, replace(status, hint="Hold still"), 0.2) == []
    assert tell(topics.CALIBRATION_STATUS, replace(status, hint="Closer"), 2) == ["Hint: Closer"]


def test_the_trial_and_each_phase_are_said(tell):
    assert tell(topics.TASK_STATUS, RUNNING, 1) == ["Task FLS-style, trial 2 of 3, P01", "RUNNING"]
    assert tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.PAUSED), 1) == ["PAUSED"]


def test_an_event_says_why_a_transfer_did_not_count(tell):
    event = TaskEvent(stamp=1.0, attempt=1, step=9, active_seconds=75.0, kind=EventKind.GRASP)
    assert tell(topics.TASK_EVENTS, event) == []
    refused = replace(event, kind=EventKind.INCORRECT_PLACEMENT, text="no hand-off")
    assert tell(topics.TASK_EVENTS, refused) == ["1:15 Not counted: no hand-off"]


@pytest.mark.parametrize("node", ["virtual_operator", "hand_tracker"])
def test_a_result_is_said_once_and_labelled_if_simulated(tell, node):
    tell(topics.SETTINGS, NodeSettings(stamp=1.0, node=node, values="{}", versions="{}"))
    (line,) = tell(topics.TASK_RESULT, RESULT, 1)
    assert line.startswith("COMPLETE: time 61.2 s, transfers 12 / 12")
    assert ("simulated operator" in line) == (node == "virtual_operator")


def test_a_lost_hand_is_told_from_a_silent_camera(tell):
    tell(topics.TASK_STATUS, RUNNING)
    assert tell(topics.HANDS, hands_of(*Side), 1) == []
    (lost,) = tell(topics.HANDS, hands_of(Side.RIGHT), 2)
    assert lost.startswith("Left hand is out of view")
    (silent,) = tell(topics.TASK_STATUS, RUNNING, 2)
    assert silent.startswith("No frames from the camera")


def test_an_ignored_command_is_explained_only_while_the_tools_may_move(tell, description):
    scene = first_scene(description, right=tool_at(description, Side.RIGHT, ignored="yaw is NaN"))
    tell(topics.TASK_STATUS, replace(RUNNING, phase=Phase.PAUSED))
    assert tell(topics.SCENE, scene, 1) == []
    tell(topics.TASK_STATUS, RUNNING)
    assert tell(topics.SCENE, scene, 1) == ["Right tool: yaw is NaN"]


def test_a_node_that_falls_silent_is_named(tell):
    alive = NodeHealth(node="simulator", level=Level.OK, message="running")
    assert tell(topics.DIAGNOSTICS, Diagnostics(stamp=1.0, reports=(alive,)), 1) == []
    silence = Diagnostics(stamp=1.0, reports=())
    assert tell(topics.DIAGNOSTICS, silence, 4) == ["simulator is not responding"]


def test_a_node_that_is_back_before_it_is_missed_is_named_too(tell):
    first = NodeSettings(stamp=1.0, node="referee", values='{"task": "fls"}', versions="{}")
    changed = replace(first, stamp=2.0, values='{"task": "beginner"}')
    assert tell(topics.SETTINGS, first, 1) == []
    assert tell(topics.SETTINGS, changed, 1) == []
    again = replace(changed, stamp=3.0)
    assert tell(topics.SETTINGS, again, 1) == ["referee stopped and was restarted"]


def test_a_rig_says_that_rings_are_virtual_and_names_a_faulty_joint(tell):
    enabled = ServoState(stamp=1.0, state=BridgeState.ENABLED)
    assert tell(topics.SERVO_STATE, enabled) == ["Servos ENABLED; objects are virtual"]
    fault = replace(enabled, state=BridgeState.FAULT, joint="left_yaw", reason="too hot")
    assert tell(topics.SERVO_STATE, fault, 1) == ["Servos FAULT: left_yaw: too hot"]


def test_only_a_lasting_hold_of_the_rig_is_said(tell):
    enabled = ServoState(stamp=1.0, state=BridgeState.ENABLED)
    holding = replace(enabled, state=BridgeState.HOLDING, reason="no setpoints")
    tell(topics.SERVO_STATE, enabled)
    assert tell(topics.SERVO_STATE, holding) + tell(topics.SERVO_STATE, enabled, 1) == []
    assert tell(topics.SERVO_STATE, holding, 2) == ["Servos HOLDING: no setpoints"]


def test_a_headless_viewer_loads_no_graphics():
    ros = "lapsim_ros.runtime.ros"
    modules = f"lapsim_ros.nodes.viewer, {ros}.process, {ros}.viewer_outputs"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pygame", "mujoco", "OpenGL", "cv2"} & set(loaded)
