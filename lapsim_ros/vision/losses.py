"""Works out which frames a damaged video lost, and words that for the user."""

import statistics
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from lapsim_ros.vision.container import Structure, read_structure

_REORDERED_FRAMES = 16  # H.264 may show this many frames between a bad packet and its gap
_RECENT_STEPS = 5
_JOINED_SECONDS = 0.5
_MOST_PLACES = 3


@dataclass
class _Gap:
    start: float
    end: float
    frames: int
    after_error: bool


class Losses:
    """Finds the gaps in one video, from its frames' times and errors as they are read.

    A gap in their stamps counts only with evidence of damage, since a variable rate has gaps too.
    """

    def __init__(self, path: Path, rate: float, stated_frames: int, stated_seconds: float) -> None:
        """Take a file's nominal frames a second, and its length as it states it (0 if unknown)."""
        self._path = path
        self._rate = rate
        self._stated_frames, self._stated_seconds = stated_frames, stated_seconds
        self._frames = self._errors = self._suspect_until = 0
        self._stamp = -1 / rate
        self._steps: deque[float] = deque([1 / rate], _RECENT_STEPS)
        self._longest_step = 1 / rate
        self._gaps: list[_Gap] = []
        self._structure = Structure()
        self._short_of = 0.0

    def add_error(self, count: int) -> None:
        """Note frames that could not be decoded."""
        self._errors += count
        self._suspect_until = self._frames + _REORDERED_FRAMES

    def add_frame(self, stamp: float) -> None:
        """Note a frame that was read."""
        step, usual = stamp - self._stamp, statistics.median_high(self._steps)
        missing, after_error = round(step / usual) - 1, self._frames < self._suspect_until
        if missing > 0:
            self._gaps.append(_Gap(max(0.0, self._stamp + usual), stamp, missing, after_error))
        if missing <= 0 or not after_error:
            self._steps.append(step)
        self._longest_step = max(self._longest_step, step)
        self._frames, self._stamp = self._frames + 1, stamp

    def finish(self) -> None:
        """Note the end of the file, and look for damage that gave no error."""
        short = self._frames < self._stated_frames or not self._stated_frames
        if not (short or self._gaps):
            return
        self._structure = structure = read_structure(self._path)
        stated, slack = self._stated_seconds, 0.5 / self._rate
        if 0 < structure.seconds < stated - slack:  # an edit list, which may end between frames
            stated, slack = structure.seconds, 2 * self._longest_step
        # Elsewhere the stated length may be that of a longer sound track.
        trusted = structure.seconds or structure.cut_short or structure.broken or self._errors
        if short and trusted and stated - self._seconds > slack:
            self._short_of = stated

    def describe(self) -> str:
        """Say in one line what has been lost so far; empty if nothing has."""
        gaps = [gap for gap in self._gaps if gap.after_error or self._structure.broken]
        facts = []
        # At a cut, the torn last frame is an error too, which the missing end accounts for.
        errors = 0 if self._short_of else self._errors
        if lost := max(sum(gap.frames for gap in gaps), errors):
            count = "1 frame is" if lost == 1 else f"about {lost} frames are"
            facts.append(f"{count} missing{_places(gaps)}")
        if self._short_of:
            facts.append(f"it gives {self._seconds:.2f} s of its stated {self._short_of:.2f} s")
        elif self._structure.cut_short:
            facts.append(f"it ends at {self._seconds:.2f} s")
        if not facts:
            return ""
        fault = "cut short" if self._structure.cut_short else "damaged"
        return f"{self._path} is {fault}: {', and '.join(facts)}; use another copy if you have one"

    @property
    def _seconds(self) -> float:
        return self._stamp + statistics.median_high(self._steps)


def _places(gaps: list[_Gap]) -> str:
    spans: list[tuple[float, float]] = []
    for gap in gaps:
        joined = spans and gap.start - spans[-1][1] < _JOINED_SECONDS
        spans.append((spans.pop()[0] if joined else gap.start, gap.end))
    text = ",".join(f" from {start:.2f} to {end:.2f} s" for start, end in spans[:_MOST_PLACES])
    return text + (f" and {len(spans) - _MOST_PLACES} more" if len(spans) > _MOST_PLACES else "")
