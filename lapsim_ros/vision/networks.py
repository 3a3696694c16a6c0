"""The two networks of a Hand Landmarker bundle on LiteRT: one finds palms, the other landmarks.

A crop is the square that the landmark network sees, as a `Placement` of side 1 with the fingers
pointing up. Its proportions are those that the network was trained on.
"""

import zipfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.model import NETWORKS
from lapsim_ros.vision.patch import Pixels, Placement, Points, as_points, cut
from lapsim_ros.vision.quiet import native_stderr_discarded

_ANCHOR_GRIDS = ((24, 2), (12, 6))  # cells along a side of the picture, and anchors in each
_SAME_PALM = 0.3  # overlap at which two boxes are averaged
_PALM_SHIFT, _PALM_GROWTH = 0.5, 2.6  # of a palm's box: towards the fingers, and to a crop's side
_HAND_SHIFT, _HAND_GROWTH = 0.1, 2.0  # likewise, of the box around these landmarks:
_BOXED = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_DEPTH_SCALE = 0.4
_PRESENT = 0.5


class Landmarks(NamedTuple):
    """One hand as the landmark network saw it."""

    points: Points  # (21,), px
    depths: NDArray[np.float64]  # (21,), px from the wrist; negative towards the camera
    rightness: float  # the probability that it is a right hand


class HandNetworks:
    """Finds palms and landmarks, on one thread so as to leave the other cores to other nodes."""

    def __init__(self, model: Path) -> None:
        """Load both networks of a bundle, or raise `LapsimError`."""
        try:
            with zipfile.ZipFile(model) as bundle, native_stderr_discarded():
                self._palms, self._landmarks = (_Network(bundle.read(n.name)) for n in NETWORKS)
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise LapsimError(
                f"LiteRT cannot run {model} ({cause}); run `lapsim doctor`"
            ) from error
        self._anchors = np.concatenate([_cell_centres(*grid) for grid in _ANCHOR_GRIDS])

    def find_palms(self, pixels: Pixels) -> list[Placement]:
        """Return a crop for each palm in a picture, the surest first."""
        height, width = pixels.shape[:2]
        whole = Placement(complex(width, height) / 2, max(width, height))
        boxes, logits = self._palms.run(pixels, whole, cv2.BORDER_CONSTANT)
        found = np.flatnonzero(logits > 0)
        found = found[np.argsort(-logits[found])]
        # Each row is a box's centre, its size, and then seven points of the palm.
        palms = as_points(boxes.reshape(len(logits), -1, 2)[found]) / self._palms.side
        palms[:, [0, *range(2, palms.shape[1])]] += self._anchors[found, None]
        scores = 1 / (1 + np.exp(-logits[found]))
        return [whole.moved(_crop_around_palm(palm)) for palm in _merged(palms, scores)]

    def find_landmarks(self, pixels: Pixels, crop: Placement) -> Landmarks | None:
        """Return the hand in a crop, if there is one."""
        coordinates, presence, rightness = self._landmarks.run(pixels, crop)[:3]
        if not presence[0] > _PRESENT:
            return None
        side = self._landmarks.side
        joints = coordinates.reshape(-1, 3).astype(np.float64)
        points = crop.to_picture((as_points(joints) - (1 + 1j) * (side - 1) / 2) / side)
        depths = joints[:, 2] / side / _DEPTH_SCALE * abs(crop.axis)
        return Landmarks(points, depths, float(rightness[0]))


def crop_around_hand(points: Points) -> Placement:
    """Return the crop in which to look again at a hand with these landmarks."""
    turn = _upright((points[5] + 2 * points[9] + points[13]) / 4 - points[0])
    boxed = points[_BOXED] / turn
    low = complex(boxed.real.min(), boxed.imag.min())
    size = complex(boxed.real.max(), boxed.imag.max()) - low
    centre = low + size / 2 - 1j * _HAND_SHIFT * size.imag
    return Placement(centre * turn, _HAND_GROWTH * max(size.real, size.imag, 1.0) * turn)


def overlap(first: Placement, second: Placement) -> float:
    """Return the intersection over union of two squares, taken as if neither were turned."""
    a, b, apart = abs(first.axis), abs(second.axis), first.origin - second.origin
    width, height = (min(a, b, (a + b) / 2 - abs(gap)) for gap in (apart.real, apart.imag))
    shared = max(width, 0.0) * max(height, 0.0)
    return shared / (a * a + b * b - shared) if shared else 0.0


class _Network:
    """One network that takes a square RGB picture."""

    def __init__(self, content: bytes) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self.side = int(picture["shape"][1])
        self._input = self._interpreter.tensor(picture["index"])
        outputs = sorted(self._interpreter.get_output_details(), key=lambda out: out["name"])
        self._outputs = [output["index"] for output in outputs]
        self._interpreter.invoke()  # so that the first real frame is as quick as the rest

    def run(
        self, pixels: Pixels, square: Placement, border: int = cv2.BORDER_REPLICATE
    ) -> list[NDArray[np.float32]]:
        placement = square._replace(axis=square.axis / self.side)
        seen = cut(pixels, placement, (self.side, self.side), border=border)
        np.multiply(seen, np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


def _cell_centres(cells: int, repeats: int) -> Points:
    along = (np.arange(cells) + 0.5) / cells - 0.5
    return np.repeat((along + 1j * along[:, None]).ravel(), repeats)


def _merged(palms: Points, scores: NDArray[np.float32]) -> list[Points]:
    """Average the boxes that show one palm. They come sorted, the surest first."""
    merged = []
    while len(palms):
        squares = [Placement(centre, size.real) for centre, size in palms[:, :2].tolist()]
        same = np.array([overlap(squares[0], square) > _SAME_PALM for square in squares])
        same[0] = True  # even if it has no size
        merged.append(np.average(palms[same], axis=0, weights=scores[same]))
        palms, scores = palms[~same], scores[~same]
    return merged


def _crop_around_palm(palm: Points) -> Placement:
    centre, size, wrist, _, middle_knuckle = palm[:5].tolist()
    turn = _upright(middle_knuckle - wrist)
    side = _PALM_GROWTH * max(size.real, size.imag)
    return Placement(centre - 1j * turn * _PALM_SHIFT * size.imag, side * turn)


def _upright(towards_fingers: complex) -> complex:
    """Return the unit axis of a crop whose top lies in this direction."""
    return complex(1j * np.exp(1j * np.angle(towards_fingers)))
