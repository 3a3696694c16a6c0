"""One bag over two launches, begun while a result showed, as `ros2 bag record` would leave it."""

import csv
import re
import shutil
from dataclasses import replace
from urllib.parse import unquote

import pytest

from lapsim_ros.api import LapsimError, load_run
from lapsim_ros.core import topics
from lapsim_ros.recording.bags.writer import write_bag
from lapsim_ros.recording.run_folder import attempt_folders
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from support.runs import EPOCH_NS, lapsim, message, replay, result_in
from support.scripted_world import LEFT, ScriptedWorld

TRIALS = [("P01", "2", "structured", "snap"), ("P02", "1", "structured", "snap")]
TRIALS += [("Q", "1", "beginner", "assisted")]


def launch(messages, then, **options):
    """Lift a ring in each attempt and stop it, then call the next of some services."""
    scripted = ScriptedWorld(options["grasp"])
    scripted.pick(LEFT, 3)
    options |= {"input": "external", "without": "viewer,crtk_bridge,recorder"}
    scheduler = Scheduler()
    ports = scheduler.ports("controller")
    if messages:
        scheduler.run((messages[-1].time - EPOCH_NS) / 1e9 - ports.now() + 1)
    scheduler.tap(lambda topic, signal: messages.append(message(topic, signal, ports.now())))
    in_process.start(make_plan("run", options), scheduler)
    commands = ports.publisher(topics.COMMAND[LEFT])
    for service in then:
        for scene in scripted.scenes[::2]:
            commands.publish(replace(scene.left.command, stamp=ports.now()))
            scheduler.run(1 / 30)
        for request in filter(None, (topics.STOP, service)):
            ports.call(request, lambda _: None)
            scheduler.run(0.7)
    scheduler.shut_down()


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    messages, then = [], (topics.RETRY, topics.NEXT_PARTICIPANT, topics.RETRY)
    launch(messages, then, task="structured", grasp="snap", participant="P01")
    launch(messages, [None], task="beginner", grasp="assisted", participant="Q")
    begin = next(m.time for m in messages if m.channel.topic.endswith("result")) + 10**8
    latched = ("description", "settings", "result")
    kept = (m for m in messages if m.time >= begin or m.channel.topic.endswith(latched))
    folder = tmp_path_factory.mktemp("theirs") / "session"
    write_bag(folder, (m._replace(time=max(m.time, begin)) for m in kept))
    return folder


@pytest.fixture
def bag(recorded, tmp_path):
    return shutil.copytree(recorded, tmp_path / "session")


@pytest.mark.parametrize("named", ["session", "session/session_0.mcap", "bag", "."])
def test_every_attempt_is_exported_with_its_own_settings(bag, named, tmp_path):
    if not named.startswith("session"):
        bag.rename(tmp_path / "bag")
    assert lapsim("export", tmp_path / named, "--out", tmp_path / "tables") == 0
    with (tmp_path / "tables" / "trials.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(r["participant"], r["trial"], r["task"], r["grasp"]) for r in rows] == TRIALS
    assert {row["missing_share"] for row in rows} == {"0"}
    assert len({row["started_at"] for row in rows}) == 3
    assert [load_run(row["run"]).description.grasp for row in rows] == [t[3] for t in TRIALS]


def test_the_study_page_links_to_a_report_of_each(bag, tmp_path):
    assert lapsim("report", bag, "--out", tmp_path) == 0
    links = re.findall(r'href="([^"]+report.html)"', (tmp_path / "study.html").read_text())
    pages = [(tmp_path / unquote(link)).read_text() for link in links]
    assert all(name in page for (name, *_), page in zip(TRIALS, pages, strict=True))
    assert lapsim("report", bag / "attempt-3") == 0


def test_an_attempt_that_is_not_there_or_cannot_be_replayed_alone_is_one_line(bag, capsys):
    with pytest.raises(LapsimError, match="choose from 1 to 3"):
        load_run(bag / "attempt-4")
    assert replay(bag / "attempt-2", "--fast") == 2
    assert "name the whole bag" in capsys.readouterr().err


def test_every_attempt_is_scored_again_exactly(bag, tmp_path, capsys):
    assert replay(bag, "--fast", "--out", tmp_path / "again") == 0
    assert re.findall(r"Attempt (.): The replay MATCHES", capsys.readouterr().out) == [*"123"]
    results = map(result_in, attempt_folders(tmp_path / "again"))
    found = [(r["participant"], str(r["trial"]), r["task"], r["counts"]["grasps"]) for r in results]
    assert found == [(*trial[:3], 1) for trial in TRIALS]


def test_every_attempt_is_played_with_other_settings(bag, tmp_path):
    assert replay(bag, "--fast", "--task", "beginner", "--out", tmp_path / "again") == 0
    results = map(result_in, attempt_folders(tmp_path / "again"))
    assert [result["counts"]["grasps"] for result in results] == [1, 1, 1]
