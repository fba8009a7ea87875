import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from meshes import SQUARE, SQUARE_FACES, plain, quarters, view

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.camera import VIEWS_DEG, Framing, camera_distance
from gazerig.stimuli.render.model import BLEND, Part, build_model

RED, GREEN, BLUE, WHITE = np.array([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)], float)


def ball(centre=(0, 0, 0), radius=1, colour=WHITE, subdivisions=3):
    mesh = trimesh.creation.icosphere(subdivisions, radius)
    return Part(np.asarray(mesh.vertices) + centre, np.asarray(mesh.faces), colour)


def cast_rays(model, framing, degrees):
    """The face that each of a pixel's nine rays meets first, or -1 (Möller and Trumbore)."""
    (width, height), angle = framing.size_px, np.radians(degrees)
    back, right = np.array([[np.sin(angle), 0, np.cos(angle)], [np.cos(angle), 0, -np.sin(angle)]])
    y, x = (np.indices((3 * height, 3 * width)) + 0.5) / 3
    scale = 2 * np.tan(np.radians(framing.fov_deg / 2)) / height
    rays = np.multiply.outer(x - width / 2, right) + np.multiply.outer(height / 2 - y, (0, 1, 0))
    rays = rays * scale - back
    nearest, hit = np.full(x.shape, np.inf), np.full(x.shape, -1)
    for face, (a, b, c) in enumerate(model.positions[model.faces].astype(float)):
        origin, p = back * camera_distance(model, framing) - a, np.cross(rays, c - a)
        q, det = np.cross(origin, b - a), p @ (b - a)
        u, v, t = p @ origin / det, rays @ q / det, q @ (c - a) / det
        first = (u >= 0) & (v >= 0) & (u + v <= 1) & (t < nearest)
        nearest[first], hit[first] = t[first], face
    return hit.reshape(height, 3, width, 3)


@given(st.integers(0, 10**6), st.sampled_from(VIEWS_DEG), st.sampled_from([0.5, 0.9, 2.5]))
def test_mask_and_hidden_surfaces_equal_a_ray_caster(seed, degrees, fill):
    corners = np.random.default_rng(seed).normal(size=(3, 3, 3))
    parts = zip(corners, (RED, GREEN, BLUE), strict=True)
    model = build_model([Part(each, np.array([[0, 1, 2]]), colour) for each, colour in parts])
    framing = Framing(size_px=(40, 54), fill=fill)
    (picture, mask), hit = view(model, degrees, framing), cast_rays(model, framing, degrees)
    np.testing.assert_array_equal(mask, (hit >= 0).any(axis=(1, 3)))
    assert (picture[~mask] == 128).all()
    for face in range(3):
        assert (picture[(hit == face).all(axis=(1, 3))].argmax(axis=1) == face).all()


def test_a_fine_mesh_has_no_cracks_and_the_outline_of_a_sphere():
    model, framing = build_model([ball(colour=RED, subdivisions=5)]), Framing(size_px=(200, 120))
    picture, mask = view(model, 90, framing)
    radius = np.hypot(*(np.indices(mask.shape).T - (59.5, 99.5)).T)
    assert mask[radius < 54].all()
    assert not mask[radius > 54.5].any()
    assert picture[radius < 53.3, 1].max() < 60, "a crack would let the grey through"
    edge = picture[(radius > 53.5) & (radius < 54.4), 1]
    assert len(np.unique(edge)) >= 8, "the outline is antialiased"


def test_cameras_go_anticlockwise_at_one_distance_with_the_same_light():
    places = [(0, 0, 2), (2, 0, 0), (0, 0, -2), (-2, 0, 0)]
    colours = (RED, GREEN, BLUE, WHITE)
    model = build_model([ball(at, 1, colour) for at, colour in zip(places, colours, strict=True)])
    shots = [view(model, degrees) for degrees in VIEWS_DEG]
    centres = np.array([picture[24, 32] for picture, _ in shots], int)
    np.testing.assert_array_equal(centres > 128, np.array(colours)[:, :3])
    assert np.ptp(centres.max(axis=1)) <= 2
    assert np.ptp([mask.sum() for _, mask in shots]) <= 4


