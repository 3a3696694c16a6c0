"""Listing cameras and choosing one by name, on scripted devices."""

import os

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.camera_settings import CameraSettings
from lapsim_ros.vision.cameras import find_device, list_cameras, listing, stable_path
from support.video_nodes import plug_in

NAMES = ("Integrated Camera: Integrated C", "HD Pro Webcam C920", "Brio", "Brio 4K", "Twin", "Twin")


@pytest.fixture(autouse=True)
def desk(monkeypatch, tmp_path):
    plug_in(monkeypatch, tmp_path, *NAMES)
    monkeypatch.chdir(tmp_path)


def found(source):
    return find_device(CameraSettings(source=source))


def test_cameras_are_listed_by_number_without_their_metadata_nodes(tmp_path):
    (tmp_path / "video-left").symlink_to("video2")
    cameras = [(camera.number, camera.name) for camera in list_cameras()]
    assert cameras == list(zip(range(0, 12, 2), NAMES, strict=True))


def test_cameras_that_may_not_be_opened_are_listed_alike(monkeypatch):
    def refuse(*_arguments):
        raise PermissionError

    permitted = listing(list_cameras())
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        assert listing(list_cameras()) == permitted


def test_a_name_cut_inside_a_character_is_readable(monkeypatch, tmp_path):
    (tmp_path / "other").mkdir()
    plug_in(monkeypatch, tmp_path / "other", "é" * 20)
    assert list_cameras()[0].name == "é" * 15


@pytest.mark.parametrize(
    ("source", "number"),
    [("HD Pro Webcam C920", 2), ("c920", 2), (" pro  WEBCAM", 2), ("brio", 4), ("4k", 6)],
)
def test_a_name_may_be_partial_or_in_another_case(tmp_path, source, number):
    assert found(source) == str(tmp_path / f"video{number}")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("bri", "fits 2 cameras; .* the number or name of one: 4 'Brio', 6 'Brio 4K'$"),
        ("Twin", "fits 2 cameras; .* the number of one: 8 'Twin', 10 'Twin'$"),
        ("kinect", "no camera or video file named 'kinect'; .* 2 'HD Pro Webcam C920', 4 'Brio'"),
        ("", "no camera or video file named ''"),
    ],
)
def test_a_name_that_fits_none_or_several_is_refused_with_the_choices(source, words):
    with pytest.raises(LapsimError, match=words):
        found(source)


@pytest.mark.parametrize(
    ("source", "device"),
    [
        ("1", "/dev/video1"),
        ("920", "/dev/video920"),
        ("/dev/brio", "/dev/brio"),
        ("brio", None),
        ("missing.mp4", None),
        ("clips/missing", None),
    ],
)
def test_numbers_devices_and_files_come_before_names(tmp_path, source, device):
    (tmp_path / "brio").touch()
    assert found(source) == device


@pytest.mark.parametrize(("node", "folder"), [("video2", "by-id"), ("video8", "by-path")])
def test_a_camera_is_found_again_by_its_id_and_a_twin_by_its_socket(tmp_path, node, folder):
    for links in (tmp_path / "v4l" / "by-id", tmp_path / "v4l" / "by-path"):
        links.mkdir(parents=True)
        (links / "usb-index0").symlink_to(f"../../{node}")
    assert stable_path(str(tmp_path / node)) == str(tmp_path / "v4l" / folder / "usb-index0")
