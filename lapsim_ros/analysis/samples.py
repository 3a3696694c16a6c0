"""A recorded attempt as arrays, with one row for each scene."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.core.types.scene import Obstacle
from lapsim_ros.core.types.task import EventKind, TaskEvent, TaskResult
from lapsim_ros.recording.bags.columns import Columns
from lapsim_ros.recording.bags.format import NANOSECONDS
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.result_file import SavedResult
from lapsim_ros.recording.run_folder import open_attempt

Floats = NDArray[np.float64]

_ARRIVAL_SPREAD = 1.0  # s within which a step's scene and objects reach the recorder
_TOOL_FIELDS = (
    *(f"command.{name}" for name in ("stamp", "valid", *Joints._fields)),
    *("setpoint", "measured", "tip", "contact", "grip_force"),
)
_SCENE_FIELDS = (
    *("stamp", "simulator_id", "step", "physics_steps", "timestep"),
    *("directive.attempt", "directive.motion_allowed"),
    *("rings.position", "rings.status", "contacts.tool", "contacts.other", "contacts.force"),
    *(f"{side}.{name}" for side in Side for name in _TOOL_FIELDS),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ToolSamples:
    """One tool. Joints are ordered yaw, pitch, insertion, roll, jaw; units are SI."""

    command: Floats  # (n, 5) 0..1; NaN where there was no valid command
    command_stamp: Floats  # (n,) s; capture time, or 0
    setpoint: Floats  # (n, 5)
    measured: Floats  # (n, 5)
    tip: Floats  # (n, 3)
    contact: Floats  # (n, 3); the point between the jaws
    grip_force: Floats  # (n,)
    collision_force: Floats  # (n,); the largest against the other tool or anything fixed


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples:
    """Every scene of an attempt, set-up and pauses included."""

    step: NDArray[np.int64]  # (n,)
    stamp: Floats  # (n,) s on the simulator's clock
    time: Floats  # (n,) s of scene time, at the end of each step
    active_seconds: Floats  # (n,) s on the task clock
    active: NDArray[np.bool_]  # (n,); the task clock ran
    left: ToolSamples
    right: ToolSamples
    ring_positions: Floats  # (n, rings, 3) m
    ring_statuses: NDArray[np.str_]  # (n, rings)
    frame_times: Floats  # (frames,) s; when each tracked frame reached the recorder
    scene_times: Floats  # (n,) s; when each scene did

    def tool(self, side: Side) -> ToolSamples:
        """Return one side's tool."""
        return self.left if side == Side.LEFT else self.right


@dataclass(frozen=True, eq=False)
class Recording:
    """All that analysis needs of one attempt."""

    folder: Path
    saved: SavedResult
    description: Description
    events: tuple[TaskEvent, ...]
    samples: Samples
    model: SceneModel | None = None  # a bag of the first release has none
    last_objects: ObjectStates | None = None  # its cloth and thread as it ended, if it had any

    @property
    def brief(self) -> SavedResult:
        """The result without its long histories, of which a study can hold thousands."""
        return replace(self.saved, result=replace(self.saved.result, events=(), tip_samples=()))

    @property
    def missing_share(self) -> float:
        """The share of the scenes since the clock started that the bag lacks, 0..1."""
        start = next((event.step for event in self.events if event.kind is EventKind.START), None)
        if start is None:
            return 0.0
        present = int(np.count_nonzero(self.samples.step >= start))
        return 1 - present / max(self.saved.result.last_step - start + 1, present, 1)


