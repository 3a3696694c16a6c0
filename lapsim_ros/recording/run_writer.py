"""Sort a trainer's messages into one run folder for each attempt."""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import ScenePlace
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.core.types.scoring import TaskMetrics
from lapsim_ros.core.types.task import TaskResult, TaskStatus
from lapsim_ros.recording.attempt_writer import AttemptRecording
from lapsim_ros.recording.bags.format import METADATA_FILE, NANOSECONDS, Message
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import is_being_written
from lapsim_ros.recording.ledger import LEFTOVERS, Ledger, attempt_of
from lapsim_ros.recording.result_file import RESULT_FILE
from lapsim_ros.recording.run_folder import BAG_FOLDER, attempt_folders

NO_RESULT = "the referee began a new attempt without a result for this one"

# Topics overtake one another, so a folder stays open a little after its attempt has ended.
_LINGER_SECONDS = 0.4
_PATIENCE_SECONDS = 3.0  # for a result or a scored scene that is still on its way
_RETRY_SECONDS = 5.0  # between attempts to use a disk that has failed
_CLOCK_JUMP_NS = NANOSECONDS
_MOST_EARLY = 1000
_SET_UP = (topics.CHOICE, topics.CHOICE_IN_USE, topics.DESCRIPTION, topics.SCENE_MODEL)
_OF_THE_SET_UP = tuple(f"/{topic.name}" for topic in _SET_UP)


