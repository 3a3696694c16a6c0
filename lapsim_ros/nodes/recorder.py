"""The recorder: every topic in; a run folder for each attempt out."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec, ScenePlace, place_of_objects, place_of_scene
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.topics import Delivery, Topic, full_name
from lapsim_ros.core.types.health import WAITING_FOR, Level, NodeSettings
from lapsim_ros.core.types.standard import Image
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.attempt_writer import AttemptRecording
from lapsim_ros.recording.bags.format import NANOSECONDS, Channel, Message
from lapsim_ros.recording.channels import channel_of
from lapsim_ros.recording.expected_nodes import ExpectedNodes
from lapsim_ros.recording.ledger import LEDGER_TOPICS, attempt_of, json_object
from lapsim_ros.recording.run_folder import attempt_folders, dated_folder, newest_dated_folder
from lapsim_ros.recording.run_writer import Recording
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.recording.silence import Silence
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.table import NODES

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

T = TypeVar("T")

FLUSH_PERIOD = 0.5  # s; with the time to take messages, this bounds what a kill can lose

_RECOGNISE_SECONDS = 5.0  # to hear which simulator runs, before leaving older folders be
_LONGEST_WAIT = 30.0  # s for the referee; what is held meanwhile takes memory
_FOLLOWED = (topics.DIRECTIVE, *LEDGER_TOPICS)
_STATES = (topics.CLUTCH,)  # not latched, yet in force until the next message
_SENDERS: dict[type, str] = {TaskStatus: "referee", ScenePlace: "simulator"}
_NICENESS = 5


class _Held(NamedTuple):
    message: Message
    signal: object
    latched: bool


def recorded_topics(settings: RecorderSettings, namespace: str) -> dict[str, Topic[Any] | None]:
    """Return what to record by full name, each with its topic if it is one of the trainer's."""
    declared = [
        topic
        for value in vars(topics).values()
        for topic in (value.values() if isinstance(value, dict) else (value,))
        if isinstance(topic, Topic)
    ]
    own = {full_name(namespace, topic.name): topic for topic in declared}
    names = [name for name, topic in own.items() if topic.signal is not Image]
    # `ros2 topic pub --once` sends as soon as one reader matches, and that must be the bridge.
    names.remove(full_name(namespace, topics.ESTOP.name))
    cameras = (topics.CAMERA_IMAGE.name, topics.CAMERA_JPEG) if settings.camera else ()
    names += (full_name(namespace, name) for name in (*cameras, *settings.topics))
    return {name: own.get(name) for name in names}


def stand_ins(settings: RecorderSettings, namespace: str) -> dict[str, str]:
    """Return the topics to leave out while another, which costs far less, has a publisher."""
    raw = full_name(namespace, topics.CAMERA_IMAGE.name)
    asked_for = raw in (full_name(namespace, name) for name in settings.topics)
    return {} if asked_for else {raw: full_name(namespace, topics.CAMERA_JPEG)}


