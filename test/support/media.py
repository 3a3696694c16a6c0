"""Short bags whose every scene is known, and ways to read videos and datasets back."""

import threading
from dataclasses import replace

import av
import numpy as np
import pyarrow.parquet as pq

from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.task import Outcome, Phase, TaskResult, TaskStatus, Totals, Trial
from lapsim_ros.recording.bags.writer import write_bag
from support.runs import message
from support.scenes import first_scene, tool_at


def level(step):
    """The left tool's command in a step, on every axis. It gets there in the same step."""
    return 0.3 + step / 1000


def scenes_of(description, physics_steps, paused=(), held=(), attempt=1, first_step=1):
    """Make a scene for each number of physics steps. The first is set-up."""
    start, scenes = first_scene(description), []
    for step, count in enumerate(physics_steps, start=first_step):
        moves = step > first_step and step not in paused
        left = tool_at(description, Side.LEFT, description.to_joints(Joints(*[level(step)] * 5)))
        if step in held:  # with something in the jaws that keeps them open
            pose = scenes[-1].left.setpoint._replace(jaw=description.high.jaw)
            left = tool_at(description, Side.LEFT, pose, command=ToolCommand.hold())
        directive = replace(start.directive, attempt=attempt, motion_allowed=moves)
        scenes.append(
            replace(start, step=step, physics_steps=count, directive=directive, left=left)
        )
    return scenes


def bag_of(folder, description, *attempts, without=()):
    """Write lists of scenes as completed attempts, by P1, P2..., less the steps `without`."""
    signals = [(topics.DESCRIPTION, description)]
    for number, scenes in enumerate(attempts, start=1):
        trial = Trial(attempt=number, task="structured", participant=f"P{number}")
        told = {"stamp": 0.0, "trial": trial, "simulator_id": 7, "last_step": scenes[-1].step}
        told["totals"] = Totals(active_seconds=1.0)
        signals += [(topics.SCENE, scene) for scene in scenes if scene.step not in without]
        signals.append((topics.TASK_STATUS, TaskStatus(phase=Phase.RUNNING, **told)))
        signals.append((topics.TASK_RESULT, TaskResult(outcome=Outcome.COMPLETE, **told)))
    write_bag(folder, (message(*entry, seconds=n / 30) for n, entry in enumerate(signals)))
    return folder


def read_video(path):
    """Return the time and the RGB pixels of each frame."""
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    return [f.time for f in frames], np.array([f.to_ndarray(format="rgb24") for f in frames], int)


def read_episodes(root):
    return pq.read_table(root / "meta/episodes/chunk-000/file-000.parquet").to_pylist()


def wait_for_ever(advance):
    threading.Event().wait()
