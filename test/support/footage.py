"""Footage with known motion: a real hand, cut out of one_hand.mp4 and moved over a still room.

The script has the segments of two_hands.mp4, so one tool scores both. To write every variation:

    python test/support/footage.py ../shared/data/hands/one_hand.mp4 FOLDER
"""

import functools
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lapsim_ros.core.types.standard import Image
from lapsim_ros.vision.capture import read_video

SOURCE_RATE = 30  # Hz
_FIRST, _LAST = 286, 481  # the source frames in use
_CROP = np.s_[110:720, 560:980]
_PALM = np.array([205.0, 235.0])  # px in the crop
_PALM_SIZE = 142.0  # px in the crop
_BELOW_WRIST = 370  # px in the crop

# Source frames between which a hand rests, to and fro.
_OPEN, _SPREAD, _PINCHED = (338, 349), (292, 303), (314, 328)


@dataclass(frozen=True)
class Variation:
    """How the footage differs from two_hands.mp4. Its room always stays still."""

    size: tuple[int, int] = (640, 480)  # px
    rate: int = 30  # Hz
    palm: float = 0.15  # image heights
    light: float = 1.0
    noise: float = 1.5  # grey levels RMS
    clutter: bool = False
    forearm: bool = True  # if not, the room shows below the wrist, as when the arm points ahead
    pinch_speed: float = 1.0
    other_pinch: bool = False  # calibrate with a wider spread, and pinch from another pose later


# Each changes several things at once, since a minute of footage takes a minute to track.
VARIATIONS = {
    "cluttered": Variation(clutter=True, other_pinch=True),
    "small": Variation(palm=0.10, rate=20, clutter=True, pinch_speed=0.25),
    "large": Variation(palm=0.20, size=(1280, 720), rate=15, light=1.4, other_pinch=True),
    "dim": Variation(light=0.45, noise=4.0, rate=15),
    "coarse": Variation(size=(320, 240), rate=60, pinch_speed=0.5),
    "wide": Variation(size=(960, 540), rate=24, palm=0.13, light=0.7, noise=3.0, clutter=True),
    "near": Variation(size=(800, 600), rate=25, palm=0.18, pinch_speed=0.7, other_pinch=True),
    "armless": Variation(clutter=True, forearm=False),
}


class Script:
    """For each instant, the source frame and the offset (right, down, log zoom) of both hands."""

    def __init__(self, variation):
        self.segments = []
        self._keys = [(0.0, _SPREAD[0] if variation.other_pinch else _OPEN[0], 0.0, 0.0, 0.0)]
        self._rest("calibrate", 3.2, _SPREAD if variation.other_pinch else _OPEN)
        self._play("calibrate", _PINCHED[0] if variation.other_pinch else _PINCHED[1])
        self._rest("calibrate", 1.8, _PINCHED)
        self._play("calibrate", _OPEN[0])
        self._rest("calibrate", 2.0, _OPEN)
        self._rest("still", 2.4, _OPEN)
        for _ in range(3):
            start = self.duration
            self._play("", _OPEN[0])
            self._play("", _PINCHED[1], variation.pinch_speed)
            self._rest("", 0.5, _PINCHED)
            self._play("", _PINCHED[1])
            self._play("", _OPEN[0], variation.pinch_speed)
            self._rest("", 0.5, _OPEN)
            self.segments.append(
                {"name": "pinch_in_place", "start_s": start, "end_s": self.duration}
            )
        step = 40 / 480  # image heights
        for axis, offset in (("x", (step, 0, 0)), ("y", (0, step, 0)), ("depth", (0, 0, -0.15))):
            self._go(f"move_{axis}", 0.8, _OPEN[0], offset)
            self._rest(f"rest_{axis}", 1.0, _OPEN)
            self._return()
        self._go("move_x_while_pinching", 0.8, 324, (step, 0, 0))
        self._rest("rest_x_pinched", 1.0, _PINCHED)
        self._return()
        self._play("other_fingers_in_place", _LAST)

    @property
    def duration(self):
        return self._keys[-1][0]

    def at(self, time):
        index = np.searchsorted([key[0] for key in self._keys], time, side="right")
        before, after = np.array(self._keys[index - 1]), np.array(self._keys[index])
        done = (time - before[0]) / (after[0] - before[0])
        eased = done * done * (3 - 2 * done)
        frame = before[1] + done * (after[1] - before[1])
        return frame, before[2:] + eased * (after[2:] - before[2:])

    def _go(self, name, seconds, frame, offset=None):
        start = self.duration
        self._keys.append((start + seconds, frame, *(offset or self._keys[-1][2:])))
        # The truth of two_hands.mp4 stamps a move one frame late; keep to that.
        late = name.startswith("move") / SOURCE_RATE
        self.segments.append({"name": name, "start_s": start + late, "end_s": self.duration + late})

    def _play(self, name, frame, speed=1.0):
        self._go(name, max(abs(frame - self._keys[-1][1]), 1) / SOURCE_RATE / speed, frame)

    def _rest(self, name, seconds, frames):
        start = self.duration
        while self.duration < start + seconds:
            self._play("", max(frames, key=lambda frame: abs(frame - self._keys[-1][1])))
        self.segments.append({"name": name, "start_s": start, "end_s": self.duration})

    def _return(self):
        self._go("return", 0.8, _OPEN[0], (0, 0, 0))
        self._rest("rest_home", 1.0, _OPEN)


