import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from lapsim_ros.core import topics
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import SPLIT_SECONDS, BagWriter, is_being_written, write_bag
from support.runs import EPOCH_NS, demo_run, message

QOS_KEYS = {
    "history",
    "depth",
    "reliability",
    "durability",
    "deadline",
    "lifespan",
    "liveliness",
    "liveliness_lease_duration",
    "avoid_ros_namespace_conventions",
}


def clicks(*times):
    return [message(topics.CLUTCH, Bool(True), time) for time in times]


def times_by_rosbags(folder):
    with AnyReader([folder]) as reader:
        return [(time - EPOCH_NS) / 1e9 for _, time, _ in reader.messages()]


def test_rosbags_decodes_a_run_from_the_definitions_in_it(tmp_path_factory):
    folder = demo_run(tmp_path_factory) / "bag"
    with AnyReader([folder]) as reader:
        last = {connection.topic: (data, connection) for connection, _, data in reader.messages()}
        decoded = {name: reader.deserialize(data, c.msgtype) for name, (data, c) in last.items()}
        assert {c.topic: c.msgcount for c in reader.connections} == Bag(folder).counts
    assert decoded["/lapsim/task/result"].totals.objects_completed == 1
    assert decoded["/lapsim/scene"].header.frame_id == "lapsim/trainer"


def test_mcap_reads_a_run_by_its_index_and_finds_what_rosbag2_looks_for(tmp_path_factory):
    folder = demo_run(tmp_path_factory) / "bag"
    with (folder / "bag_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        summary = reader.get_summary()
        scenes = list(reader.iter_messages(topics=["/lapsim/scene"]))
        records = list(reader.iter_metadata())
        assert reader.get_header().profile == "ros2"
    assert len(scenes) == Bag(folder).counts["/lapsim/scene"]
    assert {schema.encoding for schema in summary.schemas.values()} == {"ros2msg"}
    for channel in summary.channels.values():
        assert channel.message_encoding == "cdr"
        assert channel.metadata["topic_type_hash"].startswith("RIHS01_")
        assert yaml.safe_load(channel.metadata["offered_qos_profiles"])[0].keys() == QOS_KEYS
    assert {record.name for record in records} == {"rosbag2"}
    inner = yaml.safe_load(records[-1].metadata["serialized_metadata"])
    assert inner["message_count"] == summary.statistics.message_count


def test_metadata_has_every_key_that_jazzy_reads(tmp_path_factory):
    text = (demo_run(tmp_path_factory) / "bag" / "metadata.yaml").read_text()
    metadata = yaml.safe_load(text)["rosbag2_bagfile_information"]
    assert (metadata["version"], metadata["storage_identifier"]) == (9, "mcap")
    assert metadata.keys() >= {
        "compression_format",
        "compression_mode",
        "custom_data",
        "ros_distro",
    }
    assert metadata["relative_file_paths"] == [metadata["files"][0]["path"]] == ["bag_0.mcap"]
    assert metadata["files"][0].keys() == {"path", "starting_time", "duration", "message_count"}
    assert metadata["starting_time"]["nanoseconds_since_epoch"] > 0
    listed = {t["topic_metadata"]["name"]: t for t in metadata["topics_with_message_count"]}
    assert sum(topic["message_count"] for topic in listed.values()) == metadata["message_count"]
    offer = listed["/lapsim/description"]["topic_metadata"]["offered_qos_profiles"][0]
    assert (offer["reliability"], offer["durability"]) == ("reliable", "transient_local")


def test_a_run_takes_under_ten_megabytes_a_minute(tmp_path_factory):
    folder = demo_run(tmp_path_factory) / "bag"
    assert (folder / "bag_0.mcap").stat().st_size / Bag(folder).duration * 60 < 10e6


def test_a_long_bag_is_split_and_reads_as_one(tmp_path):
    times = [0.6 * SPLIT_SECONDS * index for index in range(24)]
    write_bag(tmp_path / "bag", clicks(*times))
    assert len(list((tmp_path / "bag").glob("*.mcap"))) == 12
    assert times_by_rosbags(tmp_path / "bag") == times
    assert list(Bag(tmp_path / "bag").messages()) == clicks(*times)


def test_a_second_writer_mends_what_the_first_left_and_keeps_its_bytes(tmp_path):
    folder = tmp_path / "bag"
    first = BagWriter(folder)
    for click in clicks(1, 2):
        first.write(click)
    first.flush()
    first.write(*clicks(3))
    assert is_being_written(folder)
    with pytest.raises(BlockingIOError):
        BagWriter(folder)
    first.abandon()
    torn = (folder / "bag_0.mcap").read_bytes()
    assert not is_being_written(folder)
    write_bag(folder, clicks(4))
    assert times_by_rosbags(folder) == [1, 2, 4]
    assert (folder / "bag_0.mcap.torn").read_bytes() == torn
