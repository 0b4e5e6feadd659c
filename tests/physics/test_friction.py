"""Friction as a teacher means it, rules for pairs, and bodies that stick."""

import math

import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, pyramid


def block_on_ground(ground=None, gravity=G, **options):
    world = tb.World(gravity=gravity)
    floor = world.add_ground(**ground or {})
    return world, floor, world.add_box((0, 0.1), (1, 0.2), mass=1, **options)


def coefficient(world, block):
    block.velocity = (10, 0)
    world.run(0.5)
    return (10 - block.velocity[0]) / (0.5 * G)


@pytest.mark.parametrize(
    ("ground", "own", "mixed"),
    [(None, 0.1, 0.1), (0.9, None, 0.9), (0.9, 0.1, 0.3), (None, None, 0.5)],
)
def test_only_two_given_frictions_are_mixed(ground, own, mixed):
    world, _, block = block_on_ground({"friction": ground}, friction=own)
    assert coefficient(world, block) == approx(mixed)


def test_a_friction_that_is_set_later_counts_as_given():
    world, floor, block = block_on_ground(friction=0.1)
    floor.friction = 0.4
    assert coefficient(world, block) == approx(0.2)


def test_a_rule_for_bodies_comes_before_one_for_layers():
    world, floor, block = block_on_ground({"layer": "ice"}, layer="sledges")
    for ends, friction, felt in [
        (("sledges", "ice"), 0.2, 0.2),
        (("ice", block), 0.3, 0.3),
        ((floor, block), 0.7, 0.7),
        ((block, floor), None, 0.3),
    ]:
        world.set_pair(*ends, friction=friction)
        assert coefficient(world, block) == approx(felt)


def test_a_pair_has_its_own_restitution():
    world = tb.World(gravity=0)
    wall, ball = world.add_ground(restitution=1), world.add_circle((0, 1), 0.1, velocity=(0, -4))
    world.set_pair(ball, wall, restitution=0.25)
    world.run(1)
    assert ball.velocity[1] == approx(1)


@pytest.mark.parametrize("kinetic", [0, 0.3])
def test_a_block_that_slides_up_a_slope_stays_where_it_stops(kinetic):
    gravity = G * -0.4, -G
    world, _, block = block_on_ground(
        gravity=gravity, friction=kinetic, static_friction=0.5, velocity=(3, 0)
    )
    world.run(3)
    assert block.position[0] == approx(9 / (2 * G * (0.4 + kinetic)), rel=1e-3)


@pytest.mark.parametrize(("slope", "slides"), [(0.25, False), (0.35, True)])
def test_a_pile_holds_by_its_static_friction(slope, slides):
    world = tb.World()
    ground, boxes = world.add_ground(), pyramid(world, 6)
    world.set_pair(ground, "default", friction=0.1, static_friction=0.3)
    start = world.run(1)[boxes].position[-1]
    for step in range(1, 61):
        world.gravity = (slope * G * step / 60, -G)
        world.step()
    world.run(1)
    assert ((boxes.position - start)[:, 0].min() > 0.5) == slides
    assert slides or abs(boxes.position - start).max() < 0.02


@pytest.mark.parametrize("speed", [0.3, 1, 400])
def test_putty_turns_a_rod_as_angular_momentum_says(speed):
    world = tb.World(gravity=0)
    rod = world.add_box((0, 0), (0.1, 2), mass=1)
    putty = world.add_circle(
        (-1, 0.9), 0.05, mass=1, velocity=(speed, 0), sticky=True, restitution=1
    )
    run = world.run(1.5 / speed)
    inertia = rod.inertia + putty.inertia + 0.5 * (0.9**2 + 0.1**2)
    assert rod.angular_velocity == approx(-0.45 * speed / inertia, rel=1e-3)
    assert [joint.kind for joint in world.joints_of(putty)] == ["weld"]
    assert abs(run.energy.error).max() < 1e-3 * run.energy.total[0]


def test_a_shower_of_sticky_balls_ends_as_one_rigid_heap():
    world = tb.World()
    ground = world.add_ground()
    balls = world.add_circles(
        [(0.3 * math.sin(n), 0.2 + 0.25 * n) for n in range(40)], 0.1, sticky=True
    )
    world.run(3)
    assert all(world.joints_of(ball) for ball in balls)
    assert world.joints_of(ground)
    assert balls.speed.max() < 0.05


