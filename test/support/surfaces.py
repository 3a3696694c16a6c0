"""A UV-mapped surface, written as a lab would export it."""

import numpy as np
import yaml

# Millimetres to metres, onto the middle of the default board.
ON_THE_BOARD = [[0.001, 0, 0, 0], [0, 0.001, 0, 0.042], [0, 0, 0.001, -0.103], [0, 0, 0, 1]]


def hill_height(x, y):
    return 14 * np.exp(-(x**2 + y**2) / 14**2)


def write_hill(folder, cells=24, name="hill", **pose_file):
    """Write a 60 mm square with a hill on it, whose UVs fill 0.1..0.9. Return the OBJ's path."""
    steps = np.linspace(0, 1, cells + 1).tolist()
    grid = [(u, v) for v in steps for u in steps]
    lines = [
        f"v {60 * u - 30} {60 * v - 30} {hill_height(60 * u - 30, 60 * v - 30)}" for u, v in grid
    ]
    lines += [f"vt {0.1 + 0.8 * u} {0.1 + 0.8 * v}" for u, v in grid]
    for first in (
        1 + row * (cells + 1) + column for row in range(cells) for column in range(cells)
    ):
        corners = (first, first + 1, first + cells + 2, first + cells + 1)
        lines.append("f " + " ".join(f"{corner}/{corner}" for corner in corners))
    (folder / f"{name}.yaml").write_text(yaml.safe_dump({"pose": ON_THE_BOARD} | pose_file))
    (folder / f"{name}.obj").write_text("\n".join(lines) + "\n")
    return folder / f"{name}.obj"
