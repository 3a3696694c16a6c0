"""Checks of what is plugged in: cameras and serial ports."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from lapsim_ros.cli.checks.finding import Finding, Verdict
from lapsim_ros.cli.checks.isolated import run_isolated
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.camera_settings import CameraSettings
from lapsim_ros.vision.cameras import find_device, list_cameras, listing

DEVICES = Path("/dev")
USB_SERIAL = Path("/sys/bus/usb-serial/devices")
LATENCY_TIMER_MS = 1  # FTDI adapters start at 16 ms, which each reply of a servo then waits for.


def check_cameras(source: str | None) -> Iterator[Finding]:
    """List the webcams, and take pictures from a `--camera` source. None is the first webcam."""
    cameras = list_cameras()
    if cameras:
        yield Finding("cameras", Verdict.OK, listing(cameras))
    if source is not None or cameras:
        yield _camera(str(cameras[0].number) if source is None else source)
    else:
        detail = "none found; plug in a webcam (the demo and the keyboard work without)"
        yield Finding("camera", Verdict.WARNING, detail)


def check_serial_ports(devices: Path = DEVICES, usb_serial: Path = USB_SERIAL) -> Iterator[Finding]:
    """Check the permissions and latency of each USB serial port, without opening any."""
    ports = sorted([*devices.glob("ttyUSB*"), *devices.glob("ttyACM*")])
    if not ports:
        yield Finding("serial ports", Verdict.OK, "none found; only a servo rig needs one")
    for port in ports:
        timer = usb_serial / port.name / "latency_timer"
        problems = [text for text in (access_problem(port), _latency_problem(timer)) if text]
        for problem in problems:
            yield Finding("serial port", Verdict.WARNING, problem)
        if not problems:
            yield Finding("serial port", Verdict.OK, str(port))


def access_problem(device: Path) -> str | None:
    """Word why this user cannot open `device`, and the fix; None if they can."""
    if os.access(device, os.R_OK | os.W_OK):
        return None
    import grp  # Windows has neither it nor such devices.

    group_id = device.stat().st_gid
    group = next((g.gr_name for g in grp.getgrall() if g.gr_gid == group_id), str(group_id))
    if group == "root":
        return f"only root may open {device}; add a udev rule that gives it to a group of yours"
    return f"you may not open {device}; run `sudo usermod -aG {group} $USER`, then log in again"


def _latency_problem(timer: Path) -> str | None:
    milliseconds = int(timer.read_bytes()) if timer.exists() else 0
    if milliseconds <= LATENCY_TIMER_MS:
        return None
    return (
        f"{timer.parent.name} holds each reply for {milliseconds} ms; "
        f"run `echo {LATENCY_TIMER_MS} | sudo tee {timer}`"
    )


def _camera(source: str) -> Finding:
    try:
        if device := find_device(CameraSettings(source=source)):
            fix = "close other programs that use the camera, or plug it in again"
            detail = run_isolated("lapsim_ros.cli.checks.probes:capture", device, fix=fix)
            return Finding("camera", Verdict.OK, detail)
        fix = "convert it to H.264 in an .mp4 file"
        mode, damage = json.loads(
            run_isolated("lapsim_ros.cli.checks.probes:decode", source, fix=fix)
        )
    except LapsimError as error:
        return Finding("camera", Verdict.FAILED, str(error))
    return Finding("camera", Verdict.WARNING if damage else Verdict.OK, damage or mode)
