"""Pages that steer, watch, fall silent and come back."""

import json
import math
import struct
import time

import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.core import topics
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.core.types.task import Phase, TaskStatus, Totals, Trial
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.recording.run_folder import attempt_folders, open_run
from lapsim_ros.ui.web import steering
from support.hands import frame
from support.runs import digests
from support.web import Lab

JPEG = b"\xff\xd8 the rest is the tracker's to read"


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path / "runs") as lab:
        yield lab


@pytest.fixture
def page(lab):
    page = lab.open_page()
    page.start()
    lab.until(lambda: lab.phase is Phase.READY and page.view["role"] == "STEERS")
    return page


def roll(lab):
    return lab[topics.SCENE].left.setpoint.roll


def test_nothing_is_recorded_until_a_page_starts_however_long_that_takes(lab, tmp_path):
    lab.scheduler.run(35)
    assert (lab.phase, attempt_folders(tmp_path / "runs")) == (None, [])
    page = lab.open_page()
    assert page.view["notices"] == []
    page.start("wire", name="  Ada \t Lovelace\x00 ")
    lab.until(lambda: lab.phase is Phase.READY)
    lab.run(1)
    lab.close()
    with open_run(tmp_path / "runs") as run:
        trial = run.saved.result.trial
        assert (trial.attempt, trial.task, trial.participant) == (1, "wire", "Ada Lovelace")
        assert run.saved.settings["simulator"]["level"] == "practice"
        assert (run.saved.settings["referee"]["input"], run.saved.setting_changes) == (
            "keyboard",
            (),
        )
        assert run.bag.duration < 3
        assert run.bag.first(topics.SCENE_MODEL).exercise == "wire"
    assert main(["replay", str(tmp_path / "runs"), "--fast", "--without=recorder"]) == 0


def test_a_start_waits_for_a_referee_that_is_still_starting(tmp_path):
    with Lab(tmp_path / "runs", late=["referee"]) as lab:
        page = lab.open_page()
        page.start("beans")
        lab.run(0.5)
        assert (page.view["message"]["title"], page.view["notices"]) == ("Starting", [])
        lab.scheduler.add("referee", RefereeNode, lab.late["referee"])
        lab.until(lambda: page.view["title"] == "Beans, practice level, trial 1, Ada")


@pytest.mark.parametrize("loss", ["closed", "silent", "hidden"])
def test_a_page_that_is_gone_holds_the_tools_and_pauses_until_it_is_back(lab, page, loss):
    page.keys = ["x"]
    lab.until(lambda: roll(lab) > 0.1)
    if loss == "closed":
        page.socket.close()
    elif loss == "hidden":
        page.shows = ""
        page.keep_up()
    page.silent = True
    lab.run(0.5)
    held_at = roll(lab)
    lab.run(0.8)
    assert (lab.phase, roll(lab)) == (Phase.PAUSED, held_at)

    again = lab.open_page()
    lab.until(lambda: again.view["role"] == "STEERS" and again.view["paused"])
    again.send("act", action="PAUSE")
    lab.until(lambda: lab.phase is Phase.READY)
    assert (lab[topics.TASK_STATUS].trial.attempt, roll(lab)) == (1, pytest.approx(held_at))


def test_keys_that_a_stalled_link_delivers_late_move_nothing(lab, page):
    page.send("input", sent=time.monotonic() - 30, keys=["x"], shows="exercise")
    lab.run(0.3)
    assert roll(lab) == 0


def test_a_second_page_watches_and_can_take_over_only_between_play(lab, page):
    other = lab.open_page("second")
    other.keys = ["x"]
    for request in ({"kind": "steer"}, {"kind": "act", "action": "STOP"}):
        other.send(**request)
    other.start("beans")
    lab.until(lambda: other.pictures)
    lab.run(0.3)
    assert (other.view["role"], other.view["may_steer"]) == ("WATCHES", False)
    assert (lab.phase, lab[topics.TASK_STATUS].trial.task, roll(lab)) == (Phase.READY, "targets", 0)

    page.send("act", action="PAUSE")
    lab.until(lambda: other.view["may_steer"])
    other.start("beans", name="Bo")
    lab.until(lambda: other.view["title"] == "Beans, practice level, trial 1, Bo" and roll(lab))
    assert page.view["role"] == "WATCHES"


def test_a_restarted_node_pauses_even_if_the_page_is_back_first(tmp_path):
    with Lab(tmp_path / "runs", late=["referee"]) as lab:
        page, pauses = lab.open_page(), []
        page.send("steer")
        lab.until(lambda: page.view["role"] == "STEERS")
        lab.probe.serve(topics.PAUSE, lambda: pauses.append(1) or Reply(True))
        running = TaskStatus(
            stamp=1.0, trial=Trial(attempt=3, task="wire"), phase=Phase.RUNNING, totals=Totals()
        )
        lab.probe.publisher(topics.TASK_STATUS).publish(running)
        lab.run(0.3)
        assert pauses == [1]


def test_a_duplicated_tab_only_watches(lab, page):
    copy = lab.open_page()
    lab.run(1.5)
    assert (page.view["role"], copy.view["role"], lab.phase) == ("STEERS", "WATCHES", Phase.READY)


def test_an_abandoned_attempt_is_saved_in_the_end(lab, page, monkeypatch):
    monkeypatch.setattr(steering, "_ABANDONED_AFTER", 3.0)
    page.socket.close()
    lab.until(lambda: lab.phase is Phase.PAUSED)
    lab.until(lambda: lab.phase is Phase.FINISHED)