@pytest.mark.parametrize(("extent", "axis"), [((1, 1, 5), 0), ((1, 3, 1), 1)])
def test_the_largest_view_reaches_the_fill(extent, axis):
    box = trimesh.creation.box(extent)
    model = build_model([Part(np.asarray(box.vertices) + 4e6, np.asarray(box.faces), WHITE)])
    framing = Framing(size_px=(200, 100), fill=0.8)
    spans = [view(model, degrees, framing)[1].any(axis=axis).mean() for degrees in VIEWS_DEG]
    assert max(spans) == pytest.approx(0.8, abs=0.011)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_the_up_axis_points_up_and_nothing_is_mirrored(up):
    top = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    picture, _ = view(build_model([ball(top, 1, RED), ball(-top, 1, BLUE)], up=up))
    assert (picture[13, 32].argmax(), picture[35, 32].argmax()) == (0, 2)
    corners = np.vstack([np.zeros(3), np.eye(3)])
    turned = build_model([Part(corners, None, WHITE)], up=up).positions
    assert np.linalg.det(turned[1:] - turned[0]) > 0


def test_a_point_cloud_is_closed_and_lit_like_its_mesh():
    points = np.random.default_rng(0).normal(size=(20_000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    cloud, cloud_mask = view(build_model([Part(points.repeat(2, axis=0), None, GREEN)]))
    mesh, mesh_mask = view(build_model([ball(colour=GREEN)]))
    assert (cloud_mask & mesh_mask).sum() / (cloud_mask | mesh_mask).sum() > 0.95
    inner = np.s_[10:38, 18:46]
    assert abs(cloud[inner].astype(int) - mesh[inner]).mean() < 2


@pytest.mark.parametrize("normals", [None, [0, 0, 1], [0, 0, -1], [1, 0, 0], [0, 0, 0]])
@pytest.mark.parametrize("winding", [1, -1])
def test_light_does_not_depend_on_winding_or_on_wrong_normals(normals, winding):
    given_normals = None if normals is None else np.tile(normals, (4, 1))
    shot = view(build_model([Part(SQUARE, SQUARE_FACES[:, ::winding], RED, given_normals)]))
    np.testing.assert_array_equal(shot[0], view(build_model([Part(SQUARE, SQUARE_FACES, RED)]))[0])


def test_a_texture_keeps_its_perspective():
    corners = SQUARE + np.outer(SQUARE[:, 0], (0, 0, 1))
    halves = np.uint8([RED, BLUE] * 2).reshape(2, 2, 4).repeat(64, axis=1) * 255
    part = Part(corners, SQUARE_FACES, WHITE, uv=(SQUARE[:, :2] + 1) / 2, texture=halves)
    picture, _ = view(build_model([part]), 0, Framing(size_px=(64, 48), fov_deg=70))
    assert picture[24, 30:34].argmax(axis=1).tolist() == [0, 0, 2, 2]


def test_see_through_faces_mix_with_what_is_behind():
    glass = Part(SQUARE, SQUARE_FACES, np.array([1, 0, 0, 4 / 9]), cutoff=BLEND)
    wall = Part(SQUARE - (0, 0, 0.1), SQUARE_FACES, BLUE)
    red, green, blue = view(build_model([glass, wall]))[0][24, 32] ** 2.2
    assert red / blue == pytest.approx(4 / 5, abs=0.05)
    assert green < 0.1 * red


def test_unused_and_broken_vertices_do_not_upset_the_framing():
    corners = np.vstack([SQUARE, [(900, 0, 0), (np.nan, 0, 0)]])
    shot = view(build_model([Part(corners, np.vstack([SQUARE_FACES, (0, 1, 5)]), RED)]))
    assert quarters(shot) == plain("red")
    np.testing.assert_array_equal(shot[1], view(build_model([Part(SQUARE, SQUARE_FACES, RED)]))[1])


@pytest.mark.parametrize(
    "option", [{"fill": 0}, {"fill": np.nan}, {"size_px": (9000, 99)}, {"background": 256}]
)
def test_framing_out_of_range_is_refused(option):
    with pytest.raises(GazerigError, match="Give a value from"):
        Framing(**option)
