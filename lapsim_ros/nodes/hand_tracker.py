"""The `hand_tracker` process."""

import cv2

from lapsim_ros.nodes.parts.hand_tracker import HandTrackerNode
from lapsim_ros.runtime.priority import keep_to_the_trackers_core
from lapsim_ros.runtime.ros.camera_feed import CameraFeed
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.vision.quiet import quieten_opencv
from lapsim_ros.vision.tracker_settings import HandTrackerSettings


class _RosHandTracker(HandTrackerNode):
    """Takes pictures from any driver: raw or compressed, reliable or best effort."""

    _ports: RosPorts

    def listen(self, settings: HandTrackerSettings) -> None:
        CameraFeed(self._ports, self.on_image, self.on_unreadable, settings.image_transport)
        keep_to_the_trackers_core()


def main() -> int:
    """Run the node."""
    quieten_opencv()
    cv2.setNumThreads(1)  # its workers cost more than they save on pictures this small
    return run_node("hand_tracker", HandTrackerSettings, _RosHandTracker)


if __name__ == "__main__":
    raise SystemExit(main())
