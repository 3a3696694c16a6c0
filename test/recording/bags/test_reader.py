import dataclasses
import shutil
import sqlite3

import pytest
import yaml
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.message_types import typestore
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import BagWriter, write_bag
from support.runs import digests, message

LEFT = topics.COMMAND["left"]


def commands(*stamps, namespace="lapsim"):
    return [message(LEFT, ToolCommand.hold(stamp=stamp), stamp, namespace) for stamp in stamps]


def stamps_in(path, namespace=""):
    bag = Bag(path, namespace)
    stamps = [command.stamp for _, _, command in bag.signals(LEFT)]
    assert sum(bag.counts.values()) >= len(stamps)
    bag.close()
    return stamps


def write_as_others_do(folder, messages, storage, compression=None):
    writer = Writer(folder, version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        channel = messages[0].channel
        connection = writer.add_connection(channel.topic, channel.type, typestore=typestore())
        for item in messages:
            writer.write(connection, item.time, item.data)


@pytest.mark.parametrize("name", ["mcap_v4", "mcap_v8", "sqlite_v4", "sqlite_v7"])
def test_bags_from_rosbag2_give_their_true_counts(shared_data, name):
    folder = shared_data / "bags" / name
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    listed = metadata["topics_with_message_count"]
    counts = {topic["topic_metadata"]["name"]: topic["message_count"] for topic in listed}
    bag = Bag(folder)
    assert bag.counts == counts
    assert len(list(bag.messages())) == metadata["message_count"] > 0
    with pytest.raises(LapsimError) as refusal:
        bag.require(topics.HANDS)
    assert all(f"{topic} ({count})" in str(refusal.value) for topic, count in counts.items())


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        (StoragePlugin.MCAP, None),
        (StoragePlugin.MCAP, CompressionMode.FILE),
        (StoragePlugin.MCAP, CompressionMode.STORAGE),
        (StoragePlugin.SQLITE3, None),
        (StoragePlugin.SQLITE3, CompressionMode.FILE),
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE),
    ],
)
def test_any_storage_is_read_as_a_folder_or_a_file(tmp_path, storage, compression):
    written = tmp_path / "written"
    write_as_others_do(written, commands(1, 2, 3, namespace="lab/two"), storage, compression)
    folder = written.rename(tmp_path / "essai n°2 100% #1?")
    before = digests(folder)
    (file,) = (path for path in folder.iterdir() if path.name != "metadata.yaml")
    assert stamps_in(folder) == stamps_in(file) == [1, 2, 3]
    assert digests(folder) == before


def test_split_sqlite_files_are_read_in_order(tmp_path):
    for index in range(11):
        write_as_others_do(tmp_path / f"b_{index}", commands(index + 1), StoragePlugin.SQLITE3)
        shutil.move(tmp_path / f"b_{index}" / f"b_{index}.db3", tmp_path)
    assert stamps_in(tmp_path) == list(range(1, 12))


def test_a_killed_sqlite_recorders_journal_counts_and_is_left_alone(tmp_path):
    write_as_others_do(tmp_path / "live", commands(1), StoragePlugin.SQLITE3)
    (late,) = commands(2)
    database = sqlite3.connect(tmp_path / "live" / "live.db3", isolation_level=None)
    database.execute("PRAGMA journal_mode=WAL")
    database.execute("INSERT INTO messages VALUES (2, 1, ?, ?)", (late.time, late.data))
    killed = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    database.close()
    before = digests(killed)
    assert stamps_in(killed) == [1, 2]
    assert digests(killed) == before


