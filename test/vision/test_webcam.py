"""The webcam's logic, on a scripted device in the place of OpenCV's capture."""

import queue
import time

import cv2
import numpy as np
import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision import webcam as webcam_module
from lapsim_ros.vision.camera_settings import CameraSettings
from lapsim_ros.vision.webcam import FROZEN_SECONDS, Webcam, open_device
from support.video_nodes import plug_in

PATIENCE = 20.0
SENSOR_DELAY = 0.2


class Device:
    """Gives the frames that a test feeds it. None is a failed read, as is any while unplugged."""

    def __init__(self):
        self.script = queue.Queue()
        self.plugged = True
        self.open_handles = self.openings = 0

    def feed(self, *shades, size=(240, 320)):
        for shade in shades:
            self.script.put(np.full((*size, 3), (shade, 0, 0), np.uint8))

    def open(self, name, settings):
        if not self.plugged:
            raise LapsimError("unplugged")
        self.open_handles += 1
        self.openings += 1
        return self

    def read(self):
        frame = self.script.get(timeout=PATIENCE) if self.plugged else None
        if isinstance(frame, Exception):
            raise frame
        return frame is not None, frame

    def get(self, name):
        return {
            cv2.CAP_PROP_FPS: 15.0,
            cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"),
            cv2.CAP_PROP_POS_MSEC: (time.monotonic() - SENSOR_DELAY) * 1000,
        }[name]

    def release(self):
        self.open_handles -= 1


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def device():
    return Device()


@pytest.fixture
def delivered():
    return queue.Queue()


@pytest.fixture
def webcam(device, delivered, monkeypatch):
    monkeypatch.setattr(webcam_module, "_RETRY_SECONDS", 0.01)
    device.feed(0)
    webcam = Webcam("/dev/video99", CameraSettings(), device.open)
    webcam.start(lambda pixels, age: delivered.put((pixels, age)))
    yield webcam
    device.plugged = False
    device.script.put(None)
    webcam.close()
    eventually(lambda: device.open_handles == 0)


def test_it_reports_the_mode_that_it_got(webcam):
    assert str(webcam.mode) == "320x240 YUYV at 15 fps"


def test_frames_come_as_rgb_with_the_drivers_age(webcam, device, delivered):
    device.feed(7)
    pixels, age = delivered.get(timeout=PATIENCE)
    assert pixels[0, 0].tolist() == [0, 0, 7]
    assert age == pytest.approx(SENSOR_DELAY, abs=0.1)


@pytest.mark.parametrize("failures", [[None], [cv2.error("empty frame")], [None] * 10])
def test_failed_reads_lose_no_other_frame(webcam, device, delivered, monkeypatch, failures):
    monkeypatch.setattr(webcam_module, "_GAP_SECONDS", PATIENCE)
    device.feed(1)
    for failure in failures:
        device.script.put(failure)
    device.feed(2, 3)
    assert [delivered.get(timeout=PATIENCE)[0][0, 0, 2] for _ in range(3)] == [1, 2, 3]
    assert device.openings == 1


def test_a_failed_first_read_does_not_refuse_the_camera(device):
    device.script.put(None)
    device.feed(1)
    assert Webcam("/dev/video99", CameraSettings(), device.open).mode.width == 320
    assert device.openings == 1


def test_a_read_that_timed_out_opens_the_camera_afresh(webcam, device, delivered, monkeypatch):
    monkeypatch.setattr(webcam_module, "FROZEN_SECONDS", 0.0)
    device.script.put(None)
    device.feed(1, 2)
    assert delivered.get(timeout=PATIENCE)[0][0, 0, 2] == 2
    assert device.openings == 2


def test_it_reconnects_after_unplugging(webcam, device, delivered):
    device.plugged = False
    device.script.put(None)
    eventually(lambda: "plug it in again" in webcam.fault(time.monotonic()))
    device.feed(1, 2, size=(480, 640))
    device.plugged = True
    assert delivered.get(timeout=PATIENCE)[0][0, 0, 2] == 2
    assert webcam.mode.width == 640
    assert not webcam.fault(time.monotonic())


def test_a_camera_that_stops_is_frozen(webcam):
    assert "is frozen; unplug" in webcam.fault(time.monotonic() + FROZEN_SECONDS + 0.1)


def test_a_camera_that_repeats_one_picture_is_frozen(webcam, device, delivered):
    device.feed(5, 5)
    delivered.get(timeout=PATIENCE), delivered.get(timeout=PATIENCE)
    last_change = time.monotonic()
    device.feed(5, 5)
    delivered.get(timeout=PATIENCE), delivered.get(timeout=PATIENCE)
    assert "frozen on one picture" in webcam.fault(last_change + FROZEN_SECONDS)


def test_a_busy_camera_is_refused_and_released(device, monkeypatch, tmp_path):
    plug_in(monkeypatch, tmp_path, "Brio")
    device.read = lambda: (False, None)
    with pytest.raises(LapsimError, match="close any program that is using it"):
        Webcam(str(tmp_path / "video0"), CameraSettings(), device.open)
    assert device.open_handles == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [("video1", "is the metadata node of 'Brio', and gives"), ("video7", "there is no camera at")],
)
def test_a_wrong_number_gets_the_cameras_by_name(monkeypatch, tmp_path, name, cause):
    plug_in(monkeypatch, tmp_path, "Brio", "C920")
    with pytest.raises(LapsimError, match=f"{cause} .*name of a camera: 0 'Brio', 2 'C920'$"):
        open_device(str(tmp_path / name), CameraSettings())


def test_what_is_no_camera_is_refused(tmp_path, capfd):
    with pytest.raises(LapsimError, match="there is no camera at"):
        open_device(str(tmp_path / "video0"), CameraSettings())
    (tmp_path / "video0").touch()
    with pytest.raises(LapsimError, match="gives no pictures"):
        open_device(str(tmp_path / "video0"), CameraSettings())
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("source", "name"),
    [("2", "/dev/video2"), ("/dev/lab_cam", "/dev/lab_cam"), ("2.mp4", None), ("/dev/shm/a", None)],
)
def test_a_source_is_a_device_or_a_file(source, name):
    assert CameraSettings(source=source).device == name
