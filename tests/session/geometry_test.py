import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazerig.session import GazerigError, Screen

pixels, mm = st.integers(320, 4000), st.floats(200, 2000)
screens = st.builds(Screen, pixels, pixels, mm, mm, mm)
points = st.tuples(st.floats(-500, 4500), st.floats(-500, 4500))


def ray(screen, point):
    x = (point[0] / screen.width_px - 0.5) * screen.width_mm
    y = (point[1] / screen.height_px - 0.5) * screen.height_mm
    vector = np.array([x, y, screen.distance_mm])
    return vector / np.linalg.norm(vector)


@given(screens, points)
def test_degrees_are_the_fick_rotation_onto_the_point(screen, point):
    azimuth, elevation = screen.to_degrees(*point)
    turn = Rotation.from_euler("YX", [azimuth, -elevation], degrees=True)
    assert turn.apply([0, 0, 1]) == pytest.approx(ray(screen, point), abs=1e-9)
    assert screen.to_pixels(azimuth, elevation) == pytest.approx(point, abs=1e-6)


@given(screens, points, points)
def test_the_angle_is_that_between_two_rays(screen, one, other):
    chord = np.linalg.norm(ray(screen, one) - ray(screen, other))
    expected = np.degrees(2 * np.arcsin(chord / 2))
    assert screen.angle_deg(*one, *other) == pytest.approx(expected, abs=1e-6)


def test_a_measured_distance_is_used_where_there_is_one():
    azimuth, _ = Screen(1000, 1000, 1000, 1000, 500).to_degrees(1000, 500, [np.nan, 500 * 3**0.5])
    assert azimuth == pytest.approx([45, 30])


@pytest.mark.parametrize("distance", [0, -1, np.nan, np.inf])
def test_impossible_geometry_is_refused(distance):
    with pytest.raises(GazerigError, match="distance_mm"):
        Screen(100, 100, 100, 100, distance)
