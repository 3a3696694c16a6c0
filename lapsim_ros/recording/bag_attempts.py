"""Find the attempts in a bag from another recorder, which may span several and several launches."""

from collections import defaultdict
from dataclasses import dataclass, field

from lapsim_ros.core.conversions.cdr import ScenePlace
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.core.types.scoring import TaskMetrics
from lapsim_ros.core.types.task import TaskEvent, TaskResult, TaskStatus
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.ledger import Ledger, attempt_of, date_of, ledger_signals

_Heard = tuple[int, object]  # a time in nanoseconds, and a signal


@dataclass(frozen=True)
class BagAttempt:
    """One attempt, and the times in nanoseconds of its first and last scene."""

    ledger: Ledger
    start: int
    end: int


@dataclass
class _Span:
    first_scene: ScenePlace
    start: int
    end: int
    heard: list[_Heard] = field(default_factory=list)


def attempts_in(bag: Bag) -> list[BagAttempt]:
    """Return the attempts that left set-up, in order; if none did, the first."""
    spans, announcements = _spans(bag)
    attempts, launched = [], -1
    for before, span in zip([None, *spans], spans, strict=False):
        if before and span.first_scene.attempt <= before.first_scene.attempt:
            launched = before.end  # the nodes that announced themselves until then have gone
        ledger = Ledger(date_of(bag, span.start if before else bag.start_ns))
        ledger.attempt = span.first_scene.attempt
        results = (time for time, signal in span.heard if isinstance(signal, TaskResult))
        ended = next(results, span.end)
        in_force = {told.node: told for time, told in announcements if launched < time < span.start}
        changes = [entry for entry in announcements if span.start <= entry[0] <= ended]
        in_order = sorted((*span.heard, *changes), key=lambda entry: entry[0])
        for signal in (*in_force.values(), *(signal for _, signal in in_order)):
            ledger.observe(signal)
        # A bag that begins while a result shows has none of that attempt's scenes.
        last = ledger.result or ledger.status
        if last and span.first_scene.step <= last.last_step:
            attempts.append(BagAttempt(ledger, span.start, span.end))
    return [attempt for attempt in attempts if attempt.ledger.left_setup] or attempts[:1]


def _spans(bag: Bag) -> tuple[list[_Span], list[tuple[int, NodeSettings]]]:
    """Return each attempt that has scenes and a referee's word, and all nodes' announcements."""
    spans: dict[tuple[int, int], _Span] = {}
    refereed: dict[tuple[int, int], list[_Heard]] = defaultdict(list)
    events, announcements = [], []
    for time, signal in ledger_signals(bag):
        match signal:
            case ScenePlace(simulator_id, _, attempt):
                spans.setdefault((simulator_id, attempt), _Span(signal, time, time)).end = time
            case TaskStatus() | TaskMetrics() | TaskResult():
                refereed[signal.simulator_id, attempt_of(signal)].append((time, signal))
            case TaskEvent():
                events.append((time, signal))
            case NodeSettings():
                announcements.append((time, signal))
    namesakes: dict[int, list[_Span]] = defaultdict(list)
    for key, span in spans.items():
        if key in refereed:
            span.heard = refereed[key]
            namesakes[span.first_scene.attempt].append(span)
    # An event names no simulator, and each launch counts its attempts from 1.
    for time, event in events:
        if owners := namesakes.get(event.attempt):
            begun = (span for span in reversed(owners) if span.start <= time)
            next(begun, owners[0]).heard.append((time, event))
    return [span for span in spans.values() if span.heard], announcements
