"""What the viewer publishes for other programs, each only while something subscribes."""

from typing import TYPE_CHECKING, Any

from sensor_msgs.msg import CameraInfo
from visualization_msgs.msg import MarkerArray

from lapsim_ros.core import topics
from lapsim_ros.core.conversions import markers
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.geometry.view import camera_matrix
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Image
from lapsim_ros.runtime.ros.ports import RosPorts, message_class, qos
from lapsim_ros.ui import solids
from lapsim_ros.ui.scene_view import scene_view
from lapsim_ros.ui.situation import Situation

if TYPE_CHECKING:
    from lapsim_ros.ui.endoscope.view import View

_IMAGE_SIZE = (640, 480)  # px
_TF_DEPTH = 100  # as tf2's own broadcaster


class Outputs:
    """Publishes the endoscope's picture and `CameraInfo`, markers, and `/tf` where ROS has it."""

    def __init__(self, ports: RosPorts, situation: Situation) -> None:
        self._ports = ports
        self._situation = situation
        self._view: View | None = None
        self._can_draw = True
        self._last_stamp: float | None = None
        node, newest = ports.node, qos(topics.Delivery.NEWEST)
        image_type = message_class(message_type(Image))
        self._images = node.create_publisher(image_type, topics.ENDOSCOPE_IMAGE.name, newest)
        self._infos = node.create_publisher(CameraInfo, topics.ENDOSCOPE_INFO, newest)
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, newest)
        try:
            self._tf_message = message_class("tf2_msgs/msg/TFMessage")
        except ImportError:
            self._tf = None
        else:
            self._tf = node.create_publisher(self._tf_message, "/tf", _TF_DEPTH)

    def publish(self) -> None:
        """Send the current scene to whoever looks."""
        situation, converter = self._situation, self._ports.converter
        scene, description = situation.scene, situation.description
        if scene is None or description is None:
            return
        watched = self._images.get_subscription_count() or self._infos.get_subscription_count()
        if self._can_draw and watched:
            self._publish_image(description, scene.stamp)
        wants_markers = self._markers.get_subscription_count()
        # tf2 complains of a stamp that it has seen before.
        wants_tf = (
            self._tf and self._tf.get_subscription_count() and scene.stamp != self._last_stamp
        )
        if not (wants_markers or wants_tf) or not (view := scene_view(situation, aids=False)):
            return
        if wants_markers:
            self._markers.publish(markers.marker_array(solids.solids(view), converter))
        if self._tf and wants_tf:
            self._last_stamp = scene.stamp
            transforms = markers.transforms(solids.frames(view), scene.stamp, converter)
            self._tf.publish(self._tf_message(transforms=transforms))

    def _publish_image(self, description: Description, stamp: float) -> None:
        if self._view is None:
            from lapsim_ros.ui.endoscope.view import View

            self._view = View(self._situation)
            self._ports.on_shutdown(self._view.close)
        try:
            pixels = self._view.picture(_IMAGE_SIZE)
        except LapsimError as error:  # A subscriber must not end the exercise.
            self._can_draw = False
            self._ports.report(Level.ERROR, str(error))
            return
        if pixels is not None:
            message = self._ports.converter.to_message(Image(stamp=stamp, pixels=pixels))
            message.header.frame_id = self._ports.converter.frame("endoscope")
            self._images.publish(message)
            self._infos.publish(_camera_info(description, message))


def _camera_info(description: Description, image: Any) -> Any:
    """Describe an ideal pinhole, under the picture's own header so that the two pair up."""
    k = camera_matrix(description, image.width, image.height)
    return CameraInfo(
        header=image.header,
        width=image.width,
        height=image.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=k,
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[*k[:3], 0.0, *k[3:6], 0.0, *k[6:], 0.0],
    )
