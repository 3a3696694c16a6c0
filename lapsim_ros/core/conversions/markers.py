"""Shapes as `visualization_msgs/MarkerArray`, and frames as transforms."""

from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import Pose, Transform, TransformStamped, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from lapsim_ros.core.conversions.convert import Converter
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.shapes import Frame, Shape

_TYPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "loop": Marker.LINE_STRIP}
_LIFETIME = 2  # s, after which RViz drops the rings of an attempt that had more


def marker_array(shapes: Iterable[Shape], converter: Converter) -> Any:
    """Return markers in the fixed frame. Their stamp is zero, so they need no transform."""
    header = converter.header(0.0)
    markers = []
    for shape in shapes:
        red, green, blue, alpha = shape.rgba
        position, orientation = map(converter.to_message, (shape.position, shape.orientation))
        marker = Marker(
            header=header,
            ns=shape.group,
            id=shape.number,
            type=_TYPES[shape.kind],
            pose=Pose(position=position, orientation=orientation),
            scale=_vector(shape.size),
            color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
            points=[converter.to_message(point) for point in shape.points],
        )
        marker.lifetime.sec = _LIFETIME
        markers.append(marker)
    return MarkerArray(markers=markers)


def transforms(frames: Iterable[Frame], stamp: float, converter: Converter) -> list[Any]:
    """Return a `geometry_msgs/TransformStamped` from the fixed frame to each frame."""
    return [
        TransformStamped(
            header=converter.header(stamp),
            child_frame_id=converter.frame(frame.name),
            transform=Transform(
                translation=_vector(frame.position),
                rotation=converter.to_message(frame.orientation),
            ),
        )
        for frame in frames
    ]


def _vector(point: Point) -> Any:
    return Vector3(x=float(point.x), y=float(point.y), z=float(point.z))
