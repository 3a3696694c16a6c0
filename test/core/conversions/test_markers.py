from visualization_msgs.msg import Marker

from lapsim_ros.core.conversions import markers
from lapsim_ros.core.conversions.convert import Converter
from lapsim_ros.core.types.basics import Point, Quaternion
from lapsim_ros.core.types.markers import Solid
from lapsim_ros.core.types.model import Shape, ShapeKind
from lapsim_ros.runtime.ros.ports import message_class

PLACE, TURN = Point(0.1, 0.2, 0.3), Quaternion(0.0, 0.6, 0.0, 0.8)


def test_a_marker_keeps_its_shape_and_needs_no_transform():
    size, rgba = Point(2.5, 2.5, 0.5), (1.0, 0.5, 0.0, 1.0)
    torus = Shape(
        name="", kind=ShapeKind.TORUS, position=PLACE, orientation=TURN, size=size, rgba=rgba
    )
    ring = Solid("rings", 3, torus)
    (marker,) = markers.marker_array([ring], Converter(message_class, "bench_2")).markers
    assert (marker.ns, marker.id, marker.type) == ("rings", 3, Marker.LINE_STRIP)
    assert (marker.header.frame_id, marker.header.stamp.sec) == ("bench_2/trainer", 0)
    assert (marker.pose.position.z, marker.pose.orientation.y) == (0.3, 0.6)
    assert (marker.scale.x, marker.color.g, marker.points[4].y) == (0.5, 0.5, 1.0)