class Recording:
    """Messages that name an attempt go to its folder, and the others to the newest attempt's."""

    def __init__(self, out: Path, on_closed: Callable[[AttemptRecording], None]) -> None:
        """`on_closed` hears of each attempt that is kept, once its folder is finished."""
        self.out = out
        self._on_closed = on_closed
        self._open: list[AttemptRecording] = []
        self._newest: AttemptRecording | None = None
        self._ended_at: dict[AttemptRecording, float] = {}
        self._first: AttemptRecording | None = None
        self._early: deque[tuple[Message, object]] = deque(maxlen=_MOST_EARLY)
        self._retry_at = 0.0
        self._latched: dict[tuple[str, str], tuple[Message, object]] = {}
        self._time_ns = 0
        self._clock_offset_ns = 0

    @property
    def current(self) -> AttemptRecording | None:
        """The attempt in progress; `None` between a result and the next attempt."""
        return self._newest if self._newest in self._open else None

    @property
    def problem(self) -> str:
        """What keeps an attempt from being recorded, if anything."""
        return next((attempt.problem for attempt in self._open if attempt.problem), "")

    @property
    def settled(self) -> bool:
        """Whether every attempt that a referee spoke of has its result and its scenes."""
        ledgers = (attempt.ledger for attempt in self._open)
        return all(ledger.has_scored_scenes or not ledger.attempt for ledger in ledgers)

    def resume(self, simulator_ids: Collection[int]) -> bool:
        """Take over from a recorder that died, if its last folders are of these simulators."""
        for folder in attempt_folders(self.out)[-2:]:
            if is_being_written(folder / BAG_FOLDER):
                continue
            try:
                with closing(Bag(folder / BAG_FOLDER)) as bag:
                    ledger = Ledger.of(bag)
            except LapsimError:
                continue
            if not ledger.last_steps.keys().isdisjoint(simulator_ids):
                self._time_ns = max(self._time_ns, bag.end_ns)
                self._take_over(folder, ledger)
        return self._newest is not None

    def add(self, message: Message, signal: object = None, *, latched: bool = False) -> None:
        """File a message. `signal` is its content if a `Ledger` cares; a scene's is its place."""
        message = self._in_order(message)
        newest = self._newest or self._begin()
        number = attempt_of(signal)
        if not number:
            if not _follows_the_end(message, signal, self.current):
                self._file(self.current, message, signal)
            if latched:
                sender = signal.node if isinstance(signal, NodeSettings) else ""
                self._latched[message.channel.topic, sender] = (message, signal)
        elif _begins_attempt(signal, newest.ledger):
            self._take_up(number)
            self._file(self.current, message, signal)
        elif number > newest.ledger.attempt:
            self._early.append((message, signal))
        else:
            owners = (attempt for attempt in self._open[::-1] if attempt.ledger.attempt == number)
            if not _follows_the_end(message, signal, owner := next(owners, None)):
                self._file(owner, message, signal)

    def tick(self, now: float) -> None:
        """Flush, close the folders that are done, and retry a failed disk. `now` is in seconds."""
        for attempt in list(self._open):
            attempt.flush()
            if attempt.ledger.result is None and attempt is self._newest:
                if attempt.problem and now >= self._retry_at:
                    self._retry_at = now + _RETRY_SECONDS
                    attempt.open(self._latched_now())
                continue
            waited = now - self._ended_at.setdefault(attempt, now)
            if waited >= (
                _LINGER_SECONDS if attempt.ledger.has_scored_scenes else _PATIENCE_SECONDS
            ):
                self._close(attempt, NO_RESULT)

    def save_running_totals(self, reason: str) -> None:
        """Save the attempt as STOPPED, which is taken back if it turns out to go on."""
        attempt = self.current
        if attempt is not None and attempt.ledger.result is None and self._worth_keeping(attempt):
            attempt.save(reason)

    def close(self, reason: str) -> None:
        """Finish every folder; one without a result is saved as STOPPED for that reason."""
        for attempt in list(self._open):
            self._close(attempt, reason if attempt is self._newest else NO_RESULT)

    def _file(self, attempt: AttemptRecording | None, message: Message, signal: object) -> None:
        if attempt is None:
            return
        new_node = isinstance(signal, NodeSettings) and signal.node not in attempt.ledger.settings
        if not attempt.ledger.observe(signal):
            return
        attempt.write(message)
        if isinstance(signal, TaskStatus):
            attempt.withdraw_stale_result()
        elif (
            (new_node or isinstance(signal, TaskResult | TaskMetrics))  # any may come last
            and attempt.ledger.result
            and self._worth_keeping(attempt)
        ):
            attempt.flush()
            attempt.save()

    def _take_over(self, folder: Path, ledger: Ledger) -> None:
        self._newest = AttemptRecording(self.out, ledger, folder)
        self._first = self._first or self._newest
        finished = (folder / BAG_FOLDER / METADATA_FILE, folder / RESULT_FILE)
        if ledger.result is None or not all(path.exists() for path in finished):
            self._open.append(self._newest)
            self._newest.open()

    def _take_up(self, number: int) -> None:
        """Give a new attempt its folder, which for the first one is already being written."""
        attempt = self.current
        if attempt is None or attempt.ledger.attempt:
            attempt = self._begin()
        attempt.ledger.attempt = number
        while self._early:
            message, signal = self._early.popleft()
            if attempt_of(signal) == number:
                self._file(attempt, message._replace(time=self._time_ns), signal)

    def _begin(self) -> AttemptRecording:
        attempt = self._newest = AttemptRecording(self.out)
        self._first = self._first or attempt
        self._open.append(attempt)
        for _, signal in self._latched.values():
            attempt.ledger.observe(signal)
        attempt.open(self._latched_now())
        return attempt

    def _latched_now(self) -> list[Message]:
        return [message._replace(time=self._time_ns) for message, _ in self._latched.values()]

    def _worth_keeping(self, attempt: AttemptRecording) -> bool:
        return attempt.ledger.left_setup or attempt is self._first

    def _close(self, attempt: AttemptRecording, reason: str) -> None:
        self._open.remove(attempt)
        self._ended_at.pop(attempt, None)
        if not self._worth_keeping(attempt):
            attempt.discard()
            return
        if attempt.result_path is None:
            attempt.save(reason)
        attempt.close()
        self._on_closed(attempt)

    def _in_order(self, message: Message) -> Message:
        """Keep a bag's time from going back, since players sort by it."""
        time = message.time + self._clock_offset_ns
        if self._time_ns - time > _CLOCK_JUMP_NS:
            self._clock_offset_ns += self._time_ns - time
        self._time_ns = max(time, self._time_ns)
        return message if message.time == self._time_ns else message._replace(time=self._time_ns)


def _follows_the_end(message: Message, signal: object, attempt: AttemptRecording | None) -> bool:
    """Tell whether a message is of the next exercise, which is set up before its attempt begins."""
    if attempt is None or (result := attempt.ledger.result) is None:
        return False
    if isinstance(signal, ScenePlace | ObjectStates):
        return result.simulator_id not in (0, signal.simulator_id)
    return message.channel.topic.endswith(_OF_THE_SET_UP)


def _begins_attempt(signal: object, newest: Ledger) -> bool:
    if isinstance(signal, LEFTOVERS):
        return False
    if attempt_of(signal) > newest.attempt:
        return True
    # A referee that restarts together with the simulator counts from 1 again.
    known = newest.status.simulator_id if newest.status else 0
    return isinstance(signal, TaskStatus) and known not in (0, signal.simulator_id)
