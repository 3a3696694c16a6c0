import json
import resource
import signal
from dataclasses import replace

import pytest
from rosbags.highlevel import AnyReader

from lapsim_ros.analysis import report
from lapsim_ros.core import topics
from lapsim_ros.core.types.health import Level, NodeSettings
from lapsim_ros.core.types.scoring import Metric, TaskMetrics
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.core.types.task import (
    EventKind,
    Outcome,
    Phase,
    TaskResult,
    TaskStatus,
    Totals,
    Trial,
)
from lapsim_ros.nodes.recorder import recorded_topics
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.run_folder import attempt_folders, open_run
from lapsim_ros.recording.run_writer import NO_RESULT, Recording
from lapsim_ros.recording.settings import RecorderSettings
from support.runs import Trainer, demo_run, digests, message, result_in


@pytest.fixture(autouse=True)
def reported(monkeypatch, tmp_path, tmp_path_factory):
    """The folders that a report was asked for; drawing them is tested elsewhere."""
    demo_run(tmp_path_factory)
    folders = []
    monkeypatch.setattr(report, "write_report", folders.append)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return folders


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def trainer(description, out):
    return Trainer(description, out)


def summary(out):
    results = {folder.name: result_in(folder) for folder in attempt_folders(out)}
    return {n: (r["attempt"], r["outcome"], r["objects_completed"]) for n, r in results.items()}


def assert_whole(folder):
    """The bag is a standard one, with each of its attempt's scenes and events exactly once."""
    with open_run(folder) as run, AnyReader([folder / "bag"]) as reader:
        result = run.saved.result
        scenes = run.bag.columns({topics.SCENE: ["step", "directive.attempt"]})[topics.SCENE]
        steps = scenes["step"][scenes["directive.attempt"] > 0].tolist()
        assert steps == list(range(steps[0], steps[-1] + 1))
        assert steps[-1] >= result.last_step
        assert set(scenes["directive.attempt"]) <= {0, result.trial.attempt}
        assert tuple(event for _, _, event in run.bag.signals(topics.TASK_EVENTS)) == result.events
        assert [found for _, _, found in run.bag.signals(topics.TASK_RESULT)] == [result]
        assert len(list(reader.messages())) == sum(run.bag.counts.values())
        assert run.bag.has(topics.DESCRIPTION)
        assert run.saved.settings["referee"]["task"] == "structured"
    assert {path.name for path in folder.iterdir() if path.is_file()} == {"result.json"}


def test_a_demo_leaves_all_that_reproduces_it(tmp_path_factory):
    folder = demo_run(tmp_path_factory)
    assert {path.name for path in folder.iterdir()} == {"bag", "report.html", "result.json"}
    Bag(folder / "bag").require(
        *(topics.HANDS, topics.CALIBRATION, topics.DESCRIPTION, topics.DIRECTIVE, topics.SCENE),
        *(topics.JOINT_STATES, topics.TASK_EVENTS, topics.DIAGNOSTICS, topics.SETTINGS),
        *(*topics.FLEXION.values(), *topics.COMMAND.values(), *topics.SETPOINT.values()),
    )
    result = result_in(folder)
    assert result["simulated_operator"]
    assert result["versions"].keys() >= {"lapsim_ros", "mujoco", "python"}
    assert result["settings"]["command_mapper"]["profile"] == "precise"


def test_the_recorder_never_takes_an_emergency_stop_from_the_bridge():
    recorded = recorded_topics(RecorderSettings(), "lapsim").values()
    assert topics.ESTOP not in recorded
    assert topics.SERVO_STATE in recorded


def test_each_attempt_is_a_whole_run_folder(description, out, reported):
    trainer = Trainer(description, out, participant="P1", condition="dim")
    trainer.play(range(6))
    assert result_in(out)["outcome"] == "COMPLETE"
    trainer.run(2.0)
    trainer.call(topics.RETRY)
    trainer.play([0])
    trainer.call(topics.RETRY)
    trainer.play([0, 1])
    trainer.end()
    assert summary(out) == {
        "run": (1, "COMPLETE", 6),
        "attempt-2": (2, "STOPPED", 1),
        "attempt-3": (3, "STOPPED", 2),
    }
    assert trainer.recorder.saved == reported == attempt_folders(out)
    for folder in attempt_folders(out):
        assert_whole(folder)
        result = result_in(folder)
        assert (result["participant"], result["condition"]) == ("P1", "dim")
        assert not result["simulated_operator"]


