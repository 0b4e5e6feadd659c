import numpy as np
import pytest
import shapely

from tumble import InputError
from tumble.world.bodies.polygon import MAX_CORNERS, area_properties, convex_pieces, simple_outline

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
ELL = np.array([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], float)


def regular(count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def turned(points, angle):
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def star(rng):
    count = rng.integers(4, 40)
    return regular(count) * rng.uniform(0.1, 1, (count, 1))


def blocks(rng):
    """The outline of a random walk over tiles: full of collinear and cocircular corners."""
    moves = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[rng.integers(4, size=40)]
    tiles = [shapely.box(x, y, x + 1.25, y + 1.25) for x, y in moves.cumsum(axis=0)]
    return np.array(shapely.union_all(tiles).exterior.coords)


def turns(ring):
    edge = np.roll(ring, -1, axis=0) - ring
    following = np.roll(edge, -1, axis=0)
    return edge[:, 0] * following[:, 1] - edge[:, 1] * following[:, 0]


@pytest.mark.parametrize("make", [star, blocks])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (500, 0), (1, 1e5)])
def test_pieces_are_convex_and_tile_the_outline(make, scale, shift):
    rng = np.random.default_rng(0)
    for _ in range(12):
        points = turned(make(rng), rng.choice([0, rng.uniform(0, 6)]))[:: rng.choice([1, -1])]
        expected = shapely.Polygon(points)
        outline = simple_outline(points * scale + shift)
        area, centroid, _ = area_properties(outline)
        assert area / scale**2 == pytest.approx(expected.area, rel=1e-9)
        assert (centroid - shift) / scale == pytest.approx(expected.centroid.coords[0], abs=1e-9)

        pieces = convex_pieces(outline)
        assert all((turns(piece) > 0).all() for piece in pieces)
        assert len(pieces) <= 2 * (turns(outline) < 0).sum() + 1
        tiles = [shapely.Polygon((piece - shift) / scale) for piece in pieces]
        assert sum(tile.area for tile in tiles) == pytest.approx(expected.area, rel=1e-8)
        probes = shapely.points(rng.uniform(points.min(axis=0), points.max(axis=0), (200, 2)))
        assert (sum(tile.contains(probes) for tile in tiles) == expected.contains(probes)).all()


def test_accepts_just_the_outlines_that_shapely_finds_valid():
    rng = np.random.default_rng(1)
    for _ in range(400):
        points = rng.integers(0, 5, (rng.integers(3, 7), 2)).astype(float)
        if shapely.Polygon(points).is_valid:
            assert area_properties(simple_outline(points))[0] == shapely.Polygon(points).area
        else:
            with pytest.raises(InputError):
                simple_outline(points)


def test_repeated_and_collinear_points_are_not_corners():
    points = np.array([(0.5, 0), (1, 0), (1, 0), (1, 0.3), (1, 1), (0, 1), (0, 0), (0.5, 1e-17)])
    assert sorted(simple_outline(points).tolist()) == sorted(SQUARE.tolist())


@pytest.mark.parametrize("shift", [0, 1e7])
def test_second_moment_of_an_ell_is_that_of_its_two_rectangles(shift):
    area, centroid, moment = area_properties(ELL + shift)
    foot = 3 * (3**2 + 1) / 12 + 3 * (0.4**2 + 0.6**2)
    upright = 2 * (2**2 + 1) / 12 + 2 * (0.6**2 + 0.9**2)
    assert (area, moment) == pytest.approx((5, foot + upright), rel=1e-13)
    assert centroid - shift == pytest.approx([1.1, 1.1], abs=1e-8)


def test_a_convex_outline_is_one_piece():
    assert len(convex_pieces(simple_outline(regular(MAX_CORNERS)))) == 1


@pytest.mark.parametrize("angle", [0, 0.3, 2])
def test_a_cross_is_a_bar_and_two_squares(angle):
    arm = np.array([(1, -1), (3, -1), (3, 1)], float)
    cross = np.concatenate([turned(arm, angle + quarter * np.pi / 2) for quarter in range(4)])
    pieces = convex_pieces(simple_outline(cross))
    assert sorted(area_properties(piece)[0] for piece in pieces) == pytest.approx([4, 4, 12])
    assert [len(piece) for piece in pieces] == [4, 4, 4]


def test_a_curved_band_is_cut_across_not_along():
    arc = regular(40)[:21]
    pieces = convex_pieces(simple_outline(np.concatenate([arc, 0.8 * arc[::-1]])))
    assert [len(piece) for piece in pieces] == [4] * 20


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (SQUARE[:2], "at least 3 corners, not 2"),
        ([(1, 1)] * 4, "no area"),
        ([(0, 0), (0.3, 0.1), (0.9, 0.3), (0.6, 0.2)], "no area"),
        (SQUARE[[0, 2, 1, 3]], r"crosses itself: the edge from points\[0\] = \(0, 0\).*in order"),
        (regular(5)[[0, 2, 4, 1, 3]], "crosses itself"),
        ([(0, 0), (4, 0), (4, 2), (2, 0), (0, 2)], r"touches itself: points\[3\] = \(2, 0\)"),
        ([(0, 0), (2, 0), (1, 0), (1, 1)], "touches itself"),
        (regular(MAX_CORNERS + 1), "1001 corners and the limit is 1000"),
    ],
)
def test_bad_outlines_are_refused(points, message):
    with pytest.raises(InputError, match=message):
        simple_outline(np.array(points, float))
