"""The `camera` node: a webcam or a video file, on `camera/image_raw`."""

import dataclasses
import time
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from lapsim_ros.core import topics
from lapsim_ros.core.conversions.images import jpeg_of
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import HEARTBEAT_PERIOD, Level
from lapsim_ros.core.types.standard import Image
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.runtime.priority import keep_off_the_trackers_core
from lapsim_ros.vision.camera_settings import CameraSettings
from lapsim_ros.vision.cameras import find_device
from lapsim_ros.vision.capture import VideoFile
from lapsim_ros.vision.playback import Playback
from lapsim_ros.vision.timing import FrameMeter
from lapsim_ros.vision.webcam import Webcam

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_DRAIN_SECONDS = 0.2  # for the last frame to pass through the graph before the run ends
_REFEREE_TIMEOUT = 10.0  # s; a short clip can end before there is an attempt to save
_SLOW_RATE = 12.0  # Hz; webcams fall to this and below in dim light


class CameraNode:
    """Publishes a webcam's or a video's frames, each once and stamped at its capture."""

    def __init__(self, ports: Ports, settings: CameraSettings) -> None:
        self._ports = ports
        self._images = ports.publisher(topics.CAMERA_IMAGE)
        self._meter = FrameMeter()
        if device := find_device(settings):
            self._start_webcam(device, settings)
        else:
            self._start_file(settings)

    def send(self, image: Image) -> None:
        """Publish a picture. A webcam calls this from its own thread, which saves a wake-up."""
        self._images.publish(image)

    def tracker_listens(self) -> bool:
        """Tell whether the first frame of a file would reach a hand tracker."""
        return self._ports.count_publishers(topics.HANDS) > 0 and self._images.has_listeners()

    def _start_webcam(self, device: str, settings: CameraSettings) -> None:
        ports, webcam = self._ports, Webcam(device, settings)
        got = webcam.mode
        asked = dataclasses.replace(
            got, width=settings.width, height=settings.height, rate=settings.rate
        )
        ports.log(f"{device}: {got}" + ("" if str(got) == str(asked) else f", not {asked}"))
        webcam.start(self._on_webcam_frame)
        ports.on_shutdown(webcam.close)
        ports.every(HEARTBEAT_PERIOD, lambda: self._report_webcam(webcam))

    def _on_webcam_frame(self, pixels: NDArray[np.uint8], age: float) -> None:
        self.send(Image(stamp=max(0.0, self._ports.now() - age), pixels=pixels))
        self._meter.add(time.monotonic())

    def _report_webcam(self, webcam: Webcam) -> None:
        now = time.monotonic()
        rate, fault = self._meter.rate(now), webcam.fault(now)
        values = {"mode": webcam.mode, "fps": f"{rate:.1f}"}
        if fault:
            self._ports.report(Level.ERROR, fault, **values)
        elif 0 < rate < min(_SLOW_RATE, webcam.mode.rate / 2):
            self._ports.report(Level.WARN, "the camera is slow; give it more light", **values)
        else:
            self._ports.report(Level.OK, "capturing", **values)

    def _start_file(self, settings: CameraSettings) -> None:
        video = self._video = VideoFile(settings.source)
        self._mode = f"{video.size[0]}x{video.size[1]} at {video.rate:.4g} fps"
        self._playback = Playback(video.frames(), 1 / video.rate)
        self._played_at: float | None = None
        self._ends_at: float | None = None
        self._needs_attempt, self._has_attempt = settings.wait_for_referee, False
        self._ports.subscribe(topics.TASK_STATUS, self._on_attempt)
        self._ports.log(f"{video.path.name}: {self._mode}")
        self._ports.on_shutdown(self._close_file)
        self._ports.every(1 / video.rate, self._play)
        self._ports.every(HEARTBEAT_PERIOD, self._report_file)
        self._report_file()

    def _play(self) -> None:
        if self._awaited():
            return
        now, steady = self._ports.now(), self._ports.steady()
        if image := self._playback.take(steady):
            self.send(dataclasses.replace(image, stamp=now - (steady - image.stamp)))
            self._meter.add(steady)
            self._played_at = steady
            self._playback.prepare()
        elif self._playback.ended and self._ends_at is None:
            refereed = self._ports.count_publishers(topics.TASK_STATUS) > 0
            awaits = refereed and not self._has_attempt
            self._ends_at = steady + (_REFEREE_TIMEOUT if awaits else _DRAIN_SECONDS)
        elif self._ends_at is not None and steady >= self._ends_at:
            self._ports.log("the video has ended")
            self._ports.finish()

    def _awaited(self) -> str:
        """Name who keeps the first frame from being played."""
        if self._played_at is not None:
            return ""
        if not self.tracker_listens():
            return "the hand tracker"
        return "the referee" if self._needs_attempt and not self._has_attempt else ""

    def _on_attempt(self, _status: TaskStatus) -> None:
        self._has_attempt = True
        if self._ends_at is not None:
            self._ends_at = min(self._ends_at, self._ports.steady() + _DRAIN_SECONDS)

    def _report_file(self) -> None:
        state = f"waiting for {awaited}" if (awaited := self._awaited()) else "playing"
        rate = self._meter.rate(self._ports.steady())
        values = {"mode": self._mode, "fps": f"{rate:.1f}"}
        if self._played_at is not None and (damage := self._video.damage):
            message = "the video is damaged; playing the frames that remain"
            self._ports.report(Level.WARN, message, **values, damage=damage)
        else:
            self._ports.report(Level.OK, state, **values)

    def _close_file(self) -> None:
        self._video.close()
        if damage := self._video.damage:
            self._ports.log(damage, Level.WARN)


class _RosCamera(CameraNode):
    """The camera on ROS. It adds JPEG for other hosts, and finds the tracker by name."""

    _ports: "RosPorts"

    def __init__(self, ports: "RosPorts", settings: CameraSettings) -> None:
        from lapsim_ros.runtime.ros.jpeg_publisher import JpegPublisher

        self._jpegs = JpegPublisher(ports)
        super().__init__(ports, settings)
        keep_off_the_trackers_core()

    def send(self, image: Image) -> None:
        if self._images.has_listeners():
            super().send(image)
        if self._jpegs.has_listeners():
            self._jpegs.publish(jpeg_of(image.pixels), image.stamp)

    def tracker_listens(self) -> bool:
        """Look for a node that reads pictures and publishes hands; the viewer only reads them."""
        node = self._ports.node
        writers = node.get_publishers_info_by_topic(node.resolve_topic_name(topics.HANDS.name))
        trackers = {(writer.node_namespace, writer.node_name) for writer in writers}
        return any(
            (reader.node_namespace, reader.node_name) in trackers
            for topic in (topics.CAMERA_IMAGE.name, topics.CAMERA_JPEG)
            for reader in node.get_subscriptions_info_by_topic(node.resolve_topic_name(topic))
        )


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    cv2.setNumThreads(1)  # its workers would take the core that hand tracking needs
    return run_node("camera", CameraSettings, _RosCamera)


if __name__ == "__main__":
    raise SystemExit(main())