def test_a_newcomer_who_starts_twice_keeps_their_name_and_is_not_in_the_last_result(
    lab, page, tmp_path
):
    page.start(name="P07")
    page.start(name="P07")
    lab.until(lambda: lab[topics.TASK_STATUS].trial.attempt > 1 and lab.phase is Phase.READY)
    lab.run(0.5)
    lab.close()
    first, *_, last = ((f / "result.json").read_text() for f in attempt_folders(tmp_path / "runs"))
    assert ("P07" in first, "Ada" in last, json.loads(last)["participant"]) == (False, False, "P07")


def test_a_request_with_another_ones_fields_is_read_as_its_own_kind(lab, page):
    page.send("replay", run="gone", exercise="targets")
    assert lab.until(lambda: page.view["playback_failed"])


def test_any_page_stops_the_servos_and_is_not_told_to_enable_them(lab, page):
    other = lab.open_page("second")
    lab.probe.publisher(topics.SERVO_STATE).publish(ServoState(stamp=1, state=BridgeState.DISABLED))
    lab.until(lambda: "Ask someone at the rig" in page.view["prompt"])
    assert not [action for action in page.view["shortcuts"].values() if "SERVOS" in action]
    assert lab[topics.ESTOP] is None
    other.send("act", action="EMERGENCY_STOP")
    assert lab.until(lambda: lab[topics.ESTOP]).data


def test_a_slow_link_is_sent_the_newest_picture_and_no_backlog(lab, page):
    page.keys, page.acknowledges = ["x"], False
    before = page.updates
    lab.run(1.0)
    assert page.updates - before <= 3
    page.keys, stalled_at = [], page.updates
    lab.run(0.5)
    for _ in range(stalled_at - before):
        page.send("received")
    page.acknowledges = True
    lab.until(lambda: page.updates > stalled_at)
    lab.run(0.5)
    assert page.updates == stalled_at + 1


def test_only_the_steering_pages_fresh_frames_reach_the_tracker(lab, page):
    def film(name, age):
        with lab.client.socket(f"/camera?page={name}") as camera:
            camera.send(struct.pack("<dd", 5.0, age) + JPEG)
            camera.recv(60)

    film("second", 0.01)
    film("first", 2.0)
    film("first", 0.01)
    assert lab.node.frames == [(JPEG, pytest.approx(lab.probe.now() - 0.01, abs=1e-6))]


def test_the_input_can_change_between_attempts_and_the_other_stands_by(lab, page):
    page.start(steering="hands")
    lab.until(lambda: page.view["calibration"])
    assert (lab.phase, page.view["input"]) == (Phase.SETUP, "hands")
    lab.probe.publisher(topics.HANDS).publish(frame(lab.probe.now()))
    lab.run(0.1)
    assert (lab[topics.SCENE].left.command.source, lab[topics.SCENE].left.ignored) == ("hands", "")
    assert not lab[topics.SCENE].left.command.valid
    page.start(steering="keyboard")
    lab.until(lambda: lab.phase is Phase.READY)
    page.send("act", action="PAUSE")
    lab.until(lambda: page.view["paused"])
    assert (page.view["calibration"], page.view["message"]["title"]) == (None, "Paused")
    assert not page.view["shows_hands"]


def test_a_demonstration_leaves_the_attempt_and_the_tools_alone(lab, page, tmp_path):
    tools = lab[topics.SCENE].left.setpoint
    page.shows = "playback"
    page.send("demonstrate", exercise="targets", level="practice")
    lab.until(lambda: page.view["playback"] and page.view["count"]["value"] == "1 / 8")
    assert page.view["badges"][0]["text"] == "Simulated operator"
    assert (lab.phase, lab[topics.SCENE].left.setpoint) == (Phase.PAUSED, tools)
    page.send("close_playback")
    lab.until(lambda: page.view["count"]["value"] == "0 / 8" and page.view["paused"])
    assert len(attempt_folders(tmp_path / "runs")) == 1


def test_a_saved_attempt_is_replayed_with_seeking_and_a_damaged_one_says_so(
    lab, page, tmp_path, caplog
):
    page.keys = ["x"]
    lab.run(1.5)
    page.send("act", action="STOP")
    key = lab.until(lambda: page.view["result"])["key"]

    def reported():
        saved = json.loads(lab.client.get(f"/attempt?key={key}").body)
        return saved and saved["has_report"] and saved

    run = lab.until(reported)["id"]
    report = lab.client.get(f"/report?run={run}")
    assert "sandbox" in report.getheader("Content-Security-Policy")
    before, page.shows = digests(tmp_path / "runs"), "playback"
    page.send("replay", run=run)
    page.send("act", action="PLAY")
    page.send("seek", share=math.pi)
    lab.until(lambda: page.view["playback"] == "replay")
    page.send("seek", share=1)
    lab.until(lambda: page.view["result"] and page.view["replay"]["paused"])
    page.send("seek", share=0)
    lab.until(lambda: page.view["result"] is None and page.view["replay"]["position"] == 0)
    assert digests(tmp_path / "runs") == before

    for file in (tmp_path / "runs" / "bag").iterdir():
        file.write_text("damaged")
    page.send("replay", run=run)
    lab.until(lambda: page.view["playback_failed"])
    assert "is not an MCAP file" in caplog.text
