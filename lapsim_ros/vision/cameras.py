"""Lists the V4L2 cameras that are plugged in, and finds the one that `--camera` means."""

import os
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.vision.camera_settings import CameraSettings

DEVICES = Path("/dev")
SYSFS = Path("/sys/class/video4linux")

# From linux/videodev2.h. One ioctl does not justify linuxpy, which is under the GPL.
_VIDIOC_QUERYCAP = 0x80685600
_CAPABILITY = struct.Struct("=16x32s36xII12x")  # card, capabilities, device_caps
_CAP_VIDEO_CAPTURE = 0x00000001 | 0x00001000  # in one plane or in several
_CAP_META_CAPTURE = 0x00800000
_CAP_DEVICE_CAPS = 0x80000000

_FILE_NAME = re.compile(r"/|\.\w{2,5}$")


@dataclass(frozen=True)
class VideoNode:
    """One `/dev/video<number>`. A USB webcam has two of one name: for pictures and for metadata."""

    number: int
    name: str
    capabilities: int

    @property
    def device(self) -> str:
        """The device file."""
        return str(DEVICES / f"video{self.number}")

    @property
    def is_camera(self) -> bool:
        """Whether it gives pictures."""
        return bool(self.capabilities & _CAP_VIDEO_CAPTURE)

    @property
    def is_metadata(self) -> bool:
        """Whether it gives a camera's metadata."""
        return bool(self.capabilities & _CAP_META_CAPTURE)

    def __str__(self) -> str:
        return f"{self.number} '{self.name}'"


def list_cameras() -> list[VideoNode]:
    """Return the nodes that give pictures, lowest number first. None is disturbed in its use."""
    nodes = (node_at(str(path)) for path in DEVICES.glob("video*") if not path.is_symlink())
    return sorted((node for node in nodes if node and node.is_camera), key=lambda n: n.number)


def node_at(device: str) -> VideoNode | None:
    """Describe the node that a device file is or links to; None if it is not a video node."""
    path = Path(os.path.realpath(device))
    if not (match := re.fullmatch(r"video([0-9]+)", path.name)):
        return None
    try:
        name, capabilities = _query(path)
    except FileNotFoundError:
        return None
    except OSError:
        # Anyone may read sysfs. It has no capabilities, but pictures come on a device's first node.
        name = _attribute(path, "name")
        capabilities = _CAP_VIDEO_CAPTURE if _attribute(path, "index") in {"0", ""} else 0
    return VideoNode(int(match[1]), name or path.name, capabilities)


def find_device(settings: CameraSettings) -> str | None:
    """Return the device file of the camera that the source means; None if it means a video file.

    A file that exists comes before a camera's name. A name may be given in any case or in part,
    and raises `LapsimError` unless it fits exactly one camera.
    """
    source = settings.source
    if settings.device or os.path.isfile(os.path.expanduser(source)):  # noqa: PTH111, PTH113
        return settings.device
    cameras, wanted = list_cameras(), _folded(source)
    partly = [camera for camera in cameras if wanted and wanted in _folded(camera.name)]
    matches = [camera for camera in partly if _folded(camera.name) == wanted] or partly
    if len(matches) == 1:
        return matches[0].device
    if matches:
        alike = len({_folded(camera.name) for camera in matches}) == 1
        raise LapsimError(
            f"'{source}' fits {len(matches)} cameras; give --camera the number"
            f"{'' if alike else ' or name'} of one: {listing(matches)}"
        )
    if _FILE_NAME.search(source):
        return None
    raise LapsimError(f"there is no camera or video file named '{source}'; {how_to_choose()}")


def how_to_choose() -> str:
    """Word the fix for a wrong choice of camera, with the cameras that there are."""
    if cameras := list_cameras():
        return f"give --camera the number or name of a camera: {listing(cameras)}"
    return "plug in a webcam, or give --camera a video file"


def listing(cameras: Iterable[VideoNode]) -> str:
    """Word cameras by number and name, on one line."""
    return ", ".join(map(str, cameras))


def stable_path(device: str) -> str:
    """Return udev's link to a camera, since its number may change when it is plugged in again."""
    if not (node := node_at(device)):
        return device
    # Two of one model may share a link by id, which udev then moves to the one that remains.
    has_twin = any(other != node and other.name == node.name for other in list_cameras())
    links = sorted((DEVICES / "v4l" / ("by-path" if has_twin else "by-id")).glob("*"))
    return str(next((link for link in links if link.resolve() == Path(device).resolve()), device))


def _query(path: Path) -> tuple[str, int]:
    import fcntl  # Windows has neither it nor such devices.

    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        answer = fcntl.ioctl(descriptor, _VIDIOC_QUERYCAP, bytes(_CAPABILITY.size))
    finally:
        os.close(descriptor)
    card, of_device, of_node = _CAPABILITY.unpack(answer)
    # The first set covers all nodes of the device, so even a metadata node has capture in it.
    return _text(card), of_node if of_device & _CAP_DEVICE_CAPS else of_device


def _attribute(path: Path, name: str) -> str:
    try:
        return _text((SYSFS / path.name / name).read_bytes())
    except OSError:
        return ""


def _text(raw: bytes) -> str:
    # The kernel cuts a name at 31 bytes, which may be inside a character.
    return raw.partition(b"\0")[0].decode(errors="ignore").strip()


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
