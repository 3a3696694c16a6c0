"""Read the endoscope's pictures."""

import math

import numpy as np


def colour_at(picture, description, point):
    """The pixel that a pinhole camera, composed here, puts a point on."""
    ahead = np.subtract(description.camera_target, description.camera_position)
    ahead /= np.linalg.norm(ahead)
    right = np.cross(ahead, (0, 0, 1)) / np.linalg.norm(ahead[:2])
    ray = np.subtract(point, description.camera_position)
    height, width = picture.shape[:2]
    focal = height / 2 / math.tan(description.camera_fov / 2) / (ray @ ahead)
    row, column = height / 2 + focal * ray @ np.cross(ahead, right), width / 2 + focal * ray @ right
    return picture[int(row), int(column)].astype(float)


def looks_like(pixel, colour):
    return pixel @ colour / np.linalg.norm(pixel) / np.linalg.norm(colour) > 0.97