def test_a_run_stopped_in_set_up_is_saved_but_a_later_attempt_is_not(description, out):
    trainer = Trainer(description, out)
    trainer.scheduler.run(0.04)
    trainer.call(topics.RETRY)
    trainer.end()
    assert summary(out) == {"run": (1, "STOPPED", 0)}
    assert result_in(out)["task"] == "structured"
    assert {path.name for path in out.iterdir()} == {"bag", "result.json"}


def test_an_earlier_run_is_never_overwritten(description, trainer, out, caplog):
    trainer.play([0])
    trainer.kill_recorder()
    before = digests(out)
    second = Trainer(description, out, simulator_id=8, restarted=True)
    with caplog.at_level("INFO"):
        second.play([0, 1], seconds=0.5)
    second.end()
    assert before.items() <= digests(out).items()
    assert result_in(out / "attempt-2")["objects_completed"] == 2
    assert f"{out} already holds a run; recording to {out / 'attempt-2'}" in caplog.text


def test_a_dead_referees_running_totals_are_saved(trainer, out):
    trainer.play([0, 1])
    trainer.kill_referee()
    trainer.run(3.0)
    assert summary(out) == {"run": (1, "STOPPED", 2)}
    assert result_in(out)["reason"] == "the referee stopped responding"
    trainer.reset_rings()
    trainer.start_referee()
    trainer.play([0], seconds=2.0)
    trainer.end()
    assert summary(out) == {"run": (1, "STOPPED", 2), "attempt-2": (2, "STOPPED", 1)}
    assert result_in(out)["reason"] == "the referee stopped responding"
    assert_whole(out / "attempt-2")


def test_totals_saved_in_a_silence_are_taken_back_when_the_attempt_goes_on(trainer, out):
    trainer.play([0])
    trainer.recorder._recording.save_running_totals("the referee stopped responding")
    assert summary(out) == {"run": (1, "STOPPED", 1)}
    trainer.play([1], seconds=0.7)
    assert not (out / "result.json").exists()
    trainer.kill_recorder()
    assert open_run(out).saved.result.totals.objects_completed == 2


def test_a_referee_that_restarts_at_once_costs_no_result(trainer, out):
    trainer.play([0, 1])
    trainer.kill_referee()
    trainer.start_referee()
    trainer.run(0.1)
    trainer.end()
    assert summary(out)["run"] == (1, "STOPPED", 2)
    assert result_in(out)["reason"] == NO_RESULT


def test_a_referee_and_simulator_that_both_restart_get_a_new_folder(trainer, out):
    trainer.play([0, 1])
    trainer.kill_referee()
    trainer.reset_rings()
    fresh = replace(trainer.script.scene.directive, attempt=0)
    trainer.script.scene = replace(trainer.script.scene, simulator_id=8, step=0, directive=fresh)
    trainer.start_referee()
    trainer.play([0])
    trainer.end()
    assert summary(out) == {"run": (1, "STOPPED", 2), "attempt-2": (1, "STOPPED", 1)}


def test_a_restarted_recorder_carries_on_with_the_attempt(trainer, out):
    trainer.play([0, 1])
    trainer.kill_recorder()
    trainer.play([2])
    trainer.restart_recorder()
    trainer.play([3, 4, 5])
    trainer.end()
    assert summary(out) == {"run": (1, "COMPLETE", 6)}
    assert_whole(out)


def test_a_result_that_came_while_the_recorder_was_dead_is_filed_where_it_belongs(trainer, out):
    trainer.play([0, 1])
    trainer.kill_recorder()
    trainer.play([2, 3, 4, 5])
    trainer.call(topics.RETRY)
    trainer.play([0])
    trainer.restart_recorder()
    trainer.play([1])
    trainer.end()
    assert summary(out) == {"run": (1, "COMPLETE", 6), "attempt-2": (2, "STOPPED", 2)}
    assert_whole(out)
    assert_whole(out / "attempt-2")


def test_a_restarted_recorder_does_not_save_a_result_twice(trainer, out):
    trainer.play(range(6))
    trainer.run(2.0)
    trainer.kill_recorder()
    before = digests(out)
    trainer.restart_recorder()
    trainer.run(2.0)
    trainer.end()
    assert digests(out) == before