@pytest.mark.parametrize(
    ("name", "share"), [("disc", 1 / 2), ("Hoop", 1), ("sphere", 2 / 5), ("shell", 2 / 3)]
)
def test_inertia_by_name(name, share):
    world = tb.World()
    balls = world.add_circles([(0, 0), (9, 0)], [1, 2], mass=3, inertia=name)
    assert balls.inertia == approx([3 * share, 12 * share])
    balls.inertia = "hoop"
    assert balls.inertia == approx([3, 12])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, b: w.add_circle((0, 5), 1, friction=0.5, static_friction=0.3), "0.3, below"),
        (lambda w, b: w.add_circle((0, 5), 1, static_friction=0.3), "friction= too"),
        (lambda w, b: setattr(b, "friction", 0.9), "below the friction"),
        (lambda w, b: setattr(b, "static_friction", 0.1), "below the friction"),
        (lambda w, b: w.set_pair(b, "ice", friction=0.5, static_friction=0.3), "0.3, below"),
        (lambda w, b: w.set_pair(b, b, friction=0.5), "two different"),
        (lambda w, b: w.add_box((0, 5), (1, 1), inertia="hoop"), "needs a circle"),
        (lambda w, b: w.add_circle((0, 5), 1, inertia="disk"), "'disc'"),
    ],
)
def test_bad_surfaces_are_refused(call, message):
    world, _, block = block_on_ground(friction=0.3, static_friction=0.5)
    with pytest.raises(tb.InputError, match=message):
        call(world, block)
    assert len(world.bodies) == 2
    assert (block.friction, block.static_friction) == (0.3, 0.5)


@pytest.mark.parametrize("size", [0.01, 1, 100])
def test_a_block_on_a_belt_sticks_and_slips_on_time(size):
    rate, speed, swing = math.sqrt(G / size), 0.1 * math.sqrt(G * size), 0.3 * size
    world = tb.World()
    world.add_box((0, -0.5 * size), (40 * size, size), kind="static", surface_speed=speed)
    options = {"mass": 1, "friction": 0.3, "static_friction": 0.6, "velocity": (speed, 0)}
    block = world.add_box((0, 0.05 * size), (0.5 * size, 0.1 * size), **options)
    world.add_spring(None, block, at_a=(-10 * size, 0.05 * size), stiffness=rate**2)
    times = world.run(35 / rate)[block].crossings("x", swing, "up")
    period = 2 * swing / speed + 2 * (math.pi - math.atan2(swing, speed / rate)) / rate
    assert times[-1] - times[-2] == approx(period, rel=1e-3)


@pytest.mark.parametrize("degrees", [20, 30])
def test_a_block_thrown_up_a_slope_stays_or_comes_back(degrees):
    along, into = G * math.sin(math.radians(degrees)), G * math.cos(math.radians(degrees))
    world = tb.World(gravity=(along, -into))
    world.add_ground()
    block = world.add_box((0, 0.1), (0.5, 0.2), friction=0.3, static_friction=0.5, velocity=(-3, 0))
    world.run(3)
    slowing, back = along + 0.3 * into, (along - 0.3 * into) * (along > 0.5 * into)
    expected = -4.5 / slowing + back * (3 - 3 / slowing) ** 2 / 2
    assert block.position[0] == approx(expected, rel=1e-3)


@pytest.mark.parametrize("mass", [1e3, 1e7, 1e9])
def test_a_light_block_slips_on_a_very_heavy_slab_that_tilts(mass):
    world = tb.World()
    slab = world.add_box((0, 0), (3, 0.1), mass=mass, gravity_scale=0, angular_velocity=0.02)
    block = world.add_box((0, 0.1), (0.3, 0.1), mass=1, friction=0.3)
    while slab.to_local(block.position)[0] > -1e-4 and slab.angle < 1:
        world.step()
    assert slab.angle == approx(math.atan(0.3), rel=0.03)


@pytest.mark.parametrize("ratio", [1e9, 1e12, 1e15, 1e23])
def test_a_box_slides_to_a_stop_on_a_free_planet(ratio):
    world = tb.World()
    world.add_circle((0, -1e6), 1e6, gravity_scale=0, mass=ratio)
    box = world.add_box((0, 0.5), (1, 1), velocity=(5, 0), friction=0.3, mass=1)
    world.run(3)
    assert box.position[0] == approx(5**2 / (2 * 0.3 * G), rel=1e-3)


@pytest.mark.parametrize("mass", [10, 30, 100])
def test_a_slip_that_is_over_within_a_step_goes_no_further(mass):
    world = tb.World()
    world.add_ground(friction=0)
    plank = world.add_box((0, 0.05), (4, 0.1), mass=1, friction=0.4)
    block = world.add_box((0, 0.15), (0.3, 0.1), mass=mass, velocity=(1, 0), friction=0.4)
    world.run(1, dt=1 / 60)
    slip = block.position[0] - plank.position[0]
    assert slip == approx(1 / (2 * 0.4 * 9.81 * (1 + mass)), rel=0.02)
