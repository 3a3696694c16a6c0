"""The file in `calibrations/` is a released format: never change it to make a test pass."""

from dataclasses import replace
from pathlib import Path

import pytest

from lapsim_ros.control.calibration_file import SCHEMA_VERSION, camera_warning, load, save
from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from support.hands import calibrated

RELEASED = Path(__file__).parent / "calibrations"


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


@pytest.fixture(scope="module")
def record():
    return replace(calibrated(fist=True), stamp=0.0)


def read(name, **settings):
    return load(CalibrationSettings(load=str(name), **settings))


@pytest.mark.parametrize("name", ["P01", "Zoë at home"])
def test_a_record_comes_back_exactly_by_name_or_path(record, name, tmp_path):
    path = save(record, name)
    assert list(tmp_path.rglob("*.*")) == [path]
    assert read(name) == read(path) == record


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_every_released_version_loads(version):
    left = read(RELEASED / f"v{version}.yaml").of(Side.LEFT)
    assert (left.center_x, left.scale, left.pinch_log_scale) == (0.28, 0.14, -0.06)
    assert len(left.curled_angles) == 5


def test_an_unknown_name_suggests_a_saved_one(record):
    with pytest.raises(LapsimError, match="save one first"):
        read("P10")
    save(record, "P100")
    with pytest.raises(LapsimError, match="P100"):
        read("P10")


def test_it_must_fit_the_profile_and_the_hands(record):
    save(replace(record, hands=record.hands[:1]), "one")
    assert len(read("one", hands="left").hands) == 1
    with pytest.raises(LapsimError, match="no right hand; set 'hands' to left"):
        read("one")
    with pytest.raises(LapsimError, match="is for profile 'precise'"):
        read("one", hands="left", profile="reference")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("schema_version: 1", "schema_version: 99", "upgrade lapsim_ros"),
        ("image_width: 640\n", "", "'image_width' is missing"),
        ("  scale: 0.14", "  scael: 0.14", "unknown key 'left.scael'"),
        ("  scale: 0.14", "  scale: .nan", "left.scale"),
        ("  scale: 0.14", "  scale: 0", "left.scale is 0"),
        ("pinch_closed: 0.15", "pinch_closed: 3", "not above pinch_closed"),
        ("long_axis: [0.0,", "long_axis: [0.9,", "unit vectors"),
        ("curled_angles: [", "curled_angles: [1, ", "five angles"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(tmp_path, old, new, cause):
    path = tmp_path / "damaged.yaml"
    path.write_text((RELEASED / "v1.yaml").read_text().replace(old, new))
    with pytest.raises(LapsimError, match=f"damaged.yaml.*{cause}"):
        read(path)


def test_a_failed_save_says_so(record, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LapsimError, match="cannot save"):
        save(record, str(tmp_path / "file" / "mine.yaml"))


def test_another_camera_mode_is_worth_a_warning(record):
    assert not camera_warning(record, 640, 480)
    assert "640 x 480 but the camera gives 1280 x 720" in camera_warning(record, 1280, 720)
