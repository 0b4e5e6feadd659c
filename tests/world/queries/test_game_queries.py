"""Seams, the filters of a cast body, every hit, and the nearest point."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from hypothesis import given
from pytest import approx

import tumble as tb
from tests.world.queries.test_queries import SEEDS, clutter, gaps, turned


def tiled_floor(tile, angle=0.0, stepped=False, rows=2):
    """Its top runs from the origin. The lower rows are the older, so they would win a tie."""
    world = tb.World()
    centres = [(i + 0.5, -j - 0.5) for j in reversed(range(rows)) for i in range(40)]
    world.add_boxes(turned(centres, angle) * tile, (tile, tile), kind="static", angle=angle)
    if stepped:
        world.step()
    return world, turned([(i, 0) for i in range(5, 35)], angle) * tile, turned((0, 1), angle)


@pytest.mark.parametrize("stepped", [False, True])
@pytest.mark.parametrize("angle", [0, 0.3, math.pi / 2])
@pytest.mark.parametrize("tile", [1e-3, 0.1, 0.3, 32, 7e4])
def test_rays_and_shapes_meet_seams_with_the_outer_normal(tile, angle, stepped):
    world, seams, up = tiled_floor(tile, angle, stepped)
    corner = turned((0.35, 0.35), angle) * tile
    for way in turned([(0, 4), (4, 4), (-3, 1), (4, 0.1)], angle) * tile:
        for hits, fraction in [
            (world.raycast(seams + way, seams - way), 0.5),
            (world.raycast(seams, seams - way), 0),
            (
                world.cast_box(seams + corner + way, seams + corner - way, [0.7 * tile] * 2, angle),
                0.5,
            ),
            (world.cast_circle(seams + tile * up + way, seams + tile * up - way, tile), 0.5),
        ]:
            assert hits.normal @ up == approx(1)
            assert hits.fraction == approx(fraction, abs=1e-7)
        assert world.raycast(seams[7] + way, seams[7] - way).normal == approx(up)
        inside = world.raycast(seams - 0.5 * tile * up, seams - way)
        assert not inside.fraction.any()
        assert not inside.normal.any()


def test_a_ray_into_a_hollow_corner_hits_no_buried_tile():
    world = tb.World()
    buried = world.add_box((0.05, 0.05), (0.1, 0.1), kind="static")
    world.add_boxes([(0.15, 0.05), (0.05, 0.15)], (0.1, 0.1), kind="static")
    hit = world.raycast((0.4, 0.4), (0, 0))
    assert hit.body != buried
    assert hit.point == approx((0.1, 0.1))


def test_an_edge_is_bare_to_a_query_that_leaves_its_neighbour_out():
    world = tb.World()
    left, _ = world.add_boxes([(-1, 0), (1, 0)], (2, 2), kind="static")
    assert world.raycast((0, 0), (1, 0), ignore=left).normal == approx((-1, 0))
    left.enabled = False
    assert world.raycast((0, 0), (1, 0)).normal == approx((-1, 0))
    world.remove(left)
    assert world.raycast((0, 0), (1, 0)).normal == approx((-1, 0))


@pytest.mark.parametrize("form", ["box", "circle"])
def test_a_body_that_comes_down_gently_on_tiles_meets_their_top(form):
    world, _, up = tiled_floor(1.0)
    body = world.add_box((0, 0), (1, 1)) if form == "box" else world.add_circle((0, 0), 0.5)
    for x in np.linspace(5, 6, 21):
        body.position = (x, 0.501)
        assert world.cast_body(body, (x + 10, 0.48)).normal == approx(up)
        body.position = (x, 0.2)
        assert world.cast_body(body, (x + 10, 0.2)).normal == approx(up)


def test_a_batchs_rays_meet_seams_too():
    world, seams, _ = tiled_floor(0.1)
    hits = tb.Batch(world, count=2).raycast([seams + 0.4], [seams - 0.4])
    assert hits.normal[..., 1] == approx(1)


@pytest.mark.parametrize("size", [0.01, 1, 50])
@pytest.mark.parametrize(
    ("own", "other", "way", "stopped"),
    [
        ({}, {}, 1, True),
        ({"ignores": "ghost"}, {"layer": "ghost"}, 1, False),
        ({"layer": "ghost"}, {"ignores": "ghost"}, 1, False),
        ({"group": 1}, {"group": 1}, 1, False),
        ({"group": 1}, {"group": 2}, 1, True),
        ({"sensor": True}, {}, 1, False),
        ({}, {"one_way": True}, 1, False),
        ({}, {"one_way": True}, -1, True),
        ({"one_way": True}, {}, 1, True),
        ({"one_way": True}, {}, -1, False),
    ],
)
def test_a_cast_body_passes_what_it_passes_in_a_step(own, other, way, stopped, size):
    world = tb.World(gravity=0)
    world.add_box((0, 2 * way * size), (2 * size, 0.2 * size), kind="static", **other)
    ball = world.add_circle((0, 0), 0.3 * size, velocity=(0, 4 * way * size), **own)
    assert (world.cast_body(ball, ball.velocity) is not None) == stopped
    world.step(1.0)
    assert (abs(ball.position[1]) < 2 * size) == stopped


def test_a_cast_body_passes_one_way_curves_and_what_it_is_joined_to():
    world = tb.World(gravity=0)
    arc = world.add_arc((0, 0), 2, 45, 135, one_way=True)
    ball, crate = world.add_circle((0, 0), 0.3), world.add_box((0, -3), (1, 1))
    assert world.cast_body(ball, (0, 4)) is None
    assert world.cast_body(world.add_circle((0, 5), 0.3), (0, 1)).body == arc
    rope = world.add_rope(ball, crate)
    for _ in range(2):
        assert world.cast_body(ball, (0, -4)) is None
        world.step()
    world.remove(rope)
    assert world.cast_body(ball, (0, -4)).body == crate


@given(SEEDS)
def test_every_hit_is_the_first_once_the_others_are_left_out(seed):
    world, random = clutter(seed)
    start, end = random.uniform(-6, 9, (2, 2))
    for cast, size in ((world.raycast, ()), (world.cast_circle, (0.3,))):
        passed = []
        for hit in cast(start, end, *size, every=True):
            first = cast(start, end, *size, ignore=passed)
            assert (hit.body, hit.fraction, *hit.point) == (
                first.body,
                first.fraction,
                *first.point,
            )
            passed.append(hit.body)
        assert cast(start, end, *size, ignore=passed) is None


@given(SEEDS)
def test_the_nearest_point_agrees_with_shapely(seed):
    world, random = clutter(seed)
    points = random.uniform(-6, 9, (3, 2))
    for point, same in zip(points, world.nearest(np.tile(points, (50, 1))), strict=False):
        hit, gap = world.nearest(point), max(gaps([shapely.Point(point)], 0, world.bodies).min(), 0)
        assert hit.distance == same.distance == approx(gap)
        assert hit.point + gap * hit.normal == approx(point)
        assert gaps([shapely.Point(hit.point)], 0, [hit.body])[0] < 1e-9
        assert (world.nearest(point, within=0.99 * gap) is None) == (gap > 0)


def test_the_nearest_point_of_an_arc_and_of_nothing():
    world = tb.World()
    assert world.nearest((0, 0)) is None
    world.add_arc((0, 0), 5)
    assert world.nearest((0.6, 0.8)).point == approx((3, 4), abs=1e-4)


def test_hits_name_the_part():
    world = tb.World()
    body = world.add_compound([world.add_circle((x, 0), 0.4) for x in range(4)])
    loose = body.remove_part(body.parts[0])
    hits = world.raycast((-9, 0), (9, 0), every=True)
    assert [hit.part for hit in hits] == [None, *body.parts]
    assert hits[0].body == loose
    assert world.raycast((2, 5), (2, 0)).part == world.nearest((2, 5)).part == body.parts[1]
    assert world.cast_circle((3, 5), [(3, 0)], 0.1)[0].part == body.parts[2]


def test_single_rays_take_any_pair_from_any_thread_in_a_world_of_any_size():
    world = tb.World(gravity=0)
    world.add_circles([(3 * x, 0) for x in range(1500)], 1, kind="static")
    world.step()

    def drop(x):
        return [world.raycast(kind((3 * x, 5 + x)), (3 * x, 0)).distance for kind in pairs]

    pairs = tuple, list, np.array, np.float32
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(drop, range(100))) == [[approx(4 + x)] * 4 for x in range(100)]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda w: w.raycast((0, "1"), (1, 1)), r"start\[1\] is the text"),
        (lambda w: w.raycast({0, 1}, (1, 1)), "start is"),
        (lambda w: w.raycast((0, 0), (math.nan, 1)), r"end\[0\] is nan"),
        (lambda w: w.raycast((0, 0), (10**400, 1)), "end is"),
        (lambda w: w.raycast((0, 0), [(1, 1)], every=True), "one path"),
        (lambda w: w.raycast((0, 0), (1, 1), every="yes"), "every is 'yes'"),
        (lambda w: w.nearest((0, 0), within=-1), "within is -1"),
    ],
)
def test_bad_input_is_named(ask, message):
    with pytest.raises(tb.InputError, match=message):
        ask(tb.World())
