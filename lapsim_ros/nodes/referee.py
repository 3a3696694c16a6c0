"""The referee: scenes and requests in; the directive, status, events and results out."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.calibration import CalibrationStatus
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.health import WAITING_FOR, Level, NodeSettings
from lapsim_ros.core.types.objects import ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import TaskMarks, TaskMetrics
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.core.types.task import Phase, TaskResult
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.trial_numbers import last_trial_numbers
from lapsim_ros.referee.chooser import Chooser
from lapsim_ros.referee.joiner import Joiner
from lapsim_ros.referee.referee import Referee
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor
from lapsim_ros.runtime.priority import lower_priority

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_TICK = 0.1  # s between statuses, and between repeats of the directive
_SIMULATOR_TIMEOUT = 5.0  # s without a scene
_REQUESTS: dict[str, Callable[[Referee], Reply]] = {
    topics.PAUSE: Referee.pause,
    topics.RESUME: Referee.resume,
    topics.RETRY: Referee.retry,
    topics.RECALIBRATE: Referee.recalibrate,
    topics.STOP: Referee.stop,
    topics.NEXT_PARTICIPANT: Referee.next_participant,
}
_STARTING = (Referee.retry, Referee.next_participant)
_SLOW_START = 20.0  # s after which a node that is not up is worth a warning
_CHANGE_TIMEOUT = 5.0  # s in which a simulator must take up the chosen exercise
_COMPILE_TIMEOUT = 60.0  # s for which it may be silent meanwhile, as when it compiles the solver
_READ_PERIOD = 0.05  # s; scoring is in scene time, so reading late changes no result


class RefereeNode:
    """Runs and scores attempts. It waits for the simulator, whose scenes say which is next."""

    def __init__(self, ports: Ports, settings: RefereeSettings) -> None:
        self._chooser = chooser = Chooser(settings)
        self._ports = ports
        self._settings = self._chosen = settings  # the latest, and those of the choice in force
        self._may_start = not settings.wait_to_start
        self._referee: Referee | None = None
        self._joiner = Joiner()
        self._told_metrics: object = None
        self._told_marks = TaskMarks()
        self._stored_trials: Counter[str] = Counter()
        self._directive = Directive()
        self._directive_stamp = 0.0
        self._last_scene_at = self._last_unfinished_at = self._last_matched_at = ports.steady()
        self._started_at = self._last_heard_at = ports.steady()

        self._directives = ports.publisher(topics.DIRECTIVE)
        self._choices = ports.publisher(topics.CHOICE)
        self._statuses = ports.publisher(topics.TASK_STATUS)
        self._events = ports.publisher(topics.TASK_EVENTS)
        self._metrics = ports.publisher(topics.TASK_METRICS)
        self._marks = ports.publisher(topics.TASK_MARKS)
        self._results = ports.publisher(topics.TASK_RESULT)
        ports.subscribe(topics.DESCRIPTION, partial(setattr, chooser, "description"))
        ports.subscribe(topics.SCENE_MODEL, partial(setattr, chooser, "model"))
        ports.subscribe(topics.CHOICE_IN_USE, self._on_choice_in_use)
        ports.subscribe(topics.OBJECTS, self._on_half)
        ports.subscribe(topics.SCENE, self._on_half)
        ports.subscribe(topics.CALIBRATION_STATUS, self._on_calibration)
        ports.subscribe(topics.SETTINGS, self._on_announced_settings)
        for service, request in _REQUESTS.items():
            ports.serve(service, partial(self._on_request, request))
        ports.every(_TICK, self._tick)
        ports.check_settings(chooser.check)
        ports.on_settings(self._on_own_settings)
        ports.on_shutdown(self._on_shutdown)
        self._heartbeats = HeartbeatMonitor(ports, announce=True)
        if awaited := self._awaited():
            self._report_waiting(awaited)
        self._announce_choice()

    def _on_choice_in_use(self, in_use: TaskChoice) -> None:
        """After a restart, carry on with what the last referee had chosen."""
        self._chooser.in_use = in_use
        if in_use.number > self._chooser.choice.number:
            chosen = {"task": in_use.task, "level": in_use.level, "input": in_use.input}
            self._ports.set_parameters(self._ports.name, chosen)

    def _choose_if_due(self, referee: Referee) -> None:
        if referee.changing and referee.change_wanted:
            referee.change_wanted = False
            self._choose()

    def _choose(self) -> None:
        self._chooser.choose(self._settings)
        self._chosen = self._settings
        self._announce_choice()

    def _announce_choice(self) -> None:
        self._choices.publish(replace(self._chooser.choice, stamp=self._ports.now()))

    def _on_half(self, half: Scene | ObjectStates) -> None:
        self._last_heard_at = self._ports.steady()
        if self._chooser.exercise.has_object_states:
            if seen := self._joiner.add(half):
                self._on_step(seen)
        elif isinstance(half, Scene):
            self._on_step(Snapshot(half))

    def _on_step(self, seen: Snapshot) -> None:
        self._last_scene_at = self._ports.steady()
        referee, exercise = self._referee, self._chooser.exercise
        if (setup := self._chooser.setup_for(seen.scene)) is None:
            return
        if referee and referee.changing:
            referee.change_to(self._chosen, exercise, setup, seen.scene)
        elif referee:
            referee.setup = setup
            referee.observe(seen)
        elif not self._awaited() and (self._may_start or seen.scene.directive.attempt):
            self._referee = Referee(self._settings, exercise, setup, seen.scene)
            self._referee.count_on_from(self._stored_trials)
        self._publish()

    def _on_announced_settings(self, announced: NodeSettings) -> None:
        """Count on from the trials that the recorder's folder holds, and note the rig's limits."""
        with suppress(ValueError, LookupError, TypeError, LapsimError):  # not our own nodes'
            values = json.loads(announced.values)
            if announced.node == "servo_bridge":
                self._chooser.unreachable = tuple(values["unreachable"])
            elif announced.node == "recorder" and (out := values["out"]):
                self._stored_trials = last_trial_numbers(user_path(out))
                if self._referee:
                    self._referee.count_on_from(self._stored_trials)

    def _on_calibration(self, status: CalibrationStatus) -> None:
        if self._referee and self._referee.phase in (Phase.SETUP, Phase.PAUSED):
            self._referee.on_calibration(status)
            self._publish()

    def _on_request(self, request: Callable[[Referee], Reply]) -> Reply:
        if self._referee is None and self._settings.wait_to_start and request in _STARTING:
            self._may_start = True
            return Reply(True, "Starting")
        if self._referee is None and not self._may_start:
            return Reply(False, "No attempt has begun; choose an exercise, or call task/retry")
        if self._referee is None:
            return Reply(False, f"Waiting for {self._awaited() or 'the simulator'}")
        reply = request(self._referee)
        self._publish()
        return reply

    def _awaited(self) -> str:
        """Name the nodes that keep the first attempt from beginning."""
        unready = () if self._referee else self._heartbeats.unready(self._settings.wait_for)
        return " and ".join(unready)

    def _report_waiting(self, awaited: str) -> None:
        level, message = Level.OK, f"waiting for {awaited}"
        if self._ports.steady() - self._started_at > _SLOW_START:
            level, message = Level.WARN, f"still {message}; if that lasts, run `lapsim doctor`"
        self._ports.report(level, message, **{WAITING_FOR: awaited})

    def _on_own_settings(self, settings: RefereeSettings) -> None:
        self._settings = settings
        differs = self._chooser.differs(settings)
        if referee := self._referee:
            referee.roster.apply(settings)
            referee.change_wanted = differs
            if differs and referee.phase in (Phase.SETUP, Phase.READY):
                referee.retry()  # Its clock has not started, so nothing is lost.
            self._choose_if_due(referee)
        elif differs:
            self._choose()

    def _tick(self) -> None:
        now = self._ports.steady()
        mismatch = self._chooser.mismatch
        if not (mismatch or (self._referee and self._referee.changing)):
            self._last_matched_at = now
        overdue = now - self._last_matched_at > _CHANGE_TIMEOUT
        if overdue and not self._chooser.choice.number:
            raise LapsimError(mismatch)
        if awaited := self._awaited():
            self._report_waiting(awaited)
        elif self._is_setting_up(now):
            self._ports.report(Level.OK, "waiting for the simulator to set up the task")
        elif now - self._last_scene_at > _SIMULATOR_TIMEOUT:
            self._ports.report(Level.WARN, "waiting for the simulator")
            if self._referee:
                self._referee.abandon("the simulator stopped responding")
        elif overdue:
            self._ports.report(Level.WARN, "the simulator has not set up this task; choose another")
        else:
            self._ports.report(Level.OK, "running")
        if self._referee:
            self._run_trials(self._referee, now)
        self._publish(always=True)

    def _is_setting_up(self, now: float) -> bool:
        changing = self._last_matched_at < now < self._last_matched_at + _COMPILE_TIMEOUT
        return changing and now - self._last_heard_at > _SIMULATOR_TIMEOUT / 2

    def _run_trials(self, referee: Referee, now: float) -> None:
        if referee.phase is not Phase.FINISHED:
            self._last_unfinished_at = now
        elif now - self._last_unfinished_at < self._settings.result_seconds:
            return
        elif referee.roster.all_done:
            if self._settings.exit_when_done:
                self._ports.finish()
        elif now - self._last_scene_at < _SIMULATOR_TIMEOUT and (
            self._settings.trials or self._settings.exit_when_done
        ):
            referee.retry()

    def _on_shutdown(self) -> None:
        if self._referee:
            self._referee.abandon("the run ended")
            self._publish()

    def _publish(self, *, always: bool = False) -> None:
        if self._referee is None:
            return
        if (name := self._referee.roster.participant) != self._settings.participant:
            # Or else setting the parameter back to an earlier participant would change nothing.
            self._settings = replace(self._settings, participant=name)
            self._ports.set_parameters(self._ports.name, {"participant": name})
        news, self._referee.news = self._referee.news, []
        for item in news:
            if isinstance(item, TaskResult):
                self._results.publish(item)
            elif isinstance(item, TaskMetrics):
                self._metrics.publish(item)
            else:
                self._events.publish(item)
        self._choose_if_due(self._referee)
        directive = self._referee.directive()
        changed = directive != self._directive
        if changed:
            self._directive, self._directive_stamp = directive, self._ports.now()
        if changed or always:
            self._directives.publish(replace(directive, stamp=self._directive_stamp))
        if changed or always or news:
            self._statuses.publish(self._referee.status())
            self._publish_changes(self._referee.metrics(), self._referee.marks())

    def _publish_changes(self, metrics: TaskMetrics, marks: TaskMarks) -> None:
        if (
            figures := (metrics.attempt, metrics.simulator_id, metrics.metrics)
        ) != self._told_metrics:
            self._told_metrics = figures
            self._metrics.publish(metrics)
        if marks != self._told_marks:
            self._told_marks = marks
            self._marks.publish(replace(marks, stamp=metrics.stamp))


def _start_on_ros(ports: "RosPorts", settings: RefereeSettings) -> None:
    """Keep out of the control path's way."""
    ports.read_in_batches(_READ_PERIOD)
    RefereeNode(ports, settings)
    # The tools hold if its directive is late, so it keeps its full share.
    lower_priority(niceness=0)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("referee", RefereeSettings, _start_on_ros)


if __name__ == "__main__":
    raise SystemExit(main())
