"""What a viewer would have heard and seen at chosen scenes of a bag."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from lapsim_ros.core import palette, topics
from lapsim_ros.core.conversions.cdr import place_of_objects
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import Topic
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.media.timeline import Timeline
from lapsim_ros.recording.bags.format import NANOSECONDS
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.tape import Tape
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.graphics import GPU, SOFTWARE
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation

T = TypeVar("T")

_TAKEN_AS_THEY_ARRIVE: dict[Topic[Any], str] = {
    topics.DESCRIPTION: "description",
    topics.TASK_MARKS: "marks",
    topics.TASK_METRICS: "metrics",
    topics.TASK_STATUS: "status",
    topics.TASK_RESULT: "last_result",
}
_ROUNDING = 1e-6  # s; a time of arrival in seconds has lost its nanoseconds


def frames(
    bag: Bag, timeline: Timeline, rows: Iterable[int], situation: Situation, size: tuple[int, int]
) -> Generator[Pixels]:
    """Move `situation` on to each of some rising rows, and yield the endoscope's RGB picture.

    It has exactly `size` (width, height), with a margin if the endoscope has another shape.
    """
    # Whoever asks for more than a software renderer affords would rather wait than see a blur.
    quality = GPU if size[0] > SOFTWARE.frame_width else None
    with closing(View(situation, quality)) as view:
        for _ in _play(bag, timeline, rows, situation):
            if (picture := view.picture(size)) is None:
                raise LapsimError(
                    f"{bag.path} does not say what is in the box; "
                    f"use a bag that has {topics.SCENE_MODEL.name}"
                )
            yield _centred(picture, size)


def _play(
    bag: Bag, timeline: Timeline, rows: Iterable[int], situation: Situation
) -> Iterator[None]:
    """Bring `situation` to each row in turn, decoding only the messages that it then holds."""
    tape = Tape(bag, _TAKEN_AS_THEY_ARRIVE)
    scenes, objects = _Cursor(bag, topics.SCENE), _Cursor(bag, topics.OBJECTS)
    models = [model for *_, model in bag.signals(topics.SCENE_MODEL)]
    # The referee's last word follows the last scene.
    heard = np.append(timeline.scenes["time"][:-1] - bag.start_ns / NANOSECONDS, bag.duration)
    situation.description = bag.first(topics.DESCRIPTION)
    try:
        places = (place_of_objects(message.data) for _, message in bag.serialized(topics.OBJECTS))
        objects_of = {(it.simulator_id, it.step): number for number, it in enumerate(places)}
        if any(model.has_object_states for model in models):
            bag.require(topics.OBJECTS)
        for row in rows:
            for topic, message in dict(tape.advance(heard[row] + _ROUNDING)).items():
                setattr(situation, _TAKEN_AS_THEY_ARRIVE[topic], tape.decode(topic, message))
            situation.scene = scene = scenes.at(timeline.numbers[row])
            situation.model = _model_of(scene, models)
            if (number := objects_of.get((scene.simulator_id, scene.step))) is not None:
                situation.objects = objects.at(number)
            yield
    except ValueError as error:
        raise LapsimError(f"{bag.path} is damaged: {error}; use another copy") from error


class _Cursor(Generic[T]):
    """Moves forwards through one topic's messages."""

    def __init__(self, bag: Bag, topic: Topic[T]) -> None:
        self._codec, self._type = bag.codec, topic.signal
        self._messages = bag.serialized(topic)
        self._number = -1
        self._signal: T

    def at(self, number: int) -> T:
        """Return the signal that has so many before it."""
        if number > self._number:
            _, message = next(islice(self._messages, number - self._number - 1, None))
            self._number, self._signal = number, self._codec.decode(self._type, message.data)
        return self._signal


def _model_of(scene: Scene, models: list[SceneModel]) -> SceneModel | None:
    own = [model for model in models if model.simulator_id == scene.simulator_id]
    begun = [model for model in own if model.first_step <= scene.step]
    return begun[-1] if begun else next(iter(own), None)


def _centred(picture: Pixels, size: tuple[int, int]) -> Pixels:
    (width, height), (rows, columns, _) = size, picture.shape
    if (columns, rows) == size:
        return picture
    canvas = np.full((height, width, 3), palette.BACKGROUND, np.uint8)
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = picture
    return canvas
