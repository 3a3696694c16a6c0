"""Decide whether the tools may move, and when one attempt ends and the next begins."""

from collections.abc import Mapping
from dataclasses import replace

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import TaskMarks, TaskMetrics
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.core.types.task import (
    HANDED_OVER,
    RECALIBRATED,
    RETRIED,
    STOPPED_ON_REQUEST,
    Phase,
    TaskEvent,
    TaskResult,
    TaskStatus,
)
from lapsim_ros.exercises.catalogue import task_name
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.referee.roster import Roster
from lapsim_ros.referee.scorer import Scorer
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.sim.mechanics import Setup

_ENDED = Reply(False, "The attempt has ended; retry starts another")


class Referee:
    """Runs attempts on one simulator. What it has to tell gathers in `news`, in order."""

    def __init__(
        self,
        settings: RefereeSettings,
        exercise: type[Exercise],
        setup: Setup,
        scene: Scene,
        name: str = "",
    ) -> None:
        """Begin the attempt after the one that `scene` shows. A `name` replaces the task's."""
        self.roster = Roster(settings, name)
        self.news: list[TaskEvent | TaskMetrics | TaskResult] = []
        self.setup = setup  # of the next attempt; only a new simulator brings another
        self.change_wanted = False  # then the next attempt waits for `change_to`
        self.changing = False  # it is waiting now
        self._exercise = exercise
        self._settings = settings
        self._scene = scene
        self._live = self._paused = False
        self._retired_simulators: set[int] = set()
        self._calibration_request = scene.directive.calibration_request
        if scene.directive.attempt:
            self.roster.carry_on_from(scene.directive)
        self._begin(scene.directive.attempt + 1)

    @property
    def phase(self) -> Phase:
        """Where the attempt stands."""
        if self._scorer.result:
            return Phase.FINISHED
        if self._paused:
            return Phase.PAUSED
        if not self._live:
            return Phase.SETUP
        return Phase.RUNNING if self._scorer.started else Phase.READY

    def directive(self) -> Directive:
        """Return what the other nodes must do now, unstamped."""
        directive = Directive(
            attempt=self._scorer.trial.attempt,
            motion_allowed=self.phase in (Phase.READY, Phase.RUNNING),
            calibration_request=self._calibration_request,
            participant=self.roster.participant,
            condition=self.roster.condition,
            trials_done=self.roster.trials_done,
        )
        return self._scorer.exercise.fill_in_directive(directive)

    def status(self) -> TaskStatus:
        """Return the attempt's state and running totals."""
        scored = self._scorer.scene
        return TaskStatus(
            stamp=(scored or self._scene).stamp,
            trial=self._scorer.trial,
            phase=self.phase,
            totals=self._scorer.totals(),
            time_limit=self._scorer.exercise.time_limit,
            prompt=self._prompt(),
            goals=self._scorer.goals(),
            simulator_id=scored.simulator_id if scored else 0,
            last_step=scored.step if scored else 0,
        )

    def metrics(self) -> TaskMetrics:
        """Return the exercise's own figures."""
        return self._scorer.metrics()

    def marks(self) -> TaskMarks:
        """Return what the exercise singles out, unstamped."""
        return self._scorer.marks()

    def observe(self, seen: Snapshot) -> None:
        """Score a step. A new simulator has lost the objects' places, so it gets a new attempt."""
        previous, scene = self._scene, seen.scene
        if scene.simulator_id in self._retired_simulators:
            return
        self._scene = scene
        if scene.simulator_id != previous.simulator_id:
            self._retired_simulators.add(previous.simulator_id)
            self._start_over("the simulator restarted")
        elif scene.step <= previous.step:
            self._start_over("the scenes went back in time")
        elif events := self._scorer.observe(seen):
            self._tell(events)
        if not self._settings.calibrates and not self._missing_input():
            self._live = self._live or self._scorer.scene is not None

    def change_to(
        self, settings: RefereeSettings, exercise: type[Exercise], setup: Setup, scene: Scene
    ) -> None:
        """Begin the attempt that has waited, now that the simulator shows its exercise."""
        self._settings, self._exercise, self.setup, self._scene = settings, exercise, setup, scene
        self.roster.task = task_name(settings.task)
        self.changing = False
        self._begin(self._scorer.trial.attempt + 1)

    def on_calibration(self, status: CalibrationStatus) -> None:
        """Go LIVE once calibration is ready for this very attempt and request."""
        asked = (self._scorer.trial.attempt, self._calibration_request)
        if status.ready and (status.attempt, status.calibration_request) == asked:
            self._live = True

    def count_on_from(self, last_numbers: Mapping[str, int]) -> None:
        """Number this trial and the next after each participant's last of earlier launches."""
        self.roster.count_on_from(last_numbers)
        if not self._scorer.result:
            self._scorer.trial = self.roster.renumbered(self._scorer.trial)

    def abandon(self, reason: str) -> None:
        """End the attempt for a reason that is not the operator's."""
        self._tell(self._scorer.stop(reason))

    def pause(self) -> Reply:
        """Freeze the tools and the clock."""
        if self._scorer.result:
            return _ENDED
        self._paused = True
        return Reply(True, "Paused")

    def resume(self) -> Reply:
        """Go on, if there is something to steer with."""
        if self._scorer.result:
            return _ENDED
        if not self._paused:
            return Reply(False, "The task is not paused")
        if self._live and (missing := self._missing_input()):
            return Reply(False, f"Cannot resume: {missing}")
        self._paused = False
        return Reply(True, "Resumed")

    def retry(self) -> Reply:
        """Start afresh with the same calibration."""
        self._start_over(RETRIED)
        return Reply(True, f"Attempt {self._scorer.trial.attempt + self.changing}")

    def recalibrate(self) -> Reply:
        """Repeat every stage of calibration, and keep the task as it stands."""
        if not self._settings.calibrates:
            return Reply(False, "Only hands are calibrated, and they are not the input")
        if self.phase in (Phase.READY, Phase.RUNNING):
            return Reply(False, "Pause first, then recalibrate")
        if self._scorer.result:
            self._start_over(RECALIBRATED)
        elif self._scorer.seen and any(map(self._scorer.seen.holds, Side)):
            return Reply(False, "Something is held: resume, put it down, pause, then recalibrate")
        self._calibration_request += 1
        self._live = self._paused = False
        return Reply(True, "Calibrating")

    def stop(self) -> Reply:
        """End the attempt and keep its result."""
        if self._scorer.result:
            return _ENDED
        self._tell(self._scorer.stop(STOPPED_ON_REQUEST))
        return Reply(True, "Stopped")

    def next_participant(self) -> Reply:
        """Start the next participant's first trial, with a fresh calibration."""
        if self.phase is Phase.RUNNING:
            return Reply(False, "An attempt is running: finish, pause or stop it first")
        self.roster.move_on_from(self._scorer.trial)
        self._calibration_request += 1
        self._start_over(HANDED_OVER)
        return Reply(True, f"Now practising: {self.roster.participant}")

    def _begin(self, attempt: int) -> None:
        hand = Side(self._settings.dominant_hand)
        setup = replace(self.setup, attempt=attempt, dominant_hand=hand)
        self._scorer = Scorer(self._exercise(setup), self.roster.trial(attempt))
        self._live = self._paused = False

    def _start_over(self, reason: str) -> None:
        self.abandon(reason)
        self.changing |= self.change_wanted
        if not self.changing:
            self._begin(self._scorer.trial.attempt + 1)

    def _tell(self, events: list[TaskEvent]) -> None:
        self.news += events
        if events and (result := self._scorer.result):
            self.news += (self._scorer.metrics(), result)
            if result.counts_as_trial:
                self.roster.count(result.trial)

    def _missing_input(self) -> str:
        fresh = [side for side in Side if self._scene.tool(side).command.valid]
        if not self._settings.calibrates:
            return "" if fresh else "no fresh command for either tool"
        needed = [side for side in Side if self._settings.hands in ("both", side)]
        missing = [side for side in needed if side not in fresh]
        return f"show your {' and '.join(missing)} hand to the camera" if missing else ""

    def _prompt(self) -> str:
        if self.phase is Phase.SETUP and not self._settings.calibrates:
            return "Waiting for a command"
        if self.phase is Phase.FINISHED and self._settings.trials:
            more = not self.roster.all_done
            return "The next trial starts soon" if more else "All trials are done"
        return "" if self.phase is Phase.FINISHED else str(self._scorer.exercise.prompt() or "")
