import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.reach.sequence import (
    MAX_POINTS,
    PickedPoint,
    PointSequence,
    read_sequence,
    save_sequence,
)
from lapsim_ros.reach.surface import unit


def test_a_full_file_keeps_every_digit_and_moves_with_its_surface(tmp_path):
    values = -np.random.default_rng(0).random((MAX_POINTS, 3)) * (1e-5, 0.01, 1)
    points = tuple(
        PickedPoint(tool=Side.RIGHT, position=Point(*at), normal=Point(*out), pixel=(1000, 1023))
        for at, out in zip(values.tolist(), unit(values).tolist(), strict=True)
    )
    sequence = PointSequence(surface=tmp_path / "a" / "foie é.yaml", standoff=1e-5, points=points)
    save_sequence(tmp_path / "a" / "points.yaml", sequence)
    moved = read_sequence((tmp_path / "a").rename(tmp_path / "b") / "points.yaml")
    assert (moved.points, moved.standoff) == (points, 1e-5)
    assert moved.surface == tmp_path / "b" / "foie é.yaml"


def test_points_may_be_typed_in(tmp_path):
    (tmp_path / "points.yaml").write_text(
        "points:\n- {tool: Left, position: [0, 4e-2, -0.1]}\n"
        "- {tool: right, position: [0, 0, 0], normal: [0, 5, 0]}"
    )
    sequence = read_sequence(tmp_path / "points.yaml")
    targets = [sequence.target(point) for point in sequence.points]
    assert np.allclose(targets, [(0, 0.04, -0.098), (0, 0.002, 0)])
    assert sequence.surface is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "'points' is missing"),
        ("schema_version: 2\nroutes: []", "update lapsim_ros"),
        ("points: 3", "'points' must list"),
        ("points: [[0, 0, 0]]", "point 1: it has no keys"),
        ("points: [{tool: left}]", "point 1: 'position' is missing"),
        ("points: [{tool: middle, position: [0, 0, 0]}]", "'tool' cannot be"),
        ("points: [{tool: left, position: [0, 42, -110]}]", "out of range"),
        ("points: [{tool: left, position: [0, 0, .nan]}]", "plain number"),
        ("points: []\nstandoff: 2", "use 0 to 0.05 m"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, cause):
    (tmp_path / "points.yaml").write_text(text)
    with pytest.raises(LapsimError, match=f"points.yaml: .*{cause}"):
        read_sequence(tmp_path / "points.yaml")


@pytest.mark.parametrize(
    ("surface", "cause"), [("~meshes/liver.yaml", "start it with ~/"), (r'"a\0"', "holds a NUL")]
)
def test_a_surface_that_can_be_no_path_is_refused(tmp_path, surface, cause):
    (tmp_path / "points.yaml").write_text(f"surface: {surface}\npoints: []")
    with pytest.raises(LapsimError, match=f"points.yaml: .*{cause}"):
        read_sequence(tmp_path / "points.yaml")
