"""`lapsim reach`: map what the tools can reach, and pick points for them to visit."""

import argparse
import logging
import os
import re
import shlex
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.fit import misfits
from lapsim_ros.core.parameter_values import coerce
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.user_path import user_path
from lapsim_ros.reach import wording
from lapsim_ros.reach.picker import Picker
from lapsim_ros.reach.sequence import (
    DEFAULT_STANDOFF,
    STANDOFF_RULE,
    PointSequence,
    read_sequence,
    save_sequence,
)
from lapsim_ros.reach.surface import BOARD, Surface
from lapsim_ros.reach.surface_file import load_surface, remember, remembered
from lapsim_ros.reach.uv_table import Pixel, UvTable
from lapsim_ros.runtime.plan import make_plan

_DEFAULT_PNG = "reach.png"
_SAMPLE_SHARES = (0.15, 0.5, 0.85)
_logger = logging.getLogger("lapsim")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    add = parser.add_argument
    add(
        "surface",
        nargs="?",
        metavar="SURFACE",
        help=f"An .obj file, its pose file, or '{BOARD}' (default: the last one used)",
    )
    add("--config", metavar="FILE", default="", help="A YAML file of parameters, for your own box")
    add(
        "--points",
        metavar="FILE",
        help="The file of points to add to (in the window, default: SURFACE-points.yaml)",
    )
    add("--tool", type=str.lower, choices=[*map(str, Side)], help="The tool to show and pick for")
    add(
        "--pick",
        metavar="COLUMN,ROW",
        type=_pixel,
        nargs="+",
        action="extend",
        default=[],
        help="Pick these pixels of the map",
    )
    add(
        "--standoff",
        metavar="METRES",
        help=f"How far off the surface a tool stops (default: {DEFAULT_STANDOFF})",
    )
    add("--headless", action="store_true", help="Print a table and write a picture; no window")
    add(
        "--png",
        metavar="FILE",
        type=_png_name,
        help=f"Where that picture goes (default: {_DEFAULT_PNG})",
    )


def run(arguments: argparse.Namespace) -> int:
    """Open the picker, or else print its table and write its picture."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from lapsim_ros.reach.window import PickerWindow, open_display

    given = {"config": arguments.config} if arguments.config else {}
    simulator = make_plan("run", given | {"without": ()}, nodes=("simulator",)).nodes["simulator"]
    windowed = not (arguments.headless or arguments.png) and open_display()
    picker = _make_picker(arguments, simulator.box.describe(simulator.grasp), windowed=windowed)
    for misfit in misfits(picker.description):
        _logger.warning("In this box, %s", misfit)
    picker.side = Side(arguments.tool or picker.side)
    if arguments.pick:
        picker.pick(*arguments.pick)
    elif picker.file and picker.sequence.points and arguments.standoff is not None:
        save_sequence(picker.file, picker.sequence)
    remember(picker.table.surface)
    if windowed:
        PickerWindow(picker).run()
    else:
        _report(picker, user_path(arguments.png or _DEFAULT_PNG))
    if picker.file and picker.sequence.points:
        config = ["--config", arguments.config] if arguments.config else []
        command = shlex.join(["lapsim", "run", "--points", str(picker.file), *config])
        print(f"{picker.file} holds {len(picker.sequence.points)} point(s); to visit: {command}")
    elif arguments.pick:
        print("To keep these points, add --points FILE")
    return 0


def _pixel(text: str) -> Pixel:
    if not (found := re.fullmatch(r"\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*", text)):
        raise argparse.ArgumentTypeError(f"'{text}' is no pixel, such as 512,300")
    return int(found[1]), int(found[2])


def _png_name(text: str) -> str:
    if not text.lower().endswith(".png"):  # a slip must not overwrite the mesh or the points
        raise argparse.ArgumentTypeError(f"'{text}' does not end in .png, as in {_DEFAULT_PNG}")
    return text


def _make_picker(arguments: argparse.Namespace, box: Description, *, windowed: bool) -> Picker:
    file = user_path(arguments.points) if arguments.points else None
    name = arguments.surface
    if not name and file and os.path.exists(file):  # noqa: PTH110 - it never raises
        name = read_sequence(file).surface or BOARD
    surface = load_surface(name, box) if name else _last_surface(box)
    if windowed and not file:
        file = Path(f"{surface.name}-points.yaml")
    exists = file is not None and os.path.exists(file)  # noqa: PTH110
    sequence = read_sequence(file) if file and exists else PointSequence(surface=surface.file)
    if sequence.surface != surface.file:
        raise LapsimError(
            f"{file} holds points on {sequence.surface or 'the board'}; "
            "name another file with --points"
        )
    if arguments.standoff is not None:
        standoff = coerce("--standoff", arguments.standoff, float, STANDOFF_RULE)
        sequence = replace(sequence, standoff=standoff)
    return Picker(box, surface, sequence, file)


def _last_surface(box: Description) -> Surface:
    try:
        return load_surface(remembered(), box)
    except LapsimError as error:
        _logger.warning("Showing the board, since the last surface did not load: %s", error)
        return load_surface(BOARD, box)


def _report(picker: Picker, png: Path) -> None:
    import pygame

    from lapsim_ros.reach.page import Page
    from lapsim_ros.ui.window.painter import DESIGN_SIZE, Painter

    if not picker.sequence.points:  # examples, which are not the user's to keep
        picker.file = None
        picker.pick(*_spread_over(picker.table))
    page, picture = Page(picker), pygame.Surface(DESIGN_SIZE)
    page.draw(Painter(picture), "Pick with --pick COLUMN,ROW, as numbered along the map")
    try:
        with png.open("wb") as file:
            pygame.image.save(picture, file, "png")
    except (OSError, pygame.error) as error:
        raise LapsimError(f"cannot write the picture ({error}); choose a file with --png") from None
    for number, point in enumerate(picker.sequence.points, start=1):
        rows = [wording.cells(side, picker.reach(point, side)) for side in Side]
        print(wording.point_line(number, point, picker.spot(point)))
        print(textwrap.indent(wording.aligned([wording.HEADINGS, *rows]), "  "))
    shares = (f"the {side} tool reaches {page.flat_map(side).share:.0%}" for side in Side)
    print(f"{picker.table.surface.name}: {', '.join(shares)}; see {png}")


def _spread_over(table: UvTable) -> list[Pixel]:
    """Return up to nine pixels of the surface, in three rows."""
    valid = table.triangles >= 0
    rows = np.quantile(np.nonzero(valid)[0], _SAMPLE_SHARES, method="nearest")
    pixels = (
        (int(column), int(row))
        for row in rows
        for column in np.quantile(np.flatnonzero(valid[row]), _SAMPLE_SHARES, method="nearest")
    )
    return list(dict.fromkeys(pixels))
