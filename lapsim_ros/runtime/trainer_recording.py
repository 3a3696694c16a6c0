"""Record a `Trainer`'s attempt on the topics that the graph would have used."""

import json
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from lapsim_ros.core import topics
from lapsim_ros.core.parameters import flatten
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.basics import JOINT_NAMES, Side
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.objects import NO_OBJECTS, Snapshot
from lapsim_ros.core.types.scoring import TaskMetrics
from lapsim_ros.core.types.standard import JointState
from lapsim_ros.core.types.task import TaskEvent, TaskResult
from lapsim_ros.core.versions import versions
from lapsim_ros.recording.direct_writer import DirectRecording
from lapsim_ros.recording.ledger import TRAINER
from lapsim_ros.referee.referee import Referee
from lapsim_ros.sim.session import Session

T = TypeVar("T")

_NEWS: dict[type, Topic[Any]] = {
    TaskEvent: topics.TASK_EVENTS,
    TaskMetrics: topics.TASK_METRICS,
    TaskResult: topics.TASK_RESULT,
}


class TrainerRecording:
    """One attempt's run folder. It is finished at the result, or else when it is let go of.

    Nothing is written until `begin`, so an attempt that nobody plays leaves no folder.
    """

    def __init__(self, out: Path, session: Session, settings: Mapping[str, Any]) -> None:
        """`settings` are those of each node that the trainer stands in for."""
        self._session = session
        self._out = out
        self._early: list[tuple[Topic[Any], Any, float]] = []
        self._recording: DirectRecording | None = None
        self._finish: weakref.finalize[Any, Any] | None = None
        self._seconds = 0.0
        self._latched: dict[Topic[Any], object] = {}
        self._model_number = 0
        for node, values in settings.items():
            self._announce(node, flatten(values))
        self._write(topics.DESCRIPTION, session.description)

    def begin(self, steps: int) -> None:
        """Make the folder, unless that is done. The caller steers after so many `steps`."""
        if self._recording:
            return
        self._recording = recording = DirectRecording(self._out, attempt=1)
        self._finish = weakref.finalize(self, recording.close, "the program ended")
        for early in self._early:
            recording.write(*early)
        self._announce(TRAINER, {"reset_steps": steps})

    def add_step(self, seen: Snapshot) -> None:
        """Record what the simulator would have heard and said."""
        scene = seen.scene
        self._seconds = scene.stamp
        self._write_change(topics.DIRECTIVE, scene.directive)
        for side in Side:
            self._write(topics.COMMAND[side], replace(scene.tool(side).command, stamp=scene.stamp))
            self._write(topics.SETPOINT[side], self._session.setpoint(side))
        if self._session.model_number != self._model_number:
            self._model_number = self._session.model_number
            self._write(topics.SCENE_MODEL, self._session.model())
        if seen.objects is not NO_OBJECTS:
            self._write(topics.OBJECTS, seen.objects)
        joints = (*scene.left.measured, *scene.right.measured)
        state = JointState(stamp=scene.stamp, name=JOINT_NAMES, position=joints)
        self._write(topics.JOINT_STATES, state)
        self._write(topics.SCENE, scene)

    def add_score(self, referee: Referee, news: Sequence[object]) -> None:
        """Record what the referee would have said."""
        self._write(topics.TASK_STATUS, referee.status())
        self._write(topics.TASK_METRICS, referee.metrics())
        self._write_change(topics.TASK_MARKS, referee.marks())
        for item in news:
            self._write(_NEWS[type(item)], item)
        if self._finish and any(isinstance(item, TaskResult) for item in news):
            self._finish()

    @property
    def has_begun(self) -> bool:
        """Whether there is a folder."""
        return self._recording is not None

    def _announce(self, node: str, values: Mapping[str, Any]) -> None:
        told = NodeSettings(
            stamp=0.0, node=node, values=json.dumps(values), versions=json.dumps(versions())
        )
        self._write(topics.SETTINGS, told)

    def _write_change(self, topic: Topic[Any], signal: Any) -> None:
        if self._latched.get(topic) != signal:
            self._latched[topic] = signal
            self._write(topic, replace(signal, stamp=self._seconds))

    def _write(self, topic: Topic[T], signal: T) -> None:
        if not (self._recording and self._finish):
            self._early.append((topic, signal, self._seconds))
        elif self._finish.alive:
            self._recording.write(topic, signal, self._seconds)
