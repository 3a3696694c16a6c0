"""Shapes as `visualization_msgs/MarkerArray`, and frames as transforms."""

from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import Pose, Transform, TransformStamped, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from lapsim_ros.core.conversions.convert import Converter
from lapsim_ros.core.geometry.shapes import centre_line
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.markers import Frame, Lines, Solid
from lapsim_ros.core.types.model import Rgba, ShapeKind

_TYPES = {
    ShapeKind.BOX: Marker.CUBE,
    ShapeKind.ELLIPSOID: Marker.SPHERE,
    ShapeKind.CYLINDER: Marker.CYLINDER,
    ShapeKind.TORUS: Marker.LINE_STRIP,
}
_LIFETIME = 2  # s, after which RViz drops the objects of an attempt that had more


def marker_array(things: Iterable[Solid | Lines], converter: Converter) -> Any:
    """Return markers in the fixed frame. Their stamp is zero, so they need no transform."""
    header = converter.header(0.0)
    markers = []
    for thing in things:
        marker = _solid(thing, converter) if isinstance(thing, Solid) else _lines(thing, converter)
        marker.header, marker.ns, marker.lifetime.sec = header, thing.group, _LIFETIME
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


def _solid(solid: Solid, converter: Converter) -> Any:
    shape = solid.shape
    position, orientation = map(converter.to_message, (shape.position, shape.orientation))
    line = centre_line(shape).tolist() if shape.kind is ShapeKind.TORUS else []
    return Marker(
        id=solid.number,
        type=_TYPES[shape.kind],
        pose=Pose(position=position, orientation=orientation),
        scale=_vector(Point(shape.size.z, 0.0, 0.0) if line else shape.size),
        color=_colour(shape.rgba),
        points=[converter.to_message(Point(*point)) for point in line],
    )


def _lines(lines: Lines, converter: Converter) -> Any:
    return Marker(
        type=Marker.LINE_LIST,
        scale=_vector(Point(2 * lines.radius, 0.0, 0.0)),
        color=_colour(lines.rgba),
        points=[converter.to_message(point) for ends in lines.ends for point in ends],
    )


def _colour(rgba: Rgba) -> Any:
    return ColorRGBA(**dict(zip("rgba", map(float, rgba), strict=False)))


def _vector(point: Point) -> Any:
    return Vector3(x=float(point.x), y=float(point.y), z=float(point.z))
