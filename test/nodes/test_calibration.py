"""`calibration` and `command_mapper` together, as the referee directs them."""

from dataclasses import replace

import pytest

from lapsim_ros.control import calibration_file
from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.nodes.calibration import CalibrationNode
from lapsim_ros.nodes.command_mapper import CommandMapperNode
from lapsim_ros.runtime.scheduler import Scheduler
from support.hands import AT_HOME, GESTURES, Pose, calibrated, frame


class Bench:
    """Both nodes, and the last signal of each topic."""

    def __init__(self, description, **settings):
        self.scheduler, self._last = Scheduler(), {}
        self.scheduler.tap(lambda topic, signal: self._last.update({topic.name: signal}))
        self.probe, self.calibration, self.mapper = map(self.scheduler.ports, "abc")
        CalibrationNode(self.calibration, CalibrationSettings(**settings))
        CommandMapperNode(self.mapper, CommandMapperSettings())
        self._hands = self.probe.publisher(topics.HANDS)
        self.send(topics.DESCRIPTION, description)
        self.send(topics.DIRECTIVE, Directive(attempt=1))
        self.show()

    def __getitem__(self, topic):
        return self._last[topic.name]

    @property
    def status(self):
        return self[topics.CALIBRATION_STATUS]

    def send(self, topic, signal):
        self.probe.publisher(topic).publish(signal)
        self.scheduler.run(0)

    def show(self, pose=AT_HOME, **picture):
        self._hands.publish(replace(frame(self.probe.now(), pose, pose), **picture))
        self.scheduler.run(0.1)

    def go_live(self):
        """Return the stages that it took."""
        stages = []
        while not self.status.ready:
            assert len(stages) < 120
            stages.append(self.status.stage)
            self.show(GESTURES.get(self.status.stage, AT_HOME))
        return set(stages)


@pytest.fixture
def saved(tmp_path):
    return str(calibration_file.save(calibrated(), str(tmp_path / "saved.yaml")))


def test_flexion_needs_no_calibration_but_commands_do(description, tmp_path):
    bench = Bench(description, save=str(tmp_path / "new.yaml"))
    assert not bench[topics.COMMAND[Side.LEFT]].valid
    assert bench[topics.FLEXION[Side.LEFT]].name[:2] == ("left_thumb", "left_index")
    bench.go_live()
    assert bench[topics.COMMAND[Side.LEFT]].valid
    written = calibration_file.load(CalibrationSettings(load=str(tmp_path / "new.yaml")))
    assert written.hands == bench[topics.CALIBRATION].hands


def test_a_saved_record_skips_the_poses_and_warns_of_another_camera_mode(description, saved):
    bench = Bench(description, load=saved)
    assert bench.go_live() == {Stage.LIVE_COUNTDOWN}
    assert bench.calibration.health.level is Level.OK
    bench.show(image_width=1280, image_height=960)
    assert bench.calibration.health.level is Level.WARN


def test_a_retry_repeats_the_countdown_and_a_request_every_stage(description, saved):
    bench = Bench(description, load=saved)
    bench.go_live()
    bench.send(topics.DIRECTIVE, Directive(attempt=2))
    assert bench.go_live() == {Stage.WAITING_FOR_LIVE, Stage.LIVE_COUNTDOWN}
    bench.send(topics.DIRECTIVE, Directive(attempt=2, calibration_request=1))
    bench.show()
    assert not bench[topics.COMMAND[Side.LEFT]].valid
    assert bench.go_live() >= {Stage.HOME, Stage.OPEN, Stage.PINCH}
    assert (bench.status.attempt, bench.status.calibration_request) == (2, 1)


def test_a_restarted_node_joins_the_run_with_the_record_in_use(description):
    bench = Bench(description)
    bench.send(topics.DIRECTIVE, Directive(attempt=1, motion_allowed=True))
    bench.send(topics.CALIBRATION_IN_USE, record := calibrated())
    bench.show()
    assert bench.status.ready
    assert bench[topics.CALIBRATION] == record


def test_a_record_that_both_nodes_lost_is_named_and_a_retry_makes_another(description):
    bench = Bench(description)
    bench.send(topics.DIRECTIVE, Directive(attempt=1, motion_allowed=True))
    bench.show()
    assert bench.mapper.health.level is Level.OK
    bench.scheduler.run(3)
    bench.show()
    assert "retry to calibrate again" in bench.mapper.health.message
    bench.send(topics.DIRECTIVE, Directive(attempt=2))
    assert Stage.PINCH in bench.go_live()
    assert bench.mapper.health.message == "steering"


def test_a_silent_camera_is_named(description):
    bench = Bench(description)
    bench.scheduler.run(1)
    assert (bench.status.hint, bench.status.progress) == ("Waiting for the camera", 0)


def test_a_failed_save_does_not_stop_the_exercise(description, saved):
    bench = Bench(description, save=f"{saved}/mine.yaml")
    bench.go_live()
    assert "cannot save" in bench.calibration.health.message


def test_the_mapper_obeys_the_clutch_and_refuses_a_broken_record(description, saved):
    bench, command = Bench(description, load=saved), topics.COMMAND[Side.RIGHT]
    before = bench[command].fractions
    bench.send(topics.CLUTCH, Bool(data=True))
    bench.show(Pose(x=0.05))
    assert bench[command].fractions == before
    record = bench[topics.CALIBRATION]
    bench.send(topics.CALIBRATION, replace(record, hands=(replace(record.hands[1], scale=0.0),)))
    bench.show()
    assert not bench[command].valid
    assert "right.scale is 0" in bench.mapper.health.message


def test_each_named_person_is_calibrated_once_and_again_only_on_request(
    description, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    bench = Bench(description, remember=True)

    def calibrates(attempt, request, name):
        directive = Directive(attempt=attempt, calibration_request=request, participant=name)
        bench.send(topics.DIRECTIVE, directive)
        return Stage.PINCH in bench.go_live()

    ada, bo = "../Ada.yaml", "Bo " * 20
    assert [calibrates(2, 1, ada), calibrates(3, 2, bo), calibrates(4, 3, ada.upper())] == [1, 1, 0]
    assert [calibrates(4, 4, ada), calibrates(5, 5, ""), calibrates(6, 5, bo)] == [1, 1, 0]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.parent.name for path in files] == ["participants"] * 2

    for path in files:
        path.write_text("damaged")
    assert calibrates(7, 6, ada)
