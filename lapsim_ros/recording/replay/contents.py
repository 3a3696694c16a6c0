"""What a bag offers for replay: the stages that it holds, its camera and its settings."""

from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.ledger import json_object

IMAGE_TYPE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE_TYPE = "sensor_msgs/msg/CompressedImage"

# For each choice of source, those that will do, best first.
_SUBSTITUTES = {
    "auto": ("scene", "commands", "hands", "camera"),
    "compute": ("commands", "hands", "camera"),
    "hands": ("hands", "camera"),
}
_NEEDS = {
    "scene": topics.SCENE.name,
    "commands": "left/command or right/command",
    "hands": topics.HANDS.name,
    "camera": "a camera's image topic",
}
_NOT_A_CAMERA = ("depth", topics.ENDOSCOPE_IMAGE.name)


def choose_source(bag: Bag, asked: str, image_topic: str = "", *, compute: bool = False) -> str:
    """Return the stage to play from, or raise `LapsimError` with a list of what the bag has.

    With `compute`, the choice `auto` does not settle for showing the recorded scene.
    """
    held = {
        "scene": bag.has(topics.SCENE) and bag.has(topics.DESCRIPTION),
        "commands": bag.has(topics.SCENE) or any(map(bag.has, topics.COMMAND.values())),
        "hands": bag.has(topics.HANDS),
        "camera": bool(_cameras(bag) or image_topic),
    }
    wanted = _SUBSTITUTES.get("compute" if compute and asked == "auto" else asked, (asked,))
    for source in wanted:
        if held[source]:
            return source
    both = asked == "scene" and bag.has(topics.SCENE)
    raise bag.lacks(
        topics.DESCRIPTION.name if both else " or ".join(map(_NEEDS.__getitem__, wanted))
    )


def camera_topic(bag: Bag, asked: str = "") -> str:
    """Return the full name of the camera's topic; raise `LapsimError` if it is in doubt."""
    if asked:
        name, pictures = "/" + asked.lstrip("/"), _pictures(bag)
        if not pictures:
            raise bag.lacks(name)
        if name not in pictures:
            raise LapsimError(f"{bag.path} has no pictures on {name}; {suggest(name, pictures)}")
        return name
    if own := own_camera_topic(bag):
        return own
    # A driver offers the same pictures raw and compressed.
    cameras = _cameras(bag)
    cameras = [
        name for name in cameras if name.removesuffix("/compressed") not in set(cameras) - {name}
    ]
    if len(cameras) > 1:
        raise LapsimError(
            f"{bag.path} has several cameras ({', '.join(cameras)}); choose one with --image-topic"
        )
    if not cameras:
        raise bag.lacks(_NEEDS["camera"])
    return cameras[0]


def own_camera_topic(bag: Bag) -> str:
    """Return the full name of the trainer's own camera topic, if the bag has pictures on it."""
    own = bag.name(topics.CAMERA_IMAGE)
    held = (name for name in (own, f"{own}/compressed") if name in _pictures(bag))
    return max(held, key=bag.counts.__getitem__, default="")


def has_calibration(bag: Bag) -> bool:
    """Tell whether the bag can stand in for the calibration node."""
    return bag.has(topics.CALIBRATION) and bag.has(topics.CALIBRATION_STATUS)


def recorded_settings(bag: Bag) -> dict[str, dict[str, Any]]:
    """Return each node's parameters as they were when the recording began."""
    settings: dict[str, dict[str, Any]] = {}
    for _, _, announced in bag.signals(topics.SETTINGS):
        settings.setdefault(announced.node, json_object(announced.values))
    # Another recorder may have left `settings` out; the other topics still tell the main choices.
    if "simulator" not in settings and (description := bag.first(topics.DESCRIPTION)):
        settings["simulator"] = {"grasp": description.grasp}
        if model := bag.first(topics.SCENE_MODEL):
            settings["simulator"] |= {"level": model.level, "seed": model.seed}
    if status := bag.first(topics.TASK_STATUS):
        # `task/next_participant` changes the labels without changing a parameter.
        labels = {"participant": status.trial.participant, "condition": status.trial.condition}
        settings["referee"] = settings.get("referee", {"task": status.trial.task}) | labels
    if "command_mapper" not in settings and (record := bag.first(topics.CALIBRATION)):
        settings["command_mapper"] = {"profile": record.profile}
    return settings


def _pictures(bag: Bag) -> list[str]:
    kinds = (IMAGE_TYPE, COMPRESSED_IMAGE_TYPE)
    return [name for name, n in bag.counts.items() if n and bag.channels[name].type in kinds]


def _cameras(bag: Bag) -> list[str]:
    return [name for name in _pictures(bag) if not any(w in name.lower() for w in _NOT_A_CAMERA)]
