"""What a rosbag2 bag is made of, and its metadata as ROS 2 Jazzy writes it (version 9)."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lapsim_ros.core.conversions.message_types import definition, type_hash

METADATA_FILE = "metadata.yaml"
NANOSECONDS = 1_000_000_000
_METADATA_VERSION = 9
_FOR_EVER = {"sec": 9223372036, "nsec": 854775807}  # RMW_DURATION_INFINITE
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Qos(NamedTuple):
    """The part of a quality of service that decides who hears what."""

    reliable: bool = True
    transient_local: bool = False
    depth: int = 1


@dataclass(frozen=True, slots=True)
class Channel:
    """A topic as a bag describes it. `qos` is the publishers' offers, as rosbag2's YAML."""

    topic: str
    type: str
    type_hash: str = ""
    definition: bytes = b""
    qos: str = ""

    @classmethod
    def of(
        cls, topic: str, type_name: str, offers: Iterable[Qos], known_hash: str = ""
    ) -> "Channel":
        """Describe a topic by its full name, looking up its type's definition."""
        profiles = to_yaml([_profile(offer) for offer in offers])
        digest = known_hash or type_hash(type_name)
        return cls(topic, type_name, digest, definition(type_name).encode(), profiles)


class Message(NamedTuple):
    """One serialized message, with the times of its arrival and its sending in nanoseconds."""

    time: int
    channel: Channel
    data: bytes
    sent: int


@dataclass
class FileSummary:
    """What one storage file holds. Times are in nanoseconds; `complete` is false if it is torn."""

    path: Path
    channels: dict[str, Channel] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    start: int = 0
    end: int = 0
    complete: bool = True

    def count(self, topic: str, time: int) -> None:
        """Take one more message into account."""
        self.start = min(self.start, time) if self.counts else time
        self.end = max(self.end, time)
        self.counts[topic] += 1


def time_span(files: Sequence[FileSummary]) -> tuple[int, int]:
    """Return the times of the first and the last message, or zeros if there is none."""
    used = [file for file in files if file.counts.total()]
    return min((f.start for f in used), default=0), max((f.end for f in used), default=0)


def bag_information(files: Sequence[FileSummary]) -> dict[str, Any]:
    """Return the metadata of a bag of MCAP files."""
    counts: Counter[str] = sum((file.counts for file in files), Counter())
    channels = {name: channel for file in files for name, channel in file.channels.items()}
    return {
        "version": _METADATA_VERSION,
        "storage_identifier": "mcap",
        **_extent(files),
        "topics_with_message_count": [
            {"topic_metadata": _topic_metadata(channel), "message_count": counts[name]}
            for name, channel in sorted(channels.items())
        ],
        "compression_format": "",  # the chunks are compressed, which is MCAP's own affair
        "compression_mode": "",
        "relative_file_paths": [file.path.name for file in files],
        "files": [{"path": file.path.name, **_extent([file])} for file in files],
        "custom_data": {},
        "ros_distro": os.environ.get("ROS_DISTRO", "jazzy"),
    }


def to_yaml(document: object) -> str:
    """Return block-style YAML in the order given."""
    return str(yaml.dump(document, Dumper=_DUMPER, sort_keys=False))


def _extent(files: Sequence[FileSummary]) -> dict[str, Any]:
    start, end = time_span(files)
    return {
        "starting_time": {"nanoseconds_since_epoch": start},
        "duration": {"nanoseconds": end - start},
        "message_count": sum(file.counts.total() for file in files),
    }


def _topic_metadata(channel: Channel) -> dict[str, Any]:
    return {
        "name": channel.topic,
        "type": channel.type,
        "serialization_format": "cdr",
        "offered_qos_profiles": yaml.load(channel.qos, _LOADER) or [],
        "type_description_hash": channel.type_hash,
    }


def _profile(offer: Qos) -> dict[str, Any]:
    return {
        "history": "keep_last",
        "depth": offer.depth,
        "reliability": "reliable" if offer.reliable else "best_effort",
        "durability": "transient_local" if offer.transient_local else "volatile",
        "deadline": dict(_FOR_EVER),
        "lifespan": dict(_FOR_EVER),
        "liveliness": "automatic",
        "liveliness_lease_duration": dict(_FOR_EVER),
        "avoid_ros_namespace_conventions": False,
    }
