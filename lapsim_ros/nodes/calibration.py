"""The `calibration` node: guides the operator, and publishes the record and its readiness."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lapsim_ros.control import calibration_file
from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.clock import LONGEST_FRAME_GAP
from lapsim_ros.control.guide import Guide
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.names import name_key
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.calibration import Calibration, Stage
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import Level
from lapsim_ros.runtime.priority import lower_priority

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_IDLE_PERIOD = 0.25  # s between statuses while LIVE, or while no frames come
_REFEREE_WAIT = 2.0  # s after which a silent referee is taken to be absent
_NICENESS = 5


class CalibrationNode:
    """Calibrates the operator, as the referee directs or alone if there is none."""

    def __init__(self, ports: Ports, settings: CalibrationSettings) -> None:
        self._ports = ports
        self._settings = settings
        self._guide = Guide(settings)
        self._loaded = calibration_file.load(settings) if settings.load else None
        self._may_inherit = True  # until this node has a record of its own, or is asked for one
        self._directive: Directive | None = None
        self._person = ""  # whose attempt it is; the directive may already name the next
        self._started = self._last_frame = self._last_status = ports.steady()
        self._save_warning = ""
        self._records = ports.publisher(topics.CALIBRATION)
        self._statuses = ports.publisher(topics.CALIBRATION_STATUS)
        ports.subscribe(topics.CALIBRATION_IN_USE, self._inherit)
        ports.subscribe(topics.DIRECTIVE, self._obey)
        ports.subscribe(topics.HANDS, self._on_hands)
        ports.every(_IDLE_PERIOD, self._on_timer)

    def _inherit(self, record: Calibration) -> None:
        """After a restart, carry on with the record that the mapper still steers by."""
        if self._may_inherit and all(record.of(side) for side in self._settings.sides):
            self._adopt(record)

    def _adopt(self, record: Calibration) -> None:
        live = self._guide.stage is Stage.LIVE
        self._guide.adopt(record)
        if live:
            self._guide.join_run()
        self._publish(record)

    def _publish(self, record: Calibration) -> None:
        self._may_inherit, self._loaded = False, None
        self._records.publish(record)

    def _obey(self, directive: Directive) -> None:
        before, self._directive = self._directive, directive
        begins = before is None or directive.attempt != before.attempt
        if begins and self._greet(directive.participant, first=before is None):
            if directive.motion_allowed:
                self._guide.join_run()
        elif before is None:
            if directive.motion_allowed:
                self._guide.join_run()
            if directive.calibration_request:
                self._loaded = None  # it was for an operator who has since been replaced
            self._use_loaded()
        elif directive.calibration_request != before.calibration_request:
            self._start_afresh()
        elif directive.attempt != before.attempt:
            self._guide.repeat_countdown()
        elif directive.motion_allowed and not before.motion_allowed:
            self._guide.join_run()
        else:
            return
        self._publish_status(self._ports.now())

    def _greet(self, participant: str, *, first: bool) -> bool:
        """Turn to a newcomer's own record, or to none. Tell whether that has settled the start."""
        known, self._person = self._person, participant
        if not self._settings.remember or (name_key(known) == name_key(participant) and not first):
            return False
        if first and (self._loaded or self._guide.record):
            return False
        try:
            own = replace(self._settings, load=calibration_file.remembered(participant))
            record = calibration_file.load(own)
        except LapsimError:  # There is none, or it was made for other settings.
            if not first:
                self._start_afresh()
            return not first
        self._guide.restart()
        self._adopt(replace(record, stamp=self._ports.now()))
        return True

    def _start_afresh(self) -> None:
        self._guide.restart()
        now, profile = self._ports.now(), self._settings.profile
        self._publish(
            Calibration(stamp=now, profile=profile, image_width=0, image_height=0, hands=())
        )

    def _use_loaded(self) -> None:
        if self._loaded:
            self._adopt(replace(self._loaded, stamp=self._ports.now()))

    def _on_hands(self, hands: Hands) -> None:
        self._last_frame = self._ports.steady()
        was_live = self._guide.stage is Stage.LIVE
        if self._loaded is None:
            before = self._guide.record
            self._guide.update(hands)
            if (record := self._guide.record) and record is not before:
                self._publish(record)
                self._save(record)
        # Once LIVE, a frame changes nothing, and three nodes would read each status.
        if not was_live or self._last_frame - self._last_status >= _IDLE_PERIOD:
            self._publish_status(hands.stamp)
        self._report(hands)

    def _on_timer(self) -> None:
        now = self._ports.steady()
        if now - self._started >= _REFEREE_WAIT:
            self._use_loaded()
        if now - self._last_frame > LONGEST_FRAME_GAP:
            self._guide.interrupt("Waiting for the camera")
        if now - self._last_frame >= _IDLE_PERIOD:
            self._publish_status(self._ports.now())

    def _publish_status(self, stamp: float) -> None:
        self._last_status = self._ports.steady()
        obeyed = self._directive or Directive()
        status = self._guide.status(stamp)
        self._statuses.publish(
            replace(status, attempt=obeyed.attempt, calibration_request=obeyed.calibration_request)
        )

    def _save(self, record: Calibration) -> None:
        self._save_warning = ""
        try:
            if self._settings.save:
                path = calibration_file.save(record, self._settings.save)
                self._ports.log(f"calibration saved as {path}")
            if self._settings.remember and self._person:
                calibration_file.save(record, calibration_file.remembered(self._person))
        except LapsimError as error:
            self._save_warning = str(error)  # the exercise goes on without the file

    def _report(self, hands: Hands) -> None:
        warning = self._save_warning
        if not warning and (record := self._guide.record):
            warning = calibration_file.camera_warning(record, hands.image_width, hands.image_height)
        self._ports.report(Level.WARN if warning else Level.OK, warning or self._guide.stage.value)


def _start_on_ros(ports: "RosPorts", settings: CalibrationSettings) -> None:
    """Let the mapper, which the same message wakes, go first."""
    CalibrationNode(ports, settings)
    lower_priority(_NICENESS)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("calibration", CalibrationSettings, _start_on_ros)


if __name__ == "__main__":
    raise SystemExit(main())
