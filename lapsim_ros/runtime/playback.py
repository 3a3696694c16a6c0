"""A demonstration or a saved run, played for one page alone.

Each has nodes of its own on a virtual clock. So it reaches no rig, is not recorded, and leaves a
paused attempt as it is.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from lapsim_ros.core import topics
from lapsim_ros.core.types.replay import ReplayAction, ReplayControl
from lapsim_ros.core.types.task import Phase
from lapsim_ros.recording.bags.format import NANOSECONDS
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.ledger import PROGRAMS, VIRTUAL_OPERATOR
from lapsim_ros.recording.replay.contents import choose_source, recorded_settings
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.replay.watch import Watch
from lapsim_ros.recording.run_folder import BAG_FOLDER
from lapsim_ros.runtime import in_process, table
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.runtime.situation_feed import SituationFeed
from lapsim_ros.ui.cues import Cue
from lapsim_ros.ui.presenter import Presenter
from lapsim_ros.ui.situation import Situation

_LONGEST_STEP = 0.1  # s; after a stall it falls behind, and does not catch up
_HURRY = 20  # times real time, while the virtual operator calibrates and tries the tools
_HURRY_SECONDS = 0.02  # of work at a time, since another page may be steering
_WATCH_PERIOD = 1 / 60  # s


class Playback:
    """Shows itself through `presenter`. The constructors raise `LapsimError` if it cannot play."""

    def __init__(self, kind: str, play: Callable[[Cue], None]) -> None:
        self.kind = kind
        self._scheduler = Scheduler()
        self._ports = self._scheduler.ports("page")
        self._situation = situation = Situation(on_page=True)
        SituationFeed(self._ports, situation)
        self.presenter = Presenter(self._ports, situation, lambda cue: self._sound(play, cue))
        self._last: float | None = None
        self._has_warmed_up: Callable[[], bool] = lambda: situation.replay is not None

    @classmethod
    def demonstration(cls, task: str, level: str, play: Callable[[Cue], None]) -> Self:
        """Have the virtual operator play an exercise."""
        options = {"task": task, "level": level, "operator": "steady", "without": "recorder,viewer"}
        plan = make_plan("demo", options, overrides={"referee": {"exit_when_done": False}})
        playback = cls("demonstration", play)
        settings = plan.nodes.pop(VIRTUAL_OPERATOR)
        scheduler = in_process.start(plan, playback._scheduler)
        node = scheduler.add(VIRTUAL_OPERATOR, table.wiring(VIRTUAL_OPERATOR), settings)
        playback._has_warmed_up = lambda: node.operator.knows_the_tools
        return playback

    @classmethod
    def replay(cls, folder: Path, play: Callable[[Cue], None]) -> Self:
        """Show a run folder, from where its tools begin to move. Nothing in it is changed."""
        playback, bag = cls("replay", play), Bag(folder / BAG_FOLDER)
        choose_source(bag, "scene")
        ports = playback._scheduler.ports("player")
        ports.on_shutdown(bag.close)
        advance = Watch(bag, PlayerSettings()).connect(ports)
        ports.every(_WATCH_PERIOD, lambda: advance(_WATCH_PERIOD))
        playback._situation.simulated = not PROGRAMS.isdisjoint(recorded_settings(bag))
        start = ReplayControl(ReplayAction.SEEK, _goes_live_at(bag))
        ports.publisher(topics.REPLAY_CONTROL).publish(start)
        return playback

    @property
    def ready(self) -> bool:
        """Whether there is anything to watch yet."""
        return self._has_warmed_up() or self._situation.phase in (Phase.RUNNING, Phase.FINISHED)

    def advance(self, now: float) -> None:
        """Play on to a time on the node's steady clock."""
        seconds = min(now - self._last, _LONGEST_STEP) if self._last is not None else 0.0
        self._last = now
        if self.ready:
            self._scheduler.run(seconds)
        else:
            stop_at = time.monotonic() + _HURRY_SECONDS
            self._scheduler.run(_HURRY * seconds, lambda: self.ready or time.monotonic() > stop_at)
        self.presenter.update()

    def close(self) -> None:
        """Release what it holds."""
        self._scheduler.shut_down()

    def _sound(self, play: Callable[[Cue], None], cue: Cue) -> None:
        if self.ready:
            play(cue)


def _goes_live_at(bag: Bag) -> float:
    for arrival, _, status in bag.signals(topics.TASK_STATUS):
        if status.phase in (Phase.READY, Phase.RUNNING):
            return arrival - bag.start_ns / NANOSECONDS
    return 0.0