def test_a_changed_setting_is_an_event_and_is_listed_in_the_result(trainer, out):
    trainer.play([0])
    for callback in trainer.referee_ports.settings_callbacks:
        callback(replace(trainer.settings, condition="dim"))
    trainer.play([1])
    trainer.end()
    result = result_in(out)
    (change,) = result["setting_changes"]
    assert 0 < change.pop("active_seconds") < result["active_seconds"]
    assert change == {"node": "referee", "name": "condition", "old": "", "new": "dim"}
    assert result["settings"]["referee"]["condition"] == ""
    events = (event for _, _, event in Bag(out / "bag").signals(topics.TASK_EVENTS))
    texts = [event.text for event in events if event.kind is EventKind.SETTING_CHANGED]
    assert texts == ['referee.condition = "dim"']


def test_a_full_disk_is_reported_at_once_and_recording_resumes_when_there_is_room(trainer, out):
    trainer.play([0])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    size = (out / "bag" / "bag_0.mcap").stat().st_size
    trainer.recorder_ports.log = lambda *_: None  # pytest's own files are over the limit too
    resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, limits[1]))
    try:
        trainer.run(0.5)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    health = trainer.recorder_ports.health
    assert health.level is Level.ERROR
    assert str(out) in health.message
    trainer.play([1, 2, 3, 4], seconds=1.0)
    assert trainer.recorder_ports.health.level is Level.OK
    trainer.play([5])
    trainer.end()
    assert summary(out) == {"run": (1, "COMPLETE", 6)}
    with AnyReader([out / "bag"]) as reader:
        assert sum(c.topic == "/lapsim/task/result" for c, _, _ in reader.messages()) == 1


def test_without_a_folder_the_exercise_goes_on_and_its_result_is_rescued(description, tmp_path):
    (tmp_path / "file").write_text("")
    trainer = Trainer(description, tmp_path / "file" / "run")
    trainer.run(0.5)
    assert "Not a directory" in trainer.recorder_ports.health.message
    trainer.play(range(6))
    trainer.end()
    (rescued,) = (tmp_path / "data" / "lapsim_ros" / "rescued").iterdir()
    assert json.loads(rescued.read_bytes())["outcome"] == "COMPLETE"


def test_a_report_that_fails_harms_nothing(trainer, out, monkeypatch, caplog):
    monkeypatch.setattr(report, "write_report", lambda folder: 1 / 0)
    trainer.play(range(6))
    trainer.end()
    assert "no report" in caplog.text
    assert_whole(out)


def test_a_clock_that_jumps_back_leaves_the_bag_in_order_and_at_its_pace(out):
    recording = Recording(out, lambda attempt: None)
    for time in (100.0, 101.0, 50.0, 51.0, 50.99):
        recording.add(message(topics.CLUTCH, Bool(True), time))
    recording.close("")
    bag = Bag(out / "bag")
    assert [(item.time - bag.start_ns) / 1e9 for item in bag.messages()] == [0, 1, 1, 2, 2]


def test_metrics_that_come_after_their_result_are_saved_with_it(out):
    trial, totals = Trial(attempt=1, task="wire"), Totals(active_seconds=2.0)
    early = TaskMetrics(attempt=1, last_step=5, title="Wire", counted="bends")
    last = replace(early, last_step=9, metrics=(Metric("touches", 3.0),))
    recording = Recording(out, lambda _: None)
    for topic, told in (
        (topics.TASK_STATUS, TaskStatus(stamp=0, trial=trial, phase=Phase.RUNNING, totals=totals)),
        (topics.TASK_METRICS, early),
        (
            topics.TASK_RESULT,
            TaskResult(stamp=0, trial=trial, outcome=Outcome.COMPLETE, totals=totals, last_step=9),
        ),
        (topics.TASK_METRICS, last),
    ):
        recording.add(message(topic, told), told)
    recording.close("")
    assert [(m["name"], m["value"]) for m in result_in(out)["metrics"]] == [("touches", 3)]


def test_settings_that_come_after_the_result_are_saved_with_it(out):
    trial, totals = Trial(attempt=1, task="reach"), Totals(active_seconds=0.3)
    recording = Recording(out, lambda _: None)
    for topic, told in (
        (topics.TASK_STATUS, TaskStatus(stamp=0, trial=trial, phase=Phase.RUNNING, totals=totals)),
        (
            topics.TASK_RESULT,
            TaskResult(stamp=0, trial=trial, outcome=Outcome.COMPLETE, totals=totals),
        ),
        (topics.SETTINGS, NodeSettings(stamp=0, node="policy", values="{}", versions="{}")),
    ):
        recording.add(message(topic, told), told)
    recording.close("")
    assert result_in(out)["simulated_operator"]
