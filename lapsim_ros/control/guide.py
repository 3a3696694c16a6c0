"""Guided calibration: the held poses, then the countdown to LIVE."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from lapsim_ros.control import record, rules
from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.clock import LONGEST_FRAME_GAP, FrameClock
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, CalibrationStatus, HandCalibration, Stage
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.vision.features import Features, features_by_side, twist
from lapsim_ros.vision.flexion import is_fist

Seen = dict[Side, Features]

_ROUNDING = 1e-6  # s; frame times that add up to a hold exactly must complete it
_INSTRUCTIONS = {
    Stage.HOME: "Hold your {hands} up comfortably, {palms} to the camera",
    Stage.OPEN: "Spread thumb and index finger",
    Stage.PINCH: "Pinch thumb and index finger together",
    Stage.FIST: "Make a fist",
    Stage.CALIBRATION_COMPLETE: "Calibrated",
    Stage.WAITING_FOR_LIVE: "Bring your {hands} back to the starting place",
    Stage.LIVE_COUNTDOWN: "Get ready",
    Stage.LIVE: "",
}


class Guide:
    """Leads the operator from HOME to LIVE. `record` is None until every pose has been held."""

    def __init__(self, settings: CalibrationSettings) -> None:
        self._settings = settings
        self._rules = rules.RULES[settings.profile]
        self._poses = [Stage.HOME, Stage.OPEN, Stage.PINCH] + [Stage.FIST] * settings.fist
        self._clock = FrameClock()
        self._time = -math.inf
        self._samples: deque[Seen] = deque(maxlen=self._rules.samples)
        self._opened: dict[Side, record.Samples] = {}
        self._anchor: Seen = {}
        self.restart()

    def restart(self) -> None:
        """Forget the operator, and begin at HOME."""
        self.record: Calibration | None = None
        self._homes: dict[Side, HandCalibration] = {}
        self._enter(Stage.HOME)

    def adopt(self, calibration: Calibration) -> None:
        """Take a record made earlier, and go on to the countdown."""
        self.record = calibration
        self._homes = {hand.side: hand for hand in calibration.hands}
        self._enter(Stage.WAITING_FOR_LIVE)

    def repeat_countdown(self) -> None:
        """Keep the record and count down again. A calibration under way just goes on."""
        if self.record:
            self._enter(Stage.WAITING_FOR_LIVE)
        elif self.stage is Stage.LIVE:
            self.restart()

    def join_run(self) -> None:
        """Go straight to LIVE, as the tools are moving already."""
        self._enter(Stage.LIVE)

    def interrupt(self, hint: str) -> None:
        """Start the hold or the countdown again, and say why."""
        if self.stage is Stage.LIVE_COUNTDOWN:
            self._enter(Stage.WAITING_FOR_LIVE)
        if self.stage not in (Stage.CALIBRATION_COMPLETE, Stage.LIVE):
            self._enter(self.stage)
            self._hint = hint

    def update(self, hands: Hands) -> None:
        """Judge one frame."""
        time = self._clock.tick(hands.stamp)
        if time is None:
            return
        if time - self._time > LONGEST_FRAME_GAP:
            self.interrupt("")
        self._time = time
        if self.stage in self._poses:
            self._hold(hands)
        elif self.stage is Stage.CALIBRATION_COMPLETE:
            if self._has_lasted():
                self._enter(Stage.WAITING_FOR_LIVE)
        elif self.stage is not Stage.LIVE:
            self._count_down(hands)

    def status(self, stamp: float) -> CalibrationStatus:
        """Say where calibration stands."""
        duration = self._duration()
        elapsed = 0.0 if self._since is None else min(self._time - self._since, duration)
        sides = self._settings.sides
        hands, palms = ("hands", "palms") if len(sides) > 1 else (f"{sides[0]} hand", "palm")
        return CalibrationStatus(
            stamp=stamp,
            stage=self.stage,
            progress=elapsed / duration if duration else 1.0,
            seconds_left=duration - elapsed,
            instruction=_INSTRUCTIONS[self.stage].format(hands=hands, palms=palms),
            hint=self._hint,
            ready=self.stage is Stage.LIVE,
        )

    def _enter(self, stage: Stage, since: float | None = None) -> None:
        self.stage = stage
        self._since = since
        self._hint = ""
        self._samples.clear()

    def _duration(self) -> float:
        if self.stage in self._poses:
            return self._rules.preparation + self._rules.hold
        if self.stage is Stage.CALIBRATION_COMPLETE:
            return self._rules.completion
        return 0.0 if self.stage is Stage.LIVE else self._rules.countdown

    def _has_lasted(self) -> bool:
        return self._since is not None and self._time - self._since >= self._duration() - _ROUNDING

    def _first_hint(self, seen: Seen, check: Callable[[Side, Features], str]) -> str:
        sides = self._settings.sides
        missing = [side for side in sides if side not in seen]
        if missing:
            which = "both hands" if len(missing) > 1 else f"your {missing[0]} hand"
            return f"Show {which} to the camera"
        return next(filter(None, (check(side, seen[side]) for side in sides)), "")

    def _hold(self, hands: Hands) -> None:
        seen = features_by_side(hands)
        if hint := self._first_hint(seen, self._pose_hint):
            self.interrupt(hint)
            return
        if self._since is None:
            self._since, self._anchor, self._hint = self._time, seen, ""
        elif hint := self._first_hint(seen, self._stillness_hint):
            self.interrupt(hint)
            self._since, self._anchor = self._time, seen
        if self._time - self._since >= self._rules.preparation:
            self._hint = ""  # a hint about movement stays until now, so that it can be read
            self._samples.append(seen)
        if self._has_lasted() and len(self._samples) == self._rules.samples:
            self._capture(hands)

    def _pose_hint(self, side: Side, hand: Features) -> str:
        hint = rules.framing_hint(side, hand)
        if hint or self.stage is Stage.HOME:
            return hint
        home = self._homes[side]
        # A fist seems a third smaller than the same hand open, so its distance cannot be judged.
        away = rules.home_hint(self._rules, hand, home) if self.stage is not Stage.FIST else ""
        return away or rules.gesture_hint(self._rules, self.stage, hand, home)

    def _stillness_hint(self, side: Side, hand: Features) -> str:
        return rules.stillness_hint(self._rules, side, hand, self._anchor[side])

    def _capture(self, hands: Hands) -> None:
        homes = {}
        for side in self._settings.sides:
            home = self._measure(side, [seen[side] for seen in self._samples])
            if home is None:
                pinching = self.stage is Stage.PINCH
                self.interrupt(f"Pinch your {side} hand more tightly" if pinching else "Hold still")
                return
            homes[side] = home
        self._homes = homes
        if self.stage is not self._poses[-1]:
            self._enter(self._poses[self._poses.index(self.stage) + 1])
            return
        self.record = Calibration(
            stamp=hands.stamp,
            profile=self._settings.profile,
            image_width=hands.image_width,
            image_height=hands.image_height,
            hands=tuple(homes.values()),
        )
        self._enter(Stage.CALIBRATION_COMPLETE, self._time)

    def _measure(self, side: Side, samples: record.Samples) -> HandCalibration | None:
        if self.stage is Stage.HOME:
            return record.at_home(side, samples)
        home = self._homes[side]
        if self.stage is Stage.OPEN:
            self._opened[side] = samples
            return record.with_open(home, self._rules, samples)
        if self.stage is Stage.PINCH:
            return record.with_pinch(home, self._rules, samples, self._opened[side])
        return record.with_fist(home, samples)

    def _count_down(self, hands: Hands) -> None:
        if hint := self._first_hint(features_by_side(hands), self._start_hint):
            self.interrupt(hint)
        elif self.stage is Stage.WAITING_FOR_LIVE:
            self._enter(Stage.LIVE_COUNTDOWN, self._time)
        elif self._has_lasted():
            self._enter(Stage.LIVE)

    def _start_hint(self, side: Side, hand: Features) -> str:
        home = self._homes[side]
        if twist(np.array(home.long_axis), np.array(home.cross_axis), hand) is None:
            return f"Turn your {side} hand back the way it started"
        hint = rules.home_hint(self._rules, hand, home)
        return f"Open your {side} hand" if hint and is_fist(hand.angles) else hint
