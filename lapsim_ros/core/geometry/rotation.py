"""Unit quaternions in plain floats, which are faster than small arrays."""

import math

from lapsim_ros.core.types.basics import Point, Quaternion


def inverse(q: Quaternion) -> Quaternion:
    """Return the opposite rotation."""
    return Quaternion(-q.x, -q.y, -q.z, q.w)


def compose(a: Quaternion, b: Quaternion) -> Quaternion:
    """Return the rotation by `b` and then by `a`."""
    return Quaternion(
        x=a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        y=a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        z=a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        w=a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    )


def rotate(q: Quaternion, vector: Point) -> Point:
    """Return a rotated vector."""
    return Point(*compose(compose(q, Quaternion(*vector, w=0.0)), inverse(q))[:3])


def axes(q: Quaternion) -> tuple[Point, Point, Point]:
    """Return where a rotation takes x, y and z."""
    x, y, z, w = q
    return (
        Point(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        Point(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        Point(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )


def upward_axis(q: Quaternion) -> Point:
    """Return a body's z axis, taking the end that does not point down."""
    x, y, z = axes(q)[2]
    return Point(x, y, z) if z >= 0 else Point(-x, -y, -z)


def levelled(q: Quaternion, most: float) -> Quaternion:
    """Return a flat body's attitude turned towards lying flat, by `most` radians at most."""
    axis = upward_axis(q)
    lean = math.hypot(axis.x, axis.y)
    if lean == 0:
        return q
    half = min(math.atan2(lean, axis.z), most) / 2
    scale = math.sin(half) / lean
    return compose(Quaternion(scale * axis.y, -scale * axis.x, 0.0, math.cos(half)), q)
