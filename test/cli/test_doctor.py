import cv2
import numpy as np
import pytest

from lapsim_ros.cli import doctor
from lapsim_ros.cli.main import main


@pytest.mark.graph
def test_this_installation_is_healthy(ros, tmp_path):
    video = tmp_path / "clip.avi"
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 240))
    writer.write(np.zeros((240, 320, 3), np.uint8))
    writer.release()

    process = ros.lapsim("doctor", "--camera", video)

    assert ros.exit_code(process, 200) == 0
    healthy = [line[9:] for line in process.output().splitlines() if line.startswith("ok ")]
    for subject in (
        *("libraries", "OpenCV", "hand model", "solver"),
        *("middleware", "rendering", "camera"),
    ):
        assert any(line.startswith(subject) for line in healthy)
    assert "320x240 at 25 fps" in process.output()


def test_a_failure_gives_its_fix_and_status_1_and_later_checks_still_run(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "check_software", list)
    assert main(["doctor", "--camera", "999"]) == 1
    lines = capsys.readouterr().out.splitlines()
    camera, serial, *_ = (line for line in lines if not line.startswith("ok       cameras"))
    assert camera.startswith("FAILED   camera         there is no camera at /dev/video999; ")
    assert "serial port" in serial
