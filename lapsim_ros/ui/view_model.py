"""What the window and the page show at one moment: every word and figure, but no layout."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.keys import Speed
from lapsim_ros.core.types.replay import ReplayStatus
from lapsim_ros.ui.edge_watch import EdgeWarning
from lapsim_ros.ui.wording import Notice


class Tone(StrEnum):
    """What a colour is to say. The window and the page each have their own colours for it."""

    PLAIN = "plain"
    MUTED = "muted"
    INFO = "info"
    GOOD = "good"
    CAUTION = "caution"
    BAD = "bad"


class Badge(NamedTuple):
    """Something that sets this run apart."""

    text: str
    tone: Tone


class Figure(NamedTuple):
    """A named number, written out."""

    name: str
    value: str
    tone: Tone = Tone.PLAIN


class CalibrationPanel(NamedTuple):
    """The steps of calibration, and a circle that is filled by a 0..1 `share` around `text`."""

    steps: tuple[str, ...]
    current: int
    share: float
    text: str
    just_completed: bool


class Message(NamedTuple):
    """Why nothing moves, in a word, and what to do about it."""

    title: str
    advice: str


class ResultCard(NamedTuple):
    """How an attempt ended. `key` finds its run folder."""

    key: str
    headline: str
    tone: Tone
    remark: str
    figures: tuple[Figure, ...]


class RetryOffer(NamedTuple):
    """The gesture that starts the next attempt, and the 0..1 share of it that has been held."""

    text: str
    share: float


@dataclass(frozen=True, kw_only=True)
class ViewModel:
    """All that is shown beside the endoscope's picture. Calibration shows the hands instead."""

    title: str
    badges: tuple[Badge, ...]
    prompt: str
    footnote: tuple[str, ...]
    notices: tuple[Notice, ...]  # worst first
    clock: Figure
    count: Figure
    figures: tuple[Figure, ...]  # the exercise's own
    openings: tuple[float, ...]  # of each tool's jaws, 0..1
    shows_hands: bool  # and otherwise the jaws
    hands: Hands | None  # None while no frames come
    lost_hands: tuple[Side, ...]
    edge_warnings: tuple[EdgeWarning, ...]
    homes: tuple[HandCalibration, ...]  # where the hands are to go
    calibration: CalibrationPanel | None
    message: Message | None
    result: ResultCard | None
    retry_offer: RetryOffer | None
    replay: ReplayStatus | None
    speed: Speed  # of the keys
