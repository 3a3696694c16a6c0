"""The `hand_tracker` node: `camera/image_raw` to `hands`."""

import dataclasses
import time
from typing import TYPE_CHECKING

import cv2

from lapsim_ros.core import topics
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import HEARTBEAT_PERIOD, Level
from lapsim_ros.core.types.standard import Image
from lapsim_ros.runtime.priority import keep_to_the_trackers_core
from lapsim_ros.vision.quiet import quieten_opencv
from lapsim_ros.vision.timing import FrameMeter, StampRepair
from lapsim_ros.vision.tracker import HandTracker
from lapsim_ros.vision.tracker_settings import HandTrackerSettings

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_FIRST_PICTURE_SECONDS = 5.0
_SILENCE_SECONDS = 2.0
_NO_PICTURES = f"no pictures on {topics.CAMERA_IMAGE.name}; check the camera or its driver"


class HandTrackerNode:
    """Tracks hands in the camera's pictures, skipping those that it has no time for."""

    def __init__(self, ports: Ports, settings: HandTrackerSettings) -> None:
        self._ports = ports
        # First, since a video file starts to play as soon as this node is seen to listen.
        self._tracker = HandTracker(settings)
        self._hands = ports.publisher(topics.HANDS)
        self._stamps = StampRepair()
        self._meter = FrameMeter()
        self._overdue_at = ports.steady() + _FIRST_PICTURE_SECONDS
        self._trouble = self._silence = "" if settings.pictures_may_stop else _NO_PICTURES
        ports.on_shutdown(self._tracker.close)
        ports.every(HEARTBEAT_PERIOD, self._report)
        self.listen(settings)

    def listen(self, settings: HandTrackerSettings) -> None:  # noqa: ARG002 - for overriders
        """Subscribe to the camera."""
        self._ports.subscribe(topics.CAMERA_IMAGE, self.on_image)

    def on_image(self, image: Image) -> None:
        """Track a picture and publish its hands."""
        started, steady = time.perf_counter(), self._ports.steady()
        stamp = self._stamps.usable(image.stamp, self._ports.now(), steady)
        runs = self._tracker.network_runs
        self._hands.publish(self._tracker.track(dataclasses.replace(image, stamp=stamp)))
        cost = time.perf_counter() - started
        self._tracker.prepare()
        self._meter.add(steady, cost, self._tracker.network_runs - runs)
        self._overdue_at, self._trouble = steady + _SILENCE_SECONDS, self._silence

    def on_unreadable(self, cause: str) -> None:
        """Note why a picture could not be read, to be reported if no good one follows."""
        self._trouble = f"cannot read the camera's pictures: {cause}"

    def _report(self) -> None:
        steady = self._ports.steady()
        rate = self._meter.rate(steady)
        values = {
            "fps": f"{rate:.1f}",
            "frame_ms": f"{self._meter.cost(steady) * 1000:.1f}",
            "network_runs_per_frame": f"{self._meter.network_runs(steady):.2f}",
        }
        if steady < self._overdue_at or not self._trouble:
            self._ports.report(Level.OK, "tracking" if rate else "waiting for pictures", **values)
        else:
            self._ports.report(Level.ERROR, self._trouble, **values)


class _RosHandTracker(HandTrackerNode):
    """The tracker on ROS. It reads any driver: raw or compressed, reliable or best effort."""

    _ports: "RosPorts"

    def listen(self, settings: HandTrackerSettings) -> None:
        from lapsim_ros.runtime.ros.camera_feed import CameraFeed

        CameraFeed(self._ports, self.on_image, self.on_unreadable, settings.image_transport)
        keep_to_the_trackers_core()


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    quieten_opencv()
    cv2.setNumThreads(1)  # its workers cost more than they save on pictures this small
    return run_node("hand_tracker", HandTrackerSettings, _RosHandTracker)


if __name__ == "__main__":
    raise SystemExit(main())