def write_film(path, source, variation):
    """Write a variation as H.264, whose artefacts are part of the test, and its truth beside it."""
    script = Script(variation)
    path.with_suffix(".json").write_text(json.dumps({"segments": script.segments}))
    command = (
        *("ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24"),
        *("-s", "{}x{}".format(*variation.size), "-r", str(variation.rate), "-i", "-"),
        *("-c:v", "libx264", "-preset", "superfast", "-crf", "23", "-pix_fmt", "yuv420p", path),
    )
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        for image in film(source, variation, script):
            encoder.stdin.write(image.pixels.data)


def film(source, variation, script):
    """Yield the pictures of a script, as an unmirrored webcam would give them."""
    width, height = variation.size
    random = np.random.default_rng(0)
    room = _room(variation, random)
    grain = random.normal(0, variation.noise, (height + 64, width + 64, 3)).astype(np.float32)
    cutouts = _scaled_cutouts(source, variation)
    for index in range(int(script.duration * variation.rate)):
        frame, offset = script.at(index / variation.rate)
        earlier, part = divmod(frame - _FIRST, 1)
        pair = cutouts[int(earlier)], cutouts[min(int(earlier) + 1, len(cutouts) - 1)]
        # Frames in between are blended, which blurs moving fingers as a slow shutter would.
        cutout = cv2.addWeighted(pair[0], 1 - part, pair[1], part, 0)
        picture = room.copy()
        for side in (-1, 1):
            _paste(picture, cutout, side, offset, variation)
        top, left = random.integers(64, size=2)
        noise = grain[top : top + height, left : left + width]
        lit = cv2.addWeighted(picture, variation.light, noise, 1, 0, dtype=cv2.CV_8U)
        yield Image(stamp=index / variation.rate, pixels=lit)


def _shrink(variation):
    return variation.palm * variation.size[1] / _PALM_SIZE


def _scaled_cutouts(source, variation):
    shrink, bottom = _shrink(variation), None if variation.forearm else _BELOW_WRIST
    return [
        cv2.resize(cutout[:bottom], None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        for cutout in _cutouts(source)
    ]


@functools.cache
def _cutouts(source):
    """Return the source frames as RGBA. The wall behind the hand is bluer than skin."""
    cutouts = []
    for index, image in zip(range(_LAST + 1), read_video(source), strict=False):
        if index >= _FIRST:
            crop = image.pixels[_CROP]
            warmth = cv2.blur(crop[..., 0].astype(np.float32) - crop[..., 2], (3, 3))
            cutouts.append(np.dstack((crop, np.clip(25 * (warmth - 6), 0, 255).astype(np.uint8))))
    return cutouts


def _room(variation, random):
    width, height = variation.size
    room = cv2.resize(random.integers(110, 150, (3, 4, 3), np.uint8), (width, height))
    for _ in range(250 * variation.clutter):
        corner = random.uniform(0, (width, height))
        opposite = corner + random.uniform(0.01, 0.12, 2) * height
        colour = random.uniform(30, 200) + random.uniform(-25, 25, 3)
        cv2.rectangle(room, corner.astype(int), opposite.astype(int), colour.tolist(), -1)
    return cv2.GaussianBlur(room, (0, 0), height / 480)


def _paste(picture, cutout, side, offset, variation):
    height, width = picture.shape[:2]
    right, down, log_zoom = offset
    zoom = np.exp(log_zoom)
    place = np.array([side * 0.29 - right, down - 0.02]) * height * zoom + (width / 2, height / 2)
    linear = np.diag([-side * zoom, zoom])
    origin = place - linear @ (_shrink(variation) * _PALM)
    corners = np.array([origin, origin + linear @ cutout.shape[1::-1]])
    low = np.clip(corners.min(axis=0), 0, (width, height)).astype(int)
    high = np.clip(corners.max(axis=0), 0, (width, height)).astype(int)
    layer = cv2.warpAffine(cutout, np.column_stack((linear, origin - low)), high - low)
    alpha = layer[..., 3].astype(np.float32) / 255
    region = picture[low[1] : high[1], low[0] : high[0]]
    region[:] = cv2.blendLinear(cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), region, alpha, 1 - alpha)


if __name__ == "__main__":
    one_hand, folder = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    for name, variation in VARIATIONS.items():
        write_film(folder / f"{name}.mp4", one_hand, variation)