@pytest.mark.parametrize(
    "options",
    [
        {"use_chunking": False},
        {"use_statistics": False, "repeat_channels": False, "repeat_schemas": False},
        {"compression": CompressionType.LZ4, "chunk_size": 200},
    ],
)
def test_mcap_of_any_layout_is_read_in_order_of_arrival(tmp_path, options):
    messages = commands(2, 1, 5, 3, 4, 7, 6)
    writer = McapWriter(str(tmp_path / "one.mcap"), **options)
    writer.start("ros2")
    channel = messages[0].channel
    schema = writer.register_schema(channel.type, "ros2msg", channel.definition)
    key = writer.register_channel(channel.topic, "cdr", schema)
    for item in messages:
        writer.add_message(key, item.time, item.data, item.sent)
    writer.finish()
    assert stamps_in(tmp_path / "one.mcap") == [1, 2, 3, 4, 5, 6, 7]
    assert len(list(Bag(tmp_path).messages(start=messages[4].time))) == 4


@pytest.fixture
def flushed(tmp_path):
    """A file of five chunks, and its size after each."""
    writer, path, sizes = BagWriter(tmp_path / "bag"), tmp_path / "bag" / "bag_0.mcap", []
    for item in commands(1, 2, 3, 4, 5):
        writer.write(item)
        writer.flush()
        sizes.append(path.stat().st_size)
    writer.close()
    return path, sizes


def test_a_file_cut_at_any_byte_gives_all_that_was_flushed(flushed):
    path, sizes = flushed
    whole = path.read_bytes()
    for length in range(0, len(whole) - 20, 37):
        path.write_bytes(whole[:length] + bytes(16 * (length in sizes)))
        stamps = stamps_in(path)
        assert stamps == [1, 2, 3, 4, 5][: len(stamps)]
        assert len(stamps) >= sum(size <= length for size in sizes)
        assert not Bag(path).complete


def test_a_damaged_chunk_costs_only_its_own_messages(flushed):
    path, sizes = flushed
    data = bytearray(path.read_bytes())
    data[sizes[1] + 70] ^= 0xFF
    path.write_bytes(data)
    bag = Bag(path)
    assert [command.stamp for _, _, command in bag.signals(LEFT)] == [1, 2, 4, 5]
    assert not bag.complete


def test_a_damaged_index_costs_no_message(flushed):
    path, sizes = flushed
    whole = path.read_bytes()
    for place in range(sizes[-1], len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        assert stamps_in(path) == [1, 2, 3, 4, 5]


def test_of_two_trainers_one_must_be_chosen(tmp_path):
    write_bag(tmp_path / "bag", [*commands(1, namespace="a"), *commands(2, namespace="")])
    with pytest.raises(LapsimError, match=r"several trainers \(/, /a\)"):
        Bag(tmp_path / "bag")
    assert stamps_in(tmp_path / "bag", "/a") == [1]
    assert stamps_in(tmp_path / "bag", "/") == [2]
    with pytest.raises(LapsimError, match="no trainer b"):
        Bag(tmp_path / "bag", "b")


def test_another_version_of_a_message_is_refused(tmp_path):
    (item,) = commands(1)
    other = dataclasses.replace(item.channel, type_hash="RIHS01_" + "0" * 64)
    write_bag(tmp_path / "bag", [item._replace(channel=other)])
    with pytest.raises(LapsimError, match="another version of lapsim_ros/msg/ToolCommand"):
        stamps_in(tmp_path / "bag")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.mcap", "not an MCAP file"),
        ("a.db3", "cannot be read as a bag"),
        ("a.db3.zstd", "cannot read the bag"),
        ("a.txt", "is not a bag"),
    ],
)
def test_a_file_that_is_no_bag_gets_one_line(tmp_path, name, cause):
    (tmp_path / name).write_text("These are my notes on the experiment. " * 10)
    with pytest.raises(LapsimError, match=cause):
        Bag(tmp_path / name)


def test_a_missing_or_empty_folder_gets_one_line(tmp_path):
    with pytest.raises(LapsimError, match="does not exist"):
        Bag(tmp_path / "absent")
    with pytest.raises(LapsimError, match=r"holds no \.mcap"):
        Bag(tmp_path)
