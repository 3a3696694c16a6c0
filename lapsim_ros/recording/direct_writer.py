"""Record one attempt from signals that a caller hands over, with no graph between them."""

import shutil
from pathlib import Path
from typing import Any, TypeVar

from lapsim_ros.core.conversions.cdr import Codec, ScenePlace
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.topics import Topic, full_name
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.recording.attempt_writer import AttemptRecording
from lapsim_ros.recording.bags.format import NANOSECONDS, Channel, Message
from lapsim_ros.recording.channels import channel_of
from lapsim_ros.recording.run_folder import BAG_FOLDER

T = TypeVar("T")

_NAMESPACE = "lapsim"


class DirectRecording:
    """The next run folder under `out`. Trouble with the disk raises `LapsimError`."""

    def __init__(self, out: Path, attempt: int) -> None:
        self._codec = Codec(_NAMESPACE)
        self._channels: dict[Topic[Any], Channel] = {}
        self._folder = AttemptRecording(out)
        self._folder.ledger.attempt = attempt
        self._folder.open()
        if self._folder.problem and (folder := self._folder.folder):
            self._folder.discard()
            shutil.rmtree(folder / BAG_FOLDER, ignore_errors=True)  # `out` itself is not discarded
        self._check()

    def write(self, topic: Topic[T], signal: T, seconds: float) -> None:
        """Add a signal, at a time on the bag's clock."""
        if topic not in self._channels:
            self._channels[topic] = channel_of(full_name(_NAMESPACE, topic.name), topic)
        noted: object = signal
        if isinstance(signal, Scene):
            noted = ScenePlace(signal.simulator_id, signal.step, signal.directive.attempt)
        self._folder.ledger.observe(noted)
        time = round(seconds * NANOSECONDS)
        self._folder.write(Message(time, self._channels[topic], self._codec.encode(signal), time))
        self._check()

    def close(self, reason: str = "") -> None:
        """Finish the folder. An attempt that has no result is saved as STOPPED for that reason."""
        self._folder.save(reason)
        self._folder.close()
        self._check()

    def _check(self) -> None:
        if self._folder.problem:
            raise LapsimError(self._folder.problem.replace("--out", "`out`"))