class RecorderNode:
    """Records every attempt. The in-process scheduler feeds `tap`, and ROS feeds `record`."""

    def __init__(
        self,
        ports: Ports,
        settings: RecorderSettings,
        namespace: str = "lapsim",
        *,
        may_be_restarted: bool = False,
    ) -> None:
        """If it `may_be_restarted`, it first finds out whether `out` holds this very run."""
        self.saved: list[Path] = []
        self._ports = ports
        self._namespace = namespace
        self._topics = recorded_topics(settings, namespace)
        self._codec = Codec(namespace)
        self._channels: dict[str, Channel] = {}
        self._out = user_path(settings.out) if settings.out else None
        self._reporter = ThreadPoolExecutor(max_workers=1, thread_name_prefix="report")
        self._events = ports.publisher(topics.TASK_EVENTS)
        self._silence = Silence("referee", "simulator")
        self._missing = ""
        self._announced: Path | None = None
        self._recording = Recording(self._out or dated_folder(), self._on_closed)
        self._earlier = (self._out or newest_dated_folder()) if may_be_restarted else None
        self._held: list[_Held] | None = None
        self._held_since = ports.steady()
        if self._earlier and not attempt_folders(self._earlier):
            self._earlier = None
        self._awaits_referee = settings.wait_for_referee
        self._idles = self._has_begun = False
        self._expected = ExpectedNodes(NODES)
        if self._earlier or self._awaits_referee:
            self._held = []
        self._tell()
        ports.every(FLUSH_PERIOD, self._tick)
        ports.delay_shutdown(self._may_stop)
        ports.on_shutdown(self._shut_down)

    def tap(self, topic: Topic[T], signal: T) -> None:
        """Record a signal as it is published."""
        name = full_name(self._namespace, topic.name)
        if name not in self._topics:
            return
        if name not in self._channels:
            self._channels[name] = channel_of(name, topic)
        now = round(self._ports.now() * NANOSECONDS)
        self.record(Message(now, self._channels[name], self._codec.encode(signal), now))

    def record(self, message: Message) -> None:
        """Record a serialized message. Few need decoding, which keeps this cheap."""
        topic = self._topics.get(message.channel.topic)
        signal: object = None
        try:
            if topic is topics.SCENE:
                signal = place_of_scene(message.data)
            elif topic is topics.OBJECTS:
                signal = place_of_objects(message.data)
            elif topic is not None and topic in _FOLLOWED:
                signal = self._codec.decode(topic.signal, message.data)
        except ValueError:
            pass  # the bag still shows what was sent
        if sender := _SENDERS.get(type(signal)):
            self._silence.hear(sender)
            self._awaits_referee &= sender != "referee"
        latched = topic is not None and (topic.delivery is Delivery.LATCHED or topic in _STATES)
        if self._held is None:
            self._file(message, signal, latched)
        else:
            self._note_idling(signal, message.time)
            self._held.append(_Held(message, signal, latched))
            if isinstance(signal, NodeSettings) and self._is_starting():
                self._note_node(signal)

    def _is_starting(self) -> bool:
        return self._awaits_referee and bool(self._expected.missing)

    def _note_node(self, announced: NodeSettings) -> None:
        self._expected.hear(announced)
        if not self._expected.missing:  # Say so now, or the referee waits for the next heartbeat.
            self._tell()
            self._ports.send_heartbeat()

    def _file(self, message: Message, signal: object, latched: bool) -> None:
        attempt = self._recording.current
        known = len(attempt.ledger.changes) if attempt else 0
        self._recording.add(message, signal, latched=latched)
        if attempt is not None and isinstance(signal, NodeSettings):
            for change in attempt.ledger.changes[known:]:
                self._events.publish(attempt.ledger.event_for(change, signal.stamp))

    def _tick(self) -> None:
        now = self._ports.steady()
        heard = {type(held.signal) for held in self._held or ()}
        patience = _LONGEST_WAIT if self._awaits_referee else _RECOGNISE_SECONDS
        overdue = now - self._held_since > patience
        # A referee that waits for a slow node, such as a large policy, begins when that is up.
        slow_start = overdue and self._is_starting() and "referee" not in self._expected.missing
        if (self._idles or slow_start) and self._held:
            self._forget_the_wait(self._held[-1].message.time)
        elif {ScenePlace, TaskStatus} <= heard or overdue:
            self._release()
        self._recording.tick(now)
        missing, self._missing = self._missing, self._silence.check(now)
        if self._missing and not missing:
            self._recording.save_running_totals(self._reason())
        self._tell()

    def _note_idling(self, signal: object, time: int) -> None:
        """Follow a referee that waits for a page, which may take hours and choose anew."""
        if attempt_of(signal):
            if self._idles:
                self._forget_the_wait(time)
            self._idles, self._has_begun = False, True
        elif isinstance(signal, NodeSettings) and signal.node == "referee" and not self._has_begun:
            self._idles = bool(json_object(signal.values).get("wait_to_start"))

    def _forget_the_wait(self, time: int) -> None:
        """Keep only what is still in force, as if it had all come at a time in nanoseconds."""
        in_force = {
            (held.message.channel.topic, getattr(held.signal, "node", "")): held
            for held in self._held or ()
            if held.latched
        }
        self._held = [
            held._replace(message=held.message._replace(time=time)) for held in in_force.values()
        ]
        self._held_since = self._ports.steady()

    def _release(self) -> None:
        """File what was held: in a dead recorder's folders, if they are of this simulator."""
        if self._held is None:
            return
        held, self._held, self._awaits_referee = self._held, None, False
        if self._earlier:
            earlier = Recording(self._earlier, self._on_closed)
            if earlier.resume({getattr(item.signal, "simulator_id", 0) for item in held}):
                self._recording = earlier
        for item in held:
            self._file(*item)

    def _tell(self) -> None:
        attempt, out = self._recording.current, self._recording.out
        if problem := self._recording.problem:
            self._ports.report(Level.ERROR, problem)
        elif self._is_starting():
            missing = " and ".join(self._expected.missing)
            self._ports.report(Level.OK, f"waiting for {missing}", **{WAITING_FOR: missing})
        elif attempt is None or attempt.folder is None:
            self._ports.report(Level.OK, "waiting for an attempt")
        else:
            self._ports.report(Level.OK, "recording", folder=attempt.folder)
            if attempt.folder != self._announced:
                taken = self._announced is None and attempt.folder != out
                note = f"{out} already holds a run; " if taken else ""
                self._ports.log(f"{note}recording to {attempt.folder}")
                self._announced = attempt.folder

    def _reason(self) -> str:
        if self._missing:
            return f"the {self._missing} stopped responding"
        return "the run ended without a result from the referee"

    def _may_stop(self) -> bool:
        if self._awaits_referee:
            return True
        return self._held is None and (self._recording.settled or self._missing == "referee")

    def _on_closed(self, attempt: AttemptRecording) -> None:
        if attempt.problem:
            self._ports.report(Level.ERROR, attempt.problem)
        if (path := attempt.result_path) is None:
            return
        self._ports.log(f"saved {path}")
        if path.parent == attempt.folder:
            self.saved.append(path.parent)
            job = self._reporter.submit(_write_report, path.parent)
            job.add_done_callback(partial(_complain, self._ports.log, path.parent))

    def _shut_down(self) -> None:
        if not self._awaits_referee:
            self._release()
        self._tell()
        self._recording.close(self._reason())
        self._reporter.shutdown()


def _write_report(folder: Path) -> Path:
    from lapsim_ros.analysis.report import write_report

    return write_report(folder)


def _complain(log: Callable[[str, Level], None], folder: Path, job: Future[Path]) -> None:
    if error := job.exception():
        log(f"no report for {folder} ({error}); the result and the bag are saved", Level.WARN)


def _start_on_ros(ports: "RosPorts", settings: RecorderSettings) -> None:
    """Feed the recorder serialized messages, which it stores as they are."""
    from lapsim_ros.runtime.ros.raw_feed import RawFeed

    namespace = ports.node.get_namespace()
    recorder = RecorderNode(ports, settings, namespace, may_be_restarted=True)
    wanted = recorded_topics(settings, namespace)
    feed = RawFeed(ports, wanted, stand_ins(settings, namespace), recorder.record)
    ports.shutdown_callbacks.insert(0, lambda: feed.drain(everything=True))  # before it closes
    lower_priority(_NICENESS)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("recorder", RecorderSettings, _start_on_ros)


if __name__ == "__main__":
    raise SystemExit(main())
