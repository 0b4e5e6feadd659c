"""Nothing but work gives a pile energy, whatever is joined to it or lands on it."""

import itertools

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G


def wall(world, mass):
    row, column = np.divmod(np.arange(39), 3)
    places = np.column_stack([0.25 + 0.5 * column, 0.2 + 0.4 * row])
    return world.add_boxes(places, (0.5, 0.4), mass=mass)


def highest_leap(world, bodies, steps):
    """The most that the energy ever rises, as the height that would lift them all."""
    energies = []
    for _ in range(steps):
        energies.append(world.energy.total)
        world.step(1 / 60)
    return (energies - np.minimum.accumulate(energies)).max() / (G * bodies.mass.sum())


@pytest.mark.parametrize("speed", [0.47, 1, 2])
def test_a_ball_on_a_chain_does_not_make_a_wall_leap(speed):
    world, last = tb.World(), None
    world.add_ground()
    bricks = wall(world, mass=20)
    for top in 6 - np.arange(6) * 5 / 6:
        link = world.add_box((-0.35, top - 5 / 12), (0.08, 5 / 6), mass=0.5)
        world.add_hinge(last, link, at=(-0.35, top))
        last = link
    ball = world.add_circle((-0.35, 0.7), 0.3, mass=15, velocity=(speed, 0))
    world.add_hinge(last, ball, at=(-0.35, 1))
    assert highest_leap(world, bricks, 240) < 0.01


@pytest.mark.parametrize(("one", "other"), [(35, 1), (20, 3), (38, 12)])
def test_a_weld_between_far_bricks_leaves_a_wall_standing(one, other):
    world = tb.World()
    world.add_ground()
    bricks = wall(world, mass=2)
    world.run(6)
    world.add_weld(bricks[one], bricks[other], collide=True)
    assert highest_leap(world, bricks, 120) < 0.01


