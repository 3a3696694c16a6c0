from dataclasses import replace

import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import place_of_scene
from lapsim_ros.core.conversions.message_types import typestore
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import RigMeasurement
from lapsim_ros.core.types.scene import Plant, Scene
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import write_bag
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.replay_plan import plan_replay
from lapsim_ros.sim import jaw_relief
from support.runs import copy_of_bag, digests, on, replay, result_in

ONLY_THE_VERDICT = ("--fast", "--without", "recorder")
OWN_TO_A_REPLAY = ("started_at", "replayed", "settings")


def figures(folder, *but):
    return {k: v for k, v in result_in(folder).items() if k not in (*OWN_TO_A_REPLAY, *but)}


def step_of(run, kind):
    return next(event["step"] for event in result_in(run)["events"] if event["kind"] == kind)


def test_commands_give_the_recorded_result_and_scenes_exactly(run, out, capsys):
    before = digests(run)
    assert replay(run, "--from", "commands", "--fast", "--out", out) == 0
    assert "MATCHES the recorded result exactly" in capsys.readouterr().out
    assert figures(out) == figures(run)
    assert result_in(out)["replayed"]
    assert result_in(out)["paused_seconds"] > 0
    old, new = ([m.data for _, m in Bag(f / "bag").serialized(topics.SCENE)] for f in (run, out))
    assert new == old
    assert (out / "report.html").exists()
    assert digests(run) == before


def test_the_scenes_are_computed_and_not_copied(run, tmp_path, capsys):
    bag, grasp = Bag(run / "bag"), step_of(run, EventKind.GRASP)

    def with_open_jaws(message):
        if not on(topics.SCENE)(message) or place_of_scene(message.data).step < grasp:
            return message
        scene = bag.codec.decode(Scene, message.data)
        tools = {
            side.value: replace(tool, command=replace(tool.command, jaw=1.0))
            for side, tool in zip(Side, (scene.left, scene.right), strict=True)
        }
        return message._replace(data=bag.codec.encode(replace(scene, **tools)))

    write_bag(tmp_path / "bag", map(with_open_jaws, bag.messages()))
    assert replay(tmp_path / "bag", *ONLY_THE_VERDICT) == 1
    said = capsys.readouterr().out
    assert "objects_completed was 1 and is 0" in said
    assert f"departs at step {grasp}" in said


def test_a_difference_in_the_last_digits_is_put_down_to_rounding(run, tmp_path, capsys):
    bag = Bag(run / "bag")

    def nudged(message):
        if not on(topics.SCENE)(message):
            return message
        scene = bag.codec.decode(Scene, message.data)
        command = scene.left.command
        command = replace(command, insertion=command.insertion * (1 - 1e-14))
        scene = replace(scene, left=replace(scene.left, command=command))
        return message._replace(data=bag.codec.encode(scene))

    write_bag(tmp_path / "bag", map(nudged, bag.messages()))
    assert replay(tmp_path / "bag", *ONLY_THE_VERDICT) == 1
    assert "agree to nine digits" in capsys.readouterr().out


def test_a_gap_in_the_bag_is_named_as_the_cause(run, tmp_path, capsys):
    lost = step_of(run, EventKind.GRASP) + 3

    def keep(message):
        return not on(topics.SCENE)(message) or place_of_scene(message.data).step != lost

    assert replay(copy_of_bag(run, tmp_path / "bag", keep), *ONLY_THE_VERDICT) == 1
    assert "Scenes are missing from the bag" in capsys.readouterr().out


def test_a_rig_is_scored_from_where_it_was_measured(run, tmp_path, capsys):
    plan = plan_replay({"run": str(run), "out": str(tmp_path), "without": "viewer"})
    plan.nodes["simulator"] = replace(plan.nodes["simulator"], rig_tools=("left",))
    description = plan.nodes["simulator"].box.describe("assisted")
    scheduler = in_process.start(plan)
    rig, poses = scheduler.ports("servo_bridge"), [description.neutral(Side.LEFT)]
    rig.subscribe(topics.SCENE, lambda scene: poses.append(scene.left.setpoint))
    measured = rig.publisher(topics.MEASURED[Side.LEFT])

    def measure():
        coarse = Joints(*(round(value, 4) for value in poses[-1]))
        measured.publish(RigMeasurement(stamp=rig.now(), valid=True, following=True, joints=coarse))

    rig.every(0.01, measure)
    events = []
    rig.subscribe(topics.TASK_EVENTS, events.append)
    scheduler.run(60, until=lambda: len(events) > 3)
    scheduler.shut_down()
    tool = Bag(tmp_path / "bag").last(topics.SCENE).left
    assert tool.plant is Plant.RIG
    assert tool.measured == tool.rig.joints != tool.setpoint
    assert result_in(tmp_path)["path_metres"]["left"] > 0

    assert replay(tmp_path, *ONLY_THE_VERDICT) == 0
    assert "MATCHES" in (said := capsys.readouterr().out)
    assert "differ" not in said


def test_another_recorders_split_compressed_sqlite_bag_in_another_namespace(run, tmp_path, out):
    messages = list(Bag(run / "bag").messages())
    half = len(messages) // 2
    (tmp_path / "theirs").mkdir()
    for name, part in (("b_0", messages[:half]), ("b_1", messages[half:])):
        writer = Writer(tmp_path / name, version=9, storage_plugin=StoragePlugin.SQLITE3)
        writer.set_compression(CompressionMode.FILE, CompressionFormat.ZSTD)
        with writer:
            connections = {
                topic: writer.add_connection(
                    topic.replace("/lapsim/", "/lab/two/"), kind, typestore=typestore()
                )
                for topic, kind in {(m.channel.topic, m.channel.type) for m in part}
            }
            for message in part:
                writer.write(connections[message.channel.topic], message.time, message.data)
        (tmp_path / name / f"{name}.db3.zstd").rename(tmp_path / "theirs" / f"{name}.db3.zstd")

    assert replay(tmp_path / "theirs", "--fast", "--out", out, "--participant", "P9") == 0
    assert figures(out, "participant") == figures(run, "participant")
    assert result_in(out)["participant"] == "P9"
    with AnyReader([out / "bag"]) as reader:
        (scenes,) = (c for c in reader.connections if c.topic == "/lab/two/scene")
        _, _, data = next(reader.messages([scenes]))
        assert reader.deserialize(data, scenes.msgtype).step == 1


def test_scenes_alone_are_scored_with_nothing_to_compare(run, tmp_path, capsys):
    bag = copy_of_bag(run, tmp_path / "bag", on(topics.SCENE, topics.DESCRIPTION))
    assert replay(bag, *ONLY_THE_VERDICT) == 0
    assert "1 done" in (said := capsys.readouterr().out)
    assert "no result to compare" in said


@pytest.mark.parametrize("name", ["mcap_v4", "mcap_v8", "sqlite_v4", "sqlite_v7"])
def test_a_bag_without_a_trainer_gets_a_list_of_what_it_has(shared_data, name, out, capsys):
    folder = shared_data / "bags" / name
    assert replay(folder, "--out", out) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert all(f"{topic} ({count})" in line for topic, count in Bag(folder).counts.items())
    assert not out.exists()


def test_a_run_whose_jaws_would_now_slip_keeps_its_result(run, capsys, monkeypatch):
    monkeypatch.setattr(jaw_relief, "_WEDGED", 0.3)  # as if this run's touches had been wedges
    assert replay(run, *ONLY_THE_VERDICT) == 0
    assert "MATCHES" in (said := capsys.readouterr().out)
    assert "a corrected rule would free or stop the jaws" in said
    assert "differ" not in said
