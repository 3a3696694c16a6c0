"""Status for a run with no window: a short line for each change."""

from collections.abc import Callable

from lapsim_ros.core.types.calibration import CalibrationStatus
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.core.types.task import Phase, TaskEvent, TaskResult
from lapsim_ros.ui import wording
from lapsim_ros.ui.figures import result_figures
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.wording import Notice

_SETTLE_SECONDS = 0.5  # a hint or warning that comes and goes faster than this is noise
_ARMED = (BridgeState.ENABLED, BridgeState.HOLDING)


class Terminal:
    """Says each state once when it begins, and each event and result as it happens."""

    def __init__(self, situation: Situation, say: Callable[[str, Level], None]) -> None:
        self._situation = situation
        self._say = say
        self._since: dict[Notice, float] = {}
        self._said: set[Notice] = set()
        self._said_result: TaskResult | None = None

    def update(self, now: float) -> None:
        """Say what has changed since the last call."""
        states, passing = self._states(), self._passing(now)
        self._since = {notice: self._since.get(notice, now) for notice in passing}
        settled = [notice for notice in passing if now - self._since[notice] >= _SETTLE_SECONDS]
        for notice in states + settled:
            if notice not in self._said:
                self._say(notice.text, notice.level)
        self._said = {*states, *settled}

    def show_event(self, event: TaskEvent) -> None:
        """Say an event, with the task's clock."""
        if notice := wording.event_notice(event):
            self._say(f"{wording.clock(event.active_seconds)} {notice.text}", Level.OK)

    def show_result(self) -> None:
        """Say once how an attempt ended, when its result and its last metrics have both come."""
        result, metrics = self._situation.last_result, self._situation.metrics
        if result is None or result == self._said_result:
            return
        if metrics.attempt == result.trial.attempt and metrics.last_step < result.last_step:
            return
        self._said_result = result
        outcome = f"{result.outcome} ({result.reason})" if result.reason else result.outcome
        figures = map(" ".join, result_figures(result.totals, metrics).items())
        label = f" [{wording.SIMULATED}]" if self._situation.simulated else ""
        self._say(f"{outcome}: {', '.join(figures)}{label}", Level.OK)

    def _guidance(self) -> CalibrationStatus | None:
        # Until then the camera may yet refuse its input, and that line should stand alone.
        situation = self._situation
        return situation.guidance if situation.status or situation.hands else None

    def _states(self) -> list[Notice]:
        situation, lines = self._situation, []
        if situation.simulated:
            lines.append(f"This run has a {wording.SIMULATED}, not a person")
        if situation.servos and situation.servos.state in _ARMED:
            lines.append("Servos ENABLED; objects are virtual")
        # After a result the model may be the next exercise's already.
        if (status := situation.status) and status.phase is not Phase.FINISHED:
            lines.append(f"Task {wording.trial_label(status.trial, situation.model)}")
            if status.phase in (Phase.READY, Phase.RUNNING, Phase.PAUSED):
                lines.append(status.phase)
        if guidance := self._guidance():
            lines.append(f"{guidance.stage}: {guidance.instruction}")
        return [Notice(Level.OK, line) for line in lines]

    def _passing(self, now: float) -> list[Notice]:
        guidance = self._guidance()
        hints = [Notice(Level.OK, f"Hint: {guidance.hint}")] if guidance and guidance.hint else []
        # A node logs its own warnings, but it cannot log its own silence.
        logged = {
            wording.report_notice(report).text
            for report in self._situation.problems
            if report.level is not Level.STALE
        }
        return hints + [n for n in wording.warnings(self._situation, now) if n.text not in logged]