def load_recording(path: Path) -> Recording:
    """Read a run folder or a bag, recovering it if its recorder was killed."""
    with open_attempt(path) as run:
        bag = run.bag
        bag.require(topics.SCENE, topics.DESCRIPTION)
        part = next(iter(run.attempts), None)
        start, end = (part.start, part.end) if part else (0, bag.end_ns)
        description = _description_at(bag, end) if part else bag.first(topics.DESCRIPTION)
        if run.saved is None or description is None:
            raise LapsimError(f"{path} has no task to analyse; record it with the referee running")
        result = run.saved.result
        events = result.events
        if result.events_truncated or not events:
            heard = part.ledger.events if part else (e for *_, e in bag.signals(topics.TASK_EVENTS))
            events = tuple(event for event in heard if event.attempt == result.trial.attempt)
        models = (model for *_, model in bag.signals(topics.SCENE_MODEL))
        own = [
            model
            for model in models
            if model.simulator_id == result.simulator_id and model.first_step <= result.last_step
        ]
        columns = bag.columns({topics.SCENE: _SCENE_FIELDS, topics.HANDS: ()}, start, end)
        scenes, model = _of_attempt(columns[topics.SCENE], result), own[-1] if own else None
        objects = _last_objects(bag, scenes, result) if model and model.deformables else None
    samples = _samples(scenes, columns[topics.HANDS]["time"], events)
    return Recording(run.folder, run.saved, description, events, samples, model, objects)


def _last_objects(bag: Bag, scenes: Columns, result: TaskResult) -> ObjectStates | None:
    """Return the objects of an attempt's last step, reading only the bag around its scene."""
    for arrival in scenes["time"][-1:]:
        start, end = (int((arrival + s * _ARRIVAL_SPREAD) * NANOSECONDS) for s in (-1, 1))
        for _, message in reversed([*bag.serialized(topics.OBJECTS, start=max(start, 0), end=end)]):
            with suppress(ValueError):
                objects = bag.codec.decode(ObjectStates, message.data)
                if (objects.simulator_id, objects.step) == (result.simulator_id, result.last_step):
                    return objects
    return None


def _description_at(bag: Bag, time: int) -> Description | None:
    """Return the geometry in force at a time in nanoseconds; each launch has its own."""
    told = [signal for at, _, signal in bag.signals(topics.DESCRIPTION) if at <= time / NANOSECONDS]
    return told[-1] if told else bag.first(topics.DESCRIPTION)


def _of_attempt(scenes: Columns, result: TaskResult) -> Columns:
    belongs = (
        (scenes["directive.attempt"] == result.trial.attempt)
        & (scenes["simulator_id"] == result.simulator_id)
        & (scenes["step"] <= result.last_step)
    )
    _, first_of_each = np.unique(scenes["step"][belongs], return_index=True)
    rows = np.flatnonzero(belongs)[first_of_each]
    return {name: column[rows] for name, column in scenes.items()}


def _samples(scenes: Columns, frame_times: Floats, events: tuple[TaskEvent, ...]) -> Samples:
    step = scenes["step"].astype(np.int64)
    duration = scenes["physics_steps"] * scenes["timestep"]
    start = next((event.step for event in events if event.kind is EventKind.START), np.inf)
    active = scenes["directive.motion_allowed"] & (step >= start)
    return Samples(
        step=step,
        stamp=scenes["stamp"],
        time=np.cumsum(duration),
        active_seconds=np.cumsum(duration * active),
        active=active,
        left=_tool(scenes, Side.LEFT),
        right=_tool(scenes, Side.RIGHT),
        ring_positions=scenes["rings.position"],
        ring_statuses=scenes["rings.status"],
        frame_times=frame_times,
        scene_times=scenes["time"],
    )


def _tool(scenes: Columns, side: Side) -> ToolSamples:
    def column(name: str) -> NDArray[Any]:
        return scenes[f"{side}.{name}"]

    command = np.column_stack([column(f"command.{joint}") for joint in Joints._fields])
    collides = (scenes["contacts.tool"] == side.value) & (
        scenes["contacts.other"] != Obstacle.RING.value
    )
    return ToolSamples(
        command=np.where(column("command.valid")[:, None], command, np.nan),
        command_stamp=column("command.stamp"),
        setpoint=column("setpoint"),
        measured=column("measured"),
        tip=column("tip"),
        contact=column("contact"),
        grip_force=column("grip_force"),
        collision_force=np.where(collides, scenes["contacts.force"], 0.0).max(axis=1, initial=0.0),
    )
