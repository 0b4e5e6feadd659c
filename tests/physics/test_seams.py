"""Static shapes that abut are one surface, at any size and for any shape that meets them."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb

SCALES = pytest.mark.parametrize("tile", [0.1, 1, 32])
SHAPES = pytest.mark.parametrize("shape", ["box", "circle", "capsule", "hexagon"])


def add(world, shape, at, half, **options):
    """It reaches `half` up and down, and at most that to each side."""
    x, y = at
    if shape == "box":
        return world.add_box(at, (2 * half, 2 * half), **options)
    if shape == "circle":
        return world.add_circle(at, half, **options)
    if shape == "capsule":
        return world.add_capsule((x, y - half / 2), (x, y + half / 2), half / 2, **options)
    corners = [(-0.5, -1), (0.5, -1), (1, 0), (0.5, 1), (-0.5, 1), (-1, 0)]
    return world.add_polygon(np.add(at, half * np.array(corners)), **options)


@SCALES
@SHAPES
@pytest.mark.parametrize("floor", ["tiles", "one-way tiles", "one-way chain"])
@pytest.mark.parametrize("speed", [1, 15])
def test_a_body_slides_over_seams_as_over_one_floor(tile, shape, floor, speed):
    world = tb.World(gravity=30 * tile)
    if floor == "one-way chain":
        world.add_chain([(tile * i, 0) for i in range(40)], one_way=True)
    else:
        world.add_tiles([[1] * 40], tile, one_way=floor != "tiles")
    options = {"velocity": (speed * tile, 0), "friction": 0, "fixed_rotation": True}
    body = add(world, shape, (1.3 * tile, 0.4 * tile), 0.4 * tile, **options)
    world.run(2)
    assert body.position / tile == approx((1.3 + 2 * speed, 0.4), abs=1e-3)


@SCALES
@SHAPES
@pytest.mark.parametrize("push", [1, 8])
def test_a_body_held_against_a_wall_of_tiles_falls_freely(tile, shape, push):
    world = tb.World(gravity=50 * tile)
    world.add_tiles([[1]] * 40, tile, origin=(0, 3 * tile))
    reach = 0.2 if shape == "capsule" else 0.4
    body = add(world, shape, (-reach * tile, 0), 0.4 * tile, friction=0, fixed_rotation=True)
    for _ in range(60):
        body.velocity = (push * tile, body.velocity[1])
        world.step()
    assert body.position[1] == approx(-25 * tile, rel=1e-3)


@SCALES
@pytest.mark.parametrize("offset", [0, 0.0125, -0.1, 0.3])
@pytest.mark.parametrize("radius", [0.2, 0.5, 2])
def test_a_ball_bounces_straight_up_from_a_seam(tile, offset, radius):
    world = tb.World(gravity=60 * tile)
    world.add_tiles(np.ones((2, 8)), tile, origin=(-4 * tile, 0), friction=0)
    ball = world.add_circle((offset * tile, 13 * tile), radius * tile, restitution=0.8)
    world.run(0.75)
    assert ball.velocity[1] > 0
    assert abs(ball.velocity[0]) < 1e-6 * 40 * tile


@SCALES
@SHAPES
@pytest.mark.parametrize("depth", [-0.2, 0.1, 0.35])
def test_a_body_made_across_two_tiles_comes_out_on_top(tile, shape, depth):
    world = tb.World(gravity=10 * tile)
    world.add_tiles([[1] * 6], tile, origin=(-3 * tile, 0))
    body = add(world, shape, (0.05 * tile, -depth * tile), 0.4 * tile, fixed_rotation=True)
    world.run(4)
    assert body.position[1] / tile == approx(0.4, abs=0.01)


@SCALES
@SHAPES
def test_the_edges_that_a_removed_tile_bares_are_walls(tile, shape):
    world = tb.World(gravity=0)
    tiles = world.add_tiles(["#####"] * 3, tile)
    world.step()
    tiles.remove(1, 2)
    options = {"velocity": (3 * tile, 0), "restitution": 1, "friction": 0, "fixed_rotation": True}
    body = add(world, shape, tiles.center_of(1, 2), 0.2 * tile, **options)
    run = world.run(1)
    reach = 0.1 if shape == "capsule" else 0.2
    assert np.abs(run[body].position[:, 0] / tile - 2.5).max() <= 0.5 - reach + 1e-3
    assert body.speed == approx(3 * tile, rel=1e-3)


@SCALES
def test_a_sleeping_body_falls_when_its_tile_is_removed(tile):
    world = tb.World(gravity=10 * tile)
    tiles = world.add_tiles(["###", "###"], tile)
    box = world.add_box((1.5 * tile, 0.4 * tile), (0.8 * tile, 0.8 * tile))
    world.run(2)
    tiles.remove(0, 1)
    world.run(2)
    assert box.position / tile == approx((1.5, -0.6), abs=2e-3)


@pytest.mark.parametrize("neighbour", [{"sensor": True}, {"layer": "ghost"}, {"one_way": True}])
def test_an_edge_shared_with_what_a_body_passes_still_stops_it(neighbour):
    world = tb.World(gravity=0)
    world.add_box((0.5, 0), (1, 1), kind="static")
    world.add_box((-0.5, 0), (1, 1), kind="static", **neighbour)
    world.add_circle((9, 9), 0.1, layer="ghost")
    box = world.add_box((-2, 0), (0.4, 0.4), velocity=(3, 0), ignores="ghost")
    world.run(1)
    assert box.position == approx((-0.2, 0), abs=1e-3)


@SHAPES
@pytest.mark.parametrize("push", [0, 5])
def test_a_body_slides_up_the_outside_of_a_square_bend(shape, push):
    world = tb.World(gravity=(push, 0))
    world.add_chain([(0, -9), (0, 0), (9, 0)], friction=0)
    reach = 0.5 if shape == "capsule" else 1
    body = add(world, shape, (-reach, -3), 1, fixed_rotation=True, velocity=(0, 10))
    world.run(0.25)
    assert body.velocity == approx((0, 10), abs=1e-3)


@pytest.mark.parametrize("tile", [0.03, 0.5])
def test_grains_slide_over_seams_as_over_one_floor(tile):
    world = tb.World()
    world.add_tiles(np.ones((2, int(3 / tile))), tile, friction=0)
    sand = world.add_sand((0.1, 0, 0.6, 0.1), radius=0.01, friction=0, velocity=(2, 0), drag=None)
    world.run(0.5)
    assert np.average(sand.velocity[:, 0], weights=sand.radius**2) == approx(2, rel=1e-4)


@SHAPES
@pytest.mark.parametrize("speed", [6, 25, 40])
@pytest.mark.parametrize("start", [0, 0.13, 0.31])
def test_a_body_flies_off_the_crest_of_a_ramp_untouched(shape, speed, start):
    world = tb.World(gravity=0)
    world.add_chain([(-4, -3), (-2, -3), (3, 2), (6, 2)], friction=0)
    lift = {"box": 2, "circle": 2**0.5, "capsule": 0.5 + 0.5**0.5, "hexagon": 1.5}[shape]
    body = add(
        world, shape, (start, start - 1 + lift), 1, fixed_rotation=True, velocity=(speed,) * 2
    )
    world.run(6 / speed, dt=1 / 60)
    assert body.velocity == approx((speed, speed), rel=1e-3)


@pytest.mark.parametrize("friction", [0, 0.1, 0.5])
@pytest.mark.parametrize("brow_deg", [6, 30, 90])
def test_a_crate_slides_off_an_edge_at_any_speed(friction, brow_deg):
    beyond = 3 * np.array([np.cos(np.radians(brow_deg)), -np.sin(np.radians(brow_deg))])
    for speed in np.arange(5, 7, 0.2) if friction == 0.5 else np.arange(2.6, 6, 0.2):
        world = tb.World()
        world.add_chain([(-4, 0), (0, 0), beyond])
        crate = world.add_box((-1.2, 0.5), (1, 1), velocity=(speed, 0), friction=friction)
        for _ in range(60):
            world.step()
        assert crate.position[0] > 0.7
        assert world.missed_tolerance == 0


def test_a_cart_in_a_faceted_bowl_loses_no_more_than_a_finer_tolerance_finds():
    kept = []
    for tolerance in 1e-3, 1e-6:
        world, turns = tb.World(tolerance=tolerance), np.linspace(np.pi, 2 * np.pi, 90)
        world.add_chain(5 * np.c_[np.cos(turns), np.sin(turns) + 1], friction=0)
        cart = world.add_box((0, 0.6), (1, 0.2), velocity=(6, 0))
        for x in -0.5, 0.5:
            world.add_hinge(cart, world.add_circle((x, 0.24), 0.2, velocity=(6, 0)))
        start = world.energy.total
        world.run(4)
        kept.append(world.energy.total / start)
    assert kept[0] == approx(kept[1], abs=0.01)


@pytest.mark.parametrize(("side", "facets"), [(0.7, 180), (0.05, 120), (20, 250)])
def test_a_pile_that_is_pressed_into_a_faceted_wall_slides_on_by_friction_alone(side, facets):
    """Rings of boxes whirl inside a wall, which slows them by μv²/R."""
    world, radius, spin, friction = tb.World(gravity=0), 28 * side, 2.0, 0.1
    turns = np.linspace(0, 2 * np.pi, facets, endpoint=False)
    world.add_chain(radius * np.c_[np.cos(turns), np.sin(turns)], closed=True, friction=friction)
    for ring in range(4):
        orbit = radius - side * (0.56 + 1.02 * ring)
        turns = np.linspace(0, 2 * np.pi, int(6.1 * (orbit / side - 0.5)), endpoint=False)
        out = orbit * np.c_[np.cos(turns), np.sin(turns)]
        world.add_boxes(
            out,
            (side, side),
            angle=turns,
            velocity=spin * out[:, ::-1] * (-1, 1),
            angular_velocity=spin,
            friction=friction,
        )
    start = world.angular_momentum
    for _ in range(60):
        world.step(1 / 60)
    assert world.angular_momentum / start == approx(1 / (1 + friction * spin), rel=0.05)


# Each fills the width and the foot of a unit square, and has a corner where it is cut into pieces.
CONCAVE = {
    "L": [(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)],
    "U": [(0, 0), (1, 0), (1, 1), (0.75, 1), (0.75, 0.25), (0.25, 0.25), (0.25, 1), (0, 1)],
    "stair": [(0, 0), (1, 0), (1, 0.3), (0.7, 0.3), (0.7, 0.6), (0.3, 0.6), (0.3, 1), (0, 1)],
}


def slide_over_tables(rider, table, velocity):
    """Four level dynamic tables abut. A concave one is a U that stands on its arms."""
    world = tb.World()
    world.add_ground(-1, friction=1)
    for x in range(-2, 2):
        if table == "U":
            world.add_polygon(np.multiply(CONCAVE["U"], (1, -1)) + (x, 0))
        else:
            world.add_box((x + 0.5, -0.5), (1, 1))
    start = -np.copysign(1.5, velocity)
    options = {"friction": 0, "velocity": (velocity, 0), "fixed_rotation": True}
    if rider in CONCAVE:
        return world, world.add_polygon(np.divide(CONCAVE[rider], 2) + (start - 0.25, 0), **options)
    return world, add(world, rider, (start, 0.25), 0.25, **options)


@pytest.mark.parametrize("velocity", [-12, -5, -1.3, 1.3, 5, 12])
@pytest.mark.parametrize(
    ("rider", "table"),
    [(rider, table) for rider in CONCAVE for table in ("box", "U")]
    + [(rider, "U") for rider in ("box", "circle", "capsule")],
)
def test_the_cuts_in_a_concave_polygon_do_not_snag_on_a_level_seam(rider, table, velocity):
    world, body = slide_over_tables(rider, table, velocity)
    run = world.run(3 / abs(velocity), dt=1 / 60)
    assert np.abs(run[body].velocity - (velocity, 0)).max() < 0.01 * abs(velocity)


@pytest.mark.parametrize("shape", ["box", "circle", "capsule"])
def test_a_body_made_on_a_cut_comes_out_of_a_concave_polygon(shape):
    world = tb.World(gravity=0)
    corner = world.add_polygon(CONCAVE["L"], density=1e6)
    body = add(world, shape, (0.09, 0.1), 0.04)
    world.run(3)
    x, y = body.position - corner.position + tb.World().add_polygon(CONCAVE["L"]).position
    assert min(x, y) < -0.019


@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize("way", [-1, 1])
def test_the_underside_of_a_concave_table_does_not_reach_through_its_top(kind, way):
    world = tb.World()
    world.add_ground(-1, friction=1)
    arch = [(0, 0), (0, -1), (0.15, -0.79), (0.47, -0.27), (0.85, -0.4), (1, -1), (1, 0)]
    world.add_polygon(np.multiply(arch, (way, 1)), kind=kind)
    world.add_box((-0.5 * way, -0.5), (1, 1), kind=kind)
    velocity = (-1.7 * way, 0)
    body = world.add_box((0.75 * way, 0.1), (0.9, 0.2), velocity=velocity, friction=0)
    world.run(0.8)
    assert body.velocity == approx(velocity, abs=0.01)
