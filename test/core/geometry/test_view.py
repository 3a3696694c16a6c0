import numpy as np
import pytest

from lapsim_ros.core.geometry.view import board_plane, view_planes, workspace_planes
from lapsim_ros.core.types.basics import Point


def seen_at(description, right, up):
    """Return a point that a 48 mm lens images this many millimetres off the sensor's centre."""
    eye = np.array(description.camera_position)
    forward = np.array(description.camera_target) - eye
    forward /= np.linalg.norm(forward)
    x_axis = np.array([1.0, 0.0, 0.0])
    ray = 48 * forward + right * x_axis + up * np.cross(x_axis, forward)
    return Point(*(eye + 0.004 * ray))


@pytest.mark.parametrize(
    ("edge", "right", "up"), [(0, -18, 0), (1, 18, 0), (2, 0, -13.5), (3, 0, 13.5)]
)
def test_the_frustum_is_92_percent_of_the_picture(description, edge, right, up):
    inset, whole = view_planes(description)[edge], view_planes(description, 1.0)[edge]
    assert inset.distance(seen_at(description, 0.92 * right, 0.92 * up)) == pytest.approx(0)
    assert whole.distance(seen_at(description, right, up)) == pytest.approx(0)
    assert inset.distance(description.camera_target) > 0


def test_the_workspace_has_the_reference_bounds(description):
    planes = (board_plane(description), *workspace_planes(description))
    distances = [plane.distance(Point(0.0, 0.0, 0.0)) for plane in planes]
    assert distances == pytest.approx([0.112, 0.053, 0.053, 0.001, 0.085, -0.03005473])