@pytest.mark.parametrize("every", [1, 3, 25])
def test_sticky_crates_do_not_blow_up_their_heap(every):
    for seed in range(20):
        random, world = np.random.default_rng(seed), tb.World()
        world.add_ground()
        for index in range(25):
            x, y = 0.8 * (index % 4) + random.uniform(-0.04, 0.04), 0.5 + 0.8 * (index // 4)
            motion = {"angle": random.uniform(0, 3), "velocity": (1.2 - x, 0)}
            world.add_box((x, y), (0.5, 0.5), sticky=index % every == 0, **motion)
        assert highest_leap(world, world.bodies[1:], 150) < 0.1, seed


@pytest.mark.parametrize("tiles", [False, True])
def test_a_one_way_floor_holds_planks_under_falling_crates(tiles):
    for seed in range(20):
        random, world = np.random.default_rng(seed), tb.World()
        if tiles:
            for x in np.arange(-15, 15, 0.5):
                world.add_box((x, -0.1), (0.5, 0.2), kind="static", one_way=True)
        else:
            world.add_chain([(-30, 0), (30, 0)], one_way=True)
        sizes = [(0.8, 0.02) if index % 4 == 1 else (0.5, 0.5) for index in range(24)]
        bodies = [
            world.add_box((index % 3 - 1, 1 + index // 3), size, angle=random.uniform(0, 3))
            for index, size in enumerate(sizes)
        ]
        world.run(2.5, dt=1 / 60)
        assert all(body.position[1] > 0 or abs(body.position[0]) > 14 for body in bodies), seed


@pytest.mark.parametrize("rows", [4, 8, 16])
@pytest.mark.parametrize("mass", [10, 100])
def test_a_heavy_block_does_not_bounce_off_dead_crates(rows, mass):
    world = tb.World()
    world.add_ground()
    row, column = np.divmod(np.arange(5 * rows), 5)
    world.add_boxes(np.column_stack([0.3 * (column - 2), 0.15 + 0.3 * row]), (0.3, 0.3))
    block = world.add_box((0, 0.3 * rows + 3.25), (1.5, 0.5), mass=mass)
    height = world.run(2.5)[block].position[:, 1] - 0.3 * rows - 0.25
    assert height[np.argmax(height < 0.02) :].max() < 0.02


def crates_on(support):
    """Five columns of eight, at the velocity of what they stand on, whose top is at 0."""
    world, velocity = tb.World(), (0, 0)
    if support == "ice":
        world.add_ground(friction=0)
        velocity = (3, 0)
    elif support == "belt":
        world.add_box((0, -0.5), (60, 1), kind="static", surface_speed=2)
        velocity = (2, 0)
    elif support in ("rising lift", "sinking lift"):
        velocity = (0, 1 if support == "rising lift" else -1)
        world.add_box((0, -0.5), (6, 1), kind="kinematic", velocity=velocity)
    else:
        world.add_ground()
    row, column = np.divmod(np.arange(40), 5)
    places = np.column_stack([0.3 * (column - 2), 0.15 + 0.3 * row])
    crates = world.add_boxes(places, (0.3, 0.3), velocity=velocity)
    if support == "spring":
        world.add_spring(None, crates[0], at_a=(-2, 0.15), stiffness=10)
    if support == "sand":
        world.add_sand((0.77, 0, 1.2, 0.3), radius=0.02)
    return world, velocity


@pytest.mark.parametrize("mass", [10, 100])
@pytest.mark.parametrize(
    "support", ["ice", "belt", "rising lift", "sinking lift", "spring", "sand"]
)
def test_nor_off_crates_that_something_carries_or_touches(support, mass):
    world, velocity = crates_on(support)
    block = world.add_box((0, 5.65), (1.5, 0.5), mass=mass, velocity=velocity)
    recording = world.run(2.5)
    height = recording[block].position[:, 1] - velocity[1] * recording.time - 2.65
    assert height[np.argmax(height < 0.02) :].max() < 0.03
    assert block.velocity == approx(velocity, abs=0.05)


def test_a_blow_on_a_pile_leaves_a_ball_rolling_on_top_of_it():
    world = tb.World()
    world.add_ground()
    row, column = np.divmod(np.arange(60), 15)
    world.add_boxes(np.column_stack([0.3 * column, 0.15 + 0.3 * row]), (0.3, 0.3))
    world.add_box((2.7, 1.225), (3.3, 0.05))
    ball = world.add_circle((1.3, 1.35), 0.1, velocity=(2, 0), angular_velocity=-20)
    world.add_box((0.3, 1.6), (0.9, 0.5), mass=100, velocity=(0, -8))
    world.run(0.6)
    assert ball.velocity[0] == approx(2, abs=0.1)


@pytest.mark.parametrize("side", [17, 30])
def test_a_wide_block_of_crates_slides_as_one_when_it_is_rammed(side):
    world, options = tb.World(gravity=0), {"floor_friction": 4}
    places = np.column_stack(np.divmod(np.arange(side**2), side))
    crates = world.add_boxes(places, (1, 1), mass=1, **options)
    world.add_box((-1.001, (side - 1) / 2), (1, side + 1), mass=side**2, velocity=(4, 0), **options)
    world.run(2)
    assert crates.position[:, 0] - places[:, 0] == approx(2**2 / (2 * 4), abs=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_a_bridge_does_not_fling_the_balls_that_land_on_it(seed):
    random, world, last = np.random.default_rng(seed), tb.World(), None
    x = np.linspace(-4, 4, 21)
    points = np.column_stack([x, 4.2 + 0.05 * x**2])
    for start, end in itertools.pairwise(points):
        plank = world.add_capsule(start, end, 0.06, mass=1)
        world.add_hinge(last, plank, at=start)
        last = plank
    world.add_hinge(None, last, at=points[-1])
    row, column = np.divmod(np.arange(32), 8)
    x = 0.45 * (column - 3.5) + random.uniform(-0.03, 0.03, 32)
    balls = world.add_circles(np.column_stack([x, 5.2 + 0.45 * row]), 0.13, mass=5, restitution=0.3)
    heights = world.run(5)[balls].position[:, :, 1].mean(axis=1)
    assert heights[60:].max() < 5  # the bridge's ends


@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_bouncy_crates_in_a_tray_take_few_impacts(kind):
    outline = [(-2, 0), (2, 0), (2, 2), (1.9, 2), (1.9, 0.2), (-1.9, 0.2), (-1.9, 2), (-2, 2)]
    for seed in range(12):
        random, world = np.random.default_rng(seed), tb.World()
        world.add_ground()
        world.add_polygon(outline, kind=kind)
        for index in range(30):
            at = (0.45 * (index % 8 - 3.5), 0.45 + 0.45 * (index // 8))
            options = {"angle": random.uniform(0, 3), "restitution": 0.3, "friction": 0.7}
            world.add_box(at, random.uniform(0.17, 0.3, 2), **options)
        for _ in range(100):
            world.step(1 / 60)
            assert world.hits_not_listed == 0, seed


def test_a_bouncy_welded_wall_breaks_only_in_part():
    world = tb.World()
    world.add_ground()
    row, column = np.divmod(np.arange(180), 10)
    places = np.column_stack([0.4 * column, 0.15 + 0.3 * row])
    bricks = world.add_boxes(places, (0.4, 0.3), restitution=0.3)
    for index in range(180):
        for other in [index - 1] * (index % 10 > 0) + [index - 10] * (index >= 10):
            world.add_weld(bricks[other], bricks[index], break_force=1000)
    welds = len(world.joints)
    world.add_circle((-2, 0.8), 0.3, mass=10, velocity=(15, 0))
    world.run(0.5, dt=1 / 60)
    assert welds / 2 < len(world.joints) < welds


@pytest.mark.parametrize("rows", [5, 8, 14])
@pytest.mark.parametrize(("degrees", "holds"), [(18, True), (23, True), (29, False)])
def test_a_brick_pyramid_made_on_a_slope_holds_by_its_static_friction(rows, degrees, holds):
    slope, surface = np.radians(degrees), {"friction": 0.3, "static_friction": 0.5}  # to 26.6°
    world = tb.World(gravity=(G * np.sin(slope), -G * np.cos(slope)))
    world.add_ground(**surface)
    places = [(i / 2 + j / 4, 0.125 + j / 4) for j in range(rows) for i in range(2 * rows - j)]
    bricks = world.add_boxes(places, (0.5, 0.25), **surface)
    world.run(2)
    slid = (bricks.position - places)[:, 0].mean()
    assert slid < 0.02 if holds else slid > 3


@pytest.mark.parametrize(
    ("count", "raised"), [(16, 1), (25, 4), (30, 3), (40, 4), (60, 10), (100, 3)]
)
def test_a_long_cradle_keeps_its_energy(count, raised):
    world = tb.World()
    for index in range(count):
        angle = 0.5 * (index < raised)
        at = (0.1 * index - np.sin(angle), -np.cos(angle))
        ball = world.add_circle(at, 0.05, restitution=1, friction=0)
        world.add_rod(None, ball, at_a=(0.1 * index, 0))
    before, swing = world.energy.total, raised * ball.mass * G * (1 - np.cos(0.5))
    world.run(20)
    assert world.energy.total == approx(before, abs=0.01 * swing)


@pytest.mark.parametrize("seed", range(6))
def test_a_heap_on_ice_keeps_the_momentum_of_what_strikes_it(seed):
    world, random = tb.World(), np.random.default_rng(seed)
    world.add_ground(friction=0)
    for column, row in np.ndindex(8, 4):
        at, mass = (0.21 * column, 0.1 + 0.2 * row), 30 ** random.random()
        if random.random() < 0.5:
            world.add_circle(at, 0.1, mass=mass)
        else:
            world.add_box(at, (0.2, 0.2), mass=mass)
    world.add_circle((-0.5, 0.4), 0.15, mass=20, velocity=(6, 0))
    world.run(2, dt=1 / 60)
    assert world.momentum[0] == approx(120, rel=1e-3)


@pytest.mark.parametrize("side", [4, 6])
def test_crates_that_are_struck_in_space_keep_their_angular_momentum(side):
    world = tb.World(gravity=0)
    world.add_boxes(0.2 * np.array(list(np.ndindex(side, side))), (0.2, 0.2), mass=1)
    world.add_circle((-0.5, 0.16 * side - 0.1), 0.1, mass=2, velocity=(5, 0), restitution=0.5)
    before = world.angular_momentum_about(world.center_of_mass)
    world.run(1, dt=1 / 60)
    assert world.angular_momentum_about(world.center_of_mass) == approx(before, rel=0.03)


@pytest.mark.parametrize(("count", "speed", "share"), [(30, 3, 0.05), (15, 10, 0.3)])
def test_a_full_crate_that_is_kicked_along_ice_keeps_its_momentum(count, speed, share):
    world, random, side = tb.World(), np.random.default_rng(0), int(np.ceil(count**0.5))
    width = 0.13 * side
    world.add_ground(y=-0.1, friction=0)
    walls = [world.add_box((width / 2, y), (width + 0.2, 0.1)) for y in (-0.05, width + 0.05)]
    walls += [world.add_box((x, width / 2), (0.1, width)) for x in (-0.05, width + 0.05)]
    crate = world.add_compound(walls)
    centres = [(0.13 * (k % side + 0.5), 0.13 * (k // side + 0.5)) for k in range(count)]
    load = world.add_boxes(centres, random.uniform(0.06, 0.1, (count, 2)))
    crate.mass, crate.velocity = share * load.mass.sum(), (speed, 0)
    world.run(0.3, dt=1 / 60)
    assert world.momentum[0] == approx(crate.mass * speed, rel=1e-3)


@pytest.mark.parametrize("rows", [5, 10, 23])
@pytest.mark.parametrize("change", ["remove", "move", "lighten", "lighten all"])
def test_a_pile_does_not_leap_when_a_weight_is_taken_off_it(rows, change):
    world = tb.World()
    world.add_ground()
    places = [
        (1.02 * (i - (rows - row - 1) / 2), row + 0.5)
        for row in range(rows)
        for i in range(rows - row)
    ]
    boxes = world.add_boxes(places, (1, 1), mass=1)
    load = world.add_box((0, rows + 0.5), (1, 1), mass=300)
    world.run(5)
    if change == "remove":
        world.remove(load)
    elif change == "move":
        load.position = (50, 0.5)
    else:
        load.mass = 1 if change == "lighten" else 3
        boxes.mass = 1 if change == "lighten" else 0.01
    heights = [(world.step(), boxes.position[:, 1])[1] for _ in range(60)]
    assert (heights - np.array(places)[:, 1]).max() < 0.005


@pytest.mark.parametrize("swing", [0.2, 0.21, 0.22, 0.24])
def test_a_catapult_throws_its_cargo_on_when_the_arm_stops(swing):
    world = tb.World()
    arm = world.add_box((0, 0), (8, 0.1), mass=10)
    hinge = world.add_hinge(None, arm, limits=(-swing, 0))
    places = [(0.21 * (i + j % 2 / 2) - 3.5, 0.15 + 0.2 * j) for j in range(3) for i in range(6)]
    cargo = world.add_boxes(places, (0.2, 0.2), mass=1)
    world.add_box((3.5, 0.3), (0.5, 0.5), mass=720)
    while hinge.angle > 0.06 - swing:
        world.step()
    rising = cargo.velocity[:, 1].mean()
    world.run(0.1, dt=1 / 60)
    assert hinge.angle == approx(-swing, abs=0.01)
    assert cargo.velocity[:, 1].mean() > rising - 0.1 * G  # nothing but gravity pulls it down


@pytest.mark.parametrize("height", [3, 3.1, 3.2, 3.3])
def test_a_falling_wall_that_clips_a_ledge_falls_on_beyond_it(height):
    world = tb.World()
    world.add_box((-0.8, -0.5), (2, 1), kind="static")
    places = [(0.21 * (i + j % 2 / 2), height + 0.2 * j) for j in range(6) for i in range(24)]
    bricks = world.add_boxes(places, (0.2, 0.2), friction=0.2)
    world.run(1, dt=1 / 60, follow=[])
    assert bricks.velocity[np.array(places)[:, 0] > 2.5, 1].mean() == approx(-G, rel=0.02)


@pytest.mark.parametrize("rows", [20, 30, 40])
@pytest.mark.parametrize("scale", [0.1, 1])
def test_a_chimney_stands_on_a_third_of_the_slope_that_would_topple_it(rows, scale):
    slope = np.arctan(2 / rows) / 3
    world = tb.World(gravity=(G * np.sin(slope), -G * np.cos(slope)))
    world.add_ground(friction=0.9)
    for row in range(rows):
        for x, width in (-0.1, 0.4), (0.2, 0.2):
            at = scale * np.array([x * (-1) ** row, 0.15 + 0.3 * row])
            world.add_box(at, (scale * width, scale * 0.3), friction=0.9)
    sway = world.run(8 * scale**0.5, dt=1 / 60, follow=[]).center_of_mass[:, 0]
    assert abs(sway).max() < 0.02 * scale


@pytest.mark.parametrize("lift_speed", [0, 10, -10])
def test_a_wall_lands_as_dead_on_a_lift_as_on_the_ground(lift_speed):
    world = tb.World()
    world.add_box((0, -0.25), (6, 0.5), kind="kinematic", velocity=(0, lift_speed))
    places = [(0.5 * i + 0.1 * (j % 2) - 1.3, 0.25 + 0.5 * j) for j in range(10) for i in range(6)]
    crates = world.add_boxes(places, (0.49, 0.5), velocity=(0, lift_speed - 10))
    world.run(0.1, dt=1 / 60)
    assert crates.velocity[:, 1].mean() - lift_speed < 0.06 * 10


@pytest.mark.parametrize(("rows", "offset"), [(8, 0.125), (14, 0.025), (25, 0)])
def test_a_wall_stands_on_a_pedestal_that_is_under_its_centre(rows, offset):
    world = tb.World()
    world.add_ground()
    world.add_boxes([(0, 0.25 + 0.5 * row) for row in range(4)], (0.5, 0.5))
    beam = world.add_box((offset, 2.125), (4, 0.25))
    for row in range(rows):
        ends = np.r_[0, np.arange(7) + 0.5, 7] if row % 2 else np.arange(8)
        for left, right in itertools.pairwise(0.5 * (ends - 3.5) + offset):
            world.add_box(((left + right) / 2, 2.375 + 0.25 * row), (0.999 * (right - left), 0.25))
    assert abs(world.run(10, dt=1 / 60, follow=[beam])[beam].angle).max() < np.radians(1)


def test_what_a_blast_throws_upwards_in_a_wall_keeps_most_of_its_momentum():
    """Rigid rows below could only push."""
    kept = []
    for seed in range(6):
        world, shifts = tb.World(), np.random.default_rng(seed).uniform(-0.08, 0.08, 8)
        world.add_ground()
        places = [(0.4 * i + shifts[j] - 1.8, 0.4 * j + 0.2) for j in range(8) for i in range(10)]
        crates = world.add_boxes(places, (0.392, 0.4))
        away = crates.position - (0.05, 0.9)
        distance = np.hypot(*away.T)[:, None]
        crates.velocity = 30 * away / distance * (distance < 0.9)
        before = crates.velocity[20:, 1].mean()
        world.step(1 / 60)
        kept.append((crates.velocity[20:, 1].mean() + G / 60) / before)
    assert np.mean(kept) > 2 / 3
