"""What a page and the server say to each other. `static/types.js` has the page's side."""

import dataclasses
import json
import math
import struct
from enum import Enum
from typing import Any

import numpy as np

from lapsim_ros.control.rules import HOME_RADIUS
from lapsim_ros.core.types.calibration import HandCalibration
from lapsim_ros.core.types.hands import LANDMARK_COUNT, Hand, Hands
from lapsim_ros.ui.bindings import Action
from lapsim_ros.vision.features import palm_center

LONGEST_REQUEST = 2048  # characters
LARGEST_FRAME = 512 * 1024  # bytes; a noisy 640 x 480 JPEG takes a tenth of that

# A page may stop the servos, and nothing else about them.
_ACTIONS = (
    *(Action.PAUSE, Action.RETRY, Action.STOP, Action.RECALIBRATE, Action.SPEED),
    *(Action.PLAY, Action.BACK, Action.FORWARD, Action.RESTART),
    *(Action.FASTER, Action.SLOWER, Action.LOOP, Action.EMERGENCY_STOP),
)
_FIELDS: dict[str, dict[str, type]] = {
    "received": {},
    "input": {"sent": float, "keys": list, "shows": str},
    "act": {"action": str},
    "seek": {"share": float},
    "start": {"name": str, "exercise": str, "level": str, "input": str},
    "steer": {},
    "demonstrate": {"exercise": str, "level": str},
    "replay": {"run": str},
    "close_playback": {},
}
_FRAME_HEAD = struct.Struct("<dd")  # seconds: when it was sent by the page's clock, and its age
_LENGTH = struct.Struct("<I")
_JPEG_START = b"\xff\xd8"
_DECIMALS = 4


def read_request(message: str | bytes) -> dict[str, Any]:
    """Return a page's request with every field checked, or raise `ValueError`."""
    request = json.loads(message, parse_int=float) if isinstance(message, str) else None
    kind = request.get("type") if isinstance(request, dict) else None
    if not (request and isinstance(kind, str) and kind in _FIELDS):
        raise ValueError("unknown message")
    for name, wanted in _FIELDS[kind].items():
        value = request.get(name)
        if not isinstance(value, wanted) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(f"{kind} needs {name}")
    if kind == "input" and not all(isinstance(key, str) for key in request["keys"]):
        raise ValueError("keys go by name")
    if kind == "act":
        if Action.__members__.get(request["action"]) not in _ACTIONS:
            raise ValueError("a page may not do that")
        request["action"] = Action[request["action"]]
    return {name: request[name] for name in ("type", *_FIELDS[kind])}


def read_frame(message: str | bytes) -> tuple[float, float, bytes]:
    """Return when a camera frame was sent, its age then, and its JPEG; or raise `ValueError`."""
    if isinstance(message, str) or not message.startswith(_JPEG_START, _FRAME_HEAD.size):
        raise ValueError("a frame must be a JPEG")
    sent, age = _FRAME_HEAD.unpack_from(message)
    if not math.isfinite(sent + age):
        raise ValueError("a frame needs its times")
    return sent, max(age, 0.0), message[_FRAME_HEAD.size :]


def write_update(changes: dict[str, Any], jpeg: bytes) -> bytes:
    """Return the length of some JSON, that JSON, and the endoscope's picture if it is new."""
    text = json.dumps(_plain(changes), separators=(",", ":")).encode()
    return b"".join((_LENGTH.pack(len(text)), text, jpeg))


def _mirrored(hand: Hand) -> dict[str, Any]:
    points = np.nan_to_num(np.array(hand.landmarks)[:, :2] * (-1, 1) + (1, 0), posinf=0, neginf=0)
    landmarks, palm = points.round(_DECIMALS), palm_center(points).round(_DECIMALS)
    return {"landmarks": landmarks.tolist(), "palm": palm.tolist()}


def _plain(value: Any) -> Any:
    """Turn the view model into what JSON holds. Hands are given as in a mirror, from 0 to 1."""
    match value:
        case Hands():
            whole = (hand for hand in value.hands if len(hand.landmarks) == LANDMARK_COUNT)
            seen = {hand.side: _mirrored(hand) for hand in whole}
            return {"aspect": value.image_width / max(value.image_height, 1), "seen": seen}
        case HandCalibration():
            value = {"x": value.center_x, "y": value.center_y, "radius": HOME_RADIUS}
        case tuple() if hasattr(value, "_asdict"):
            value = value._asdict()
        case _ if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    match value:
        case float():
            return round(value, _DECIMALS) if math.isfinite(value) else 0.0
        case dict():
            return {name: _plain(item) for name, item in value.items()}
        case tuple() | list():
            return [_plain(item) for item in value]
        case Enum():
            return value.name
    return value
