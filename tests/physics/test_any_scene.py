"""Laws that hold in scenes of any size, speed and step, whatever else the world holds."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx
from scipy.special import ellipk

import tumble as tb
from tests.builders import G, room, scatter
from tumble.world.free_body import free_bodies

DT = 1 / 60


def gap(joint):
    return math.dist(*joint.anchors)


def add_rope(world, links, length, x=0.0, **options):
    """Capsules hinged end to end from (x, 0), level. Returns the last."""
    last = None
    for start in x + length * np.arange(links):
        link = world.add_capsule((start, 0), (start + length, 0), length / 5, group=1, **options)
        world.add_hinge(last, link, at=(start, 0))
        last = link
    return last


def add_tower(world, height, size):
    centres = [(0.008 * (-1) ** level, level + 0.5) for level in range(height)]
    return world.add_boxes(size * np.array(centres), (size, size))


def add_sliding_discs(world, count, size):
    """On the ground, a kilometre away."""
    if count:
        centres = [(1000 + 2 * size * index, size / 2) for index in range(count)]
        world.add_circles(centres, size / 2, velocity=(1, 0), friction=0)


@pytest.mark.parametrize(
    ("ratio", "restitution", "dt"),
    [(100, 0.3, DT), (10, 0.8, DT), (1000, 0.5, 1 / 144), (300, 0.2, 1 / 30)],
)
def test_a_bouncy_foot_under_a_damped_spring_gains_no_energy(ratio, restitution, dt):
    world = tb.World()
    world.add_ground()
    foot = world.add_box((0, 0.5), (0.2, 0.1), mass=10 / ratio, angle=0.5, restitution=restitution)
    load = world.add_circle((0, 1.2), 0.2, mass=10)
    world.add_spring(foot, load, stiffness=2000, damping=100)
    total = world.run(3, dt=dt).energy.total
    assert total.max() <= 1.001 * total[0]


@pytest.mark.parametrize(("speed", "size"), [(5, 1), (0.5, 1), (30, 1), (1, 0.05)])
def test_a_press_cannot_send_a_crate_through_the_floor(speed, size):
    world = tb.World()
    world.add_box((0, -0.1 * size), (100 * size, 0.2 * size), kind="static")
    crate = world.add_box((0.1 * size, 0.5 * size), (size, size))
    press = world.add_box((0, 2 * size), (4 * size, size), kind="kinematic")
    for velocity, seconds in (-speed, 1.2 * size / speed), (0, 1), (3 * size, 1.5):
        press.velocity = (0, velocity)
        world.run(seconds)
    assert crate.position[1] == approx(size / 2, abs=0.01 * size)


@pytest.mark.parametrize(
    ("crates", "speed", "size"), [(3, 200, 32), (1, 600, 32), (8, 100, 16), (4, 5, 1)]
)
def test_crates_pushed_at_a_wall_stay_apart_without_gravity(crates, speed, size):
    world = tb.World(gravity=0)
    world.add_box((1.5625 * size, 0), (3.125 * size, 31.25 * size), kind="static")
    *_, player = (
        world.add_box(
            (-size * (18 + 17 * index) / 16, 0), (size, size), mass=1, fixed_rotation=True
        )
        for index in range(crates + 1)
    )
    for _ in range(360):
        player.velocity = (speed, 0)
        world.step()
        assert player.position[0] / size + crates + 0.5 <= 0.03


@pytest.mark.parametrize(("speed", "dt"), [(10, DT), (3, DT), (25, 1 / 30), (10, 1 / 240)])
def test_a_struck_flipper_keeps_to_its_hinge_and_its_stop(speed, dt):
    world, length, tilt = tb.World(gravity=1.1), 0.075, math.radians(-30)
    tip = length * math.cos(tilt), length * math.sin(tilt)
    flipper = world.add_capsule((0, 0), tip, 0.005, mass=0.03, restitution=0.5)
    hinge = world.add_hinge(
        None, flipper, at=(0, 0), limits_deg=(0, 60), motor_speed=40, max_torque=2
    )
    world.add_circle((0.04, 0.04 * math.tan(tilt) + 0.03), 0.0135, mass=0.08, velocity=(0, -speed))
    for _ in range(round(0.1 / dt)):
        world.step(dt)
        assert max(-hinge.angle, 0) + gap(hinge) / length <= 0.02


@pytest.mark.parametrize(("mass", "speed"), [(30, 5), (1, 5), (1000, 2), (100, 20)])
def test_a_dead_crate_stops_at_a_welded_post(mass, speed):
    world = tb.World()
    world.add_ground()
    world.add_weld(None, world.add_box((0, 1.05), (0.05, 2)), at=(0, 2.05))
    crate = world.add_box((-1, 0.5), (1, 1), mass=mass, velocity=(speed, 0), friction=0)
    world.run(1)
    assert crate.speed <= 0.02 * speed


def add_toothed_wheel(world, x, teeth, phase):
    along = np.array([-0.34, -0.235, -0.09, 0.09, 0.235, 0.34])
    radii = 0.05 * teeth + np.array([-0.125, 0, 0.09, 0.09, 0, -0.125])
    turns = phase + (np.arange(teeth)[:, None] + along) * math.tau / teeth
    outline = (x + radii * np.exp(1j * turns)).ravel()
    return world.add_polygon(np.column_stack([outline.real, outline.imag]), friction=0.05)


@pytest.mark.parametrize(("speed", "dt"), [(20, DT), (5, DT), (20, 1 / 30), (30, 1 / 144)])
def test_toothed_wheels_turn_at_the_speed_of_their_motor(speed, dt):
    world = tb.World()
    driver = add_toothed_wheel(world, 0, 16, 0)
    driven = add_toothed_wheel(world, 2.42, 32, math.pi * 33 / 32)
    world.add_hinge(None, driver, at=(0, 0), motor_speed=speed, max_torque=2000)
    world.add_hinge(None, driven, at=(2.42, 0), max_torque=100)
    angle = world.run(2, dt=dt, record_every=1)[driver].angle
    assert angle[2] - angle[1] == approx(speed, rel=0.01)


@pytest.mark.parametrize(
    ("count", "size", "dt"), [(100, 0.4, DT), (5, 0.4, DT), (30, 0.02, 1 / 144), (40, 30, 1 / 30)]
)
def test_overlap_at_creation_never_becomes_speed(count, size, dt):
    world = tb.World(gravity=0)
    centres = np.random.default_rng(0).uniform(-0.75 * size, 0.75 * size, (count, 2))
    boxes = world.add_boxes(centres, (size, size))
    world.run(2, dt=dt)
    assert boxes.speed.max() <= 0.025 * size


@pytest.mark.parametrize(("seed", "restitution"), [(5, 0), (1, 0.2), (2, 0.5), (3, 0.8)])
def test_a_pile_of_boxes_falls_asleep(seed, restitution):
    world, random, boxes = tb.World(), np.random.default_rng(seed), []
    world.add_chain([(0, 20), (0, 0), (4, 0), (4, 20)])
    for row, column in np.ndindex(8, 6):
        at = 0.4 + 0.64 * column + random.uniform(-0.03, 0.03), 0.4 + 0.64 * row
        angle, size = random.uniform(0, 6), random.uniform(0.15, 0.4, 2)
        boxes.append(world.add_box(at, size, angle=angle, restitution=restitution))
    world.run(20, record_every=20)
    assert all(box.asleep for box in boxes)


@pytest.mark.parametrize(
    ("discs", "height", "size"), [(50, 20, 0.5), (600, 15, 0.5), (20, 12, 0.03), (200, 20, 3)]
)
def test_far_discs_do_not_move_a_tower(discs, height, size):
    def top(company):
        world = tb.World()
        world.add_ground()
        tower = add_tower(world, height, size)
        add_sliding_discs(world, company, 0.5)
        world.run(20, record_every=20)
        return tower.position[-1]

    assert math.dist(top(0), top(discs)) <= 0.001 * size


@pytest.mark.parametrize(("radius", "dt"), [(1, DT), (0.1, 1 / 144), (20, DT), (3, 1 / 30)])
def test_the_normal_force_on_a_ball_that_slides_off_a_dome(radius, dt):
    world, start, errors = tb.World(), 0.02, []
    world.add_circle((0, 0), radius, kind="static", friction=0)
    place = 1.02 * radius * np.array([math.sin(start), math.cos(start)])
    ball = world.add_circle(place, 0.02 * radius, mass=1, friction=0)
    while (angle := math.atan2(*ball.position)) < math.radians(45) and world.time < 20:
        if angle > math.radians(10):
            force = sum(contact.normal_force for contact in world.contacts_of(ball))
            errors.append(force / G - (3 * math.cos(angle) - 2 * math.cos(start)))
        world.step(dt)
    assert np.abs(errors).max() <= 0.01


def add_ladder(world, degrees, length=2):
    """Frictionless, against a wall. Returns it and the wall."""
    angle, radius = math.radians(degrees), length / 100
    world.add_ground(friction=0)
    wall = world.add_chain([(0, 0), (0, 2.5 * length)], friction=0)
    ends = radius + length * np.diag([math.cos(angle), math.sin(angle)])
    return world.add_capsule(*ends, radius, mass=1, inertia=length**2 / 12, friction=0), wall


@pytest.mark.parametrize(
    ("degrees", "length", "dt"), [(75, 2, DT), (60, 2, 1 / 30), (85, 0.3, 1 / 144), (70, 12, DT)]
)
def test_the_walls_force_on_a_sliding_ladder(degrees, length, dt):
    world, first, errors = tb.World(), math.sin(math.radians(degrees)), []
    ladder, wall = add_ladder(world, degrees, length)
    while (sine := 2 * ladder.position[1] / length - 0.02) > 0.7 * first and world.time < 20:
        if world.time > 0.1:
            force = sum(contact.normal_force for contact in world.contacts_of(wall))
            errors.append(force / G - 0.75 * math.sqrt(1 - sine**2) * (3 * sine - 2 * first))
        world.step(dt)
    assert np.abs(errors).max() <= 0.01


@pytest.mark.parametrize(
    ("links", "length", "dt"), [(40, 0.1, DT), (15, 0.1, 1 / 30), (25, 1, DT), (20, 0.05, 1 / 144)]
)
def test_a_whipping_rope_keeps_its_energy(links, length, dt):
    world = tb.World()
    add_rope(world, links, length)
    energy = world.run(10, dt=dt).energy
    assert abs(energy.total[-1] - energy.total[0]) <= 0.05 * energy.kinetic.max()


@pytest.mark.parametrize(("speed", "miss"), [(3000, 0.01), (30, 0.01), (500, 0.003), (1e5, 0.2)])
def test_a_close_pass_in_a_field_gains_no_speed(speed, miss):
    world = tb.World(gravity=0)
    particle = world.add_circle((-5, miss), 0.001, mass=1, velocity=(speed, 0))
    world.add_field(lambda x, v, m: 0.01 * speed**2 * x / np.hypot(*x[0]) ** 3)
    world.run(10 / speed)
    climbed = 0.02 / np.hypot(*particle.position) - 0.02 / math.hypot(5, miss)
    assert math.sqrt((particle.speed / speed) ** 2 + climbed) == approx(1, abs=0.001)


@pytest.mark.parametrize(("length", "dt"), [(1, DT), (0.1, DT), (0.3, 1 / 30)])
def test_a_chain_holds_a_ball_of_ten_thousand_links(length, dt):
    world, end = tb.World(), 30 * length
    last = add_rope(world, 30, length, mass=1)
    ball = world.add_circle((end + length / 2, 0), length / 2, mass=10_000, group=1)
    world.add_hinge(last, ball, at=(end, 0))
    hinges = world.joints
    while world.time < 6 * math.sqrt(length):
        world.step(dt)
        assert sum(map(gap, hinges)) < 0.001 * end


@pytest.mark.parametrize(("size", "dt"), [(1, DT), (0.1, DT), (1, 1 / 30), (5, 1 / 144)])
def test_a_million_kilograms_rest_on_one(size, dt):
    world = tb.World()
    world.add_ground()
    world.add_box((0, size / 2), (size, size), mass=1)
    load = world.add_box((0, 1.5 * size), (size, size), mass=1e6)
    path = world.run(5, dt=dt)[load].position
    assert np.abs(path - (0, 1.5 * size)).max() < 0.001 * size


@pytest.mark.parametrize("joint", ["rod", "hinge"])
@pytest.mark.parametrize(("length", "dt"), [(1, DT), (0.1, DT), (20, DT), (1, 1 / 30)])
def test_a_pendulums_period_from_ninety_degrees(length, dt, joint):
    world, radius = tb.World(), length / 20
    bob = world.add_circle((length, 0), radius)
    if joint == "rod":
        world.add_rod(None, bob, at_a=(0, 0))
    else:
        world.add_hinge(None, bob, at=(0, 0))
    gyration = length**2 + (joint == "hinge") * radius**2 / 2
    period = 4 * math.sqrt(gyration / (G * length)) * ellipk(0.5)
    world.run(5.25 * period, dt=dt)  # to the bottom of a swing, where it moves fastest
    late = bob.position[0] / -bob.velocity[0]
    assert abs(late) < 1e-4 * 5.25 * period


@cache
def island_errors(count, size):
    """A tower's sag, a pendulum's energy and a rope's stretch, as shares, with far discs."""
    world = tb.World(sleep=False)
    world.add_ground()
    tower = add_tower(world, 10, 0.2)
    top = tower.position[-1]
    bob = world.add_circle((-9, 2), 0.05)
    world.add_rod(None, bob, at_a=(-10, 2))
    last, hinges = None, []
    for x in -20 + 0.2 * np.arange(10):
        link = world.add_box((x + 0.1, 3), (0.2, 0.04))
        hinges.append(world.add_hinge(last, link, at=(x, 3)))
        last = link
    add_sliding_discs(world, count, size)
    errors = []
    for _ in range(120):
        world.step()
        height = bob.speed**2 / (2 * G) + bob.position[1] - 2
        errors.append((math.dist(tower.position[-1], top) / 2, height, sum(map(gap, hinges)) / 2))
    return np.abs(errors).max(axis=0)


@pytest.mark.parametrize("size", [0.02, 0.5, 10])
@pytest.mark.parametrize("count", [20, 600, 5000])
def test_far_bodies_at_most_double_an_islands_errors(count, size):
    rounding = 1e-12
    assert np.all(island_errors(count, size) <= 2 * island_errors(0, 0) + rounding)


@pytest.mark.parametrize("joined", [False, True], ids=["loose", "joined"])
@pytest.mark.parametrize(("seed", "restitution"), [(0, 0), (1, 0.3), (2, 0.7), (3, 1)])
def test_no_loss_in_the_ledger_ever_decreases(seed, restitution, joined):
    world = tb.World()
    room(world)
    bodies = scatter(
        world, seed, mass_range=100, restitution=restitution, drag=tb.QuadraticDrag(0.02)
    )
    if joined:
        world.add_hinge(bodies[0], bodies[1], limits=(-0.4, 0.4))
        world.add_spring(bodies[1], bodies[2], stiffness=2000, damping=50)
        world.add_rope(bodies[4], bodies[5])
        world.add_slider(bodies[8], bodies[9], limits=(-0.3, 0.3))
        world.add_weld(bodies[10], bodies[11])
    energy = world.run(5).energy
    rounding = 1e-12 * energy.total.max()
    for loss in "drag", "friction", "impacts", "damping":
        assert np.diff(getattr(energy, loss)).min() >= -rounding, loss


def ball_on_a_dome(world):
    world.add_circle((0, 0), 1, kind="static", friction=0)
    return [world.add_circle((0.1, math.sqrt(1.05**2 - 0.01)), 0.05, friction=0)]


def sliding_ladder(world):
    return [add_ladder(world, 75)[0]]


def double_pendulum(world):
    upper, lower = (world.add_circle((x, 0), 0.1, mass=1) for x in (1, 2))
    world.add_rod(None, upper, at_a=(0, 0))
    world.add_rod(upper, lower)
    return [upper, lower]


def crate_on_a_pulled_crate(world):
    world.add_ground(friction=0.1)
    lower = world.add_box((0, 0.25), (8, 0.5), mass=2, force=(40, 0))
    return [lower, world.add_box((3, 0.75), (0.5, 0.5), mass=1, friction=0.2)]


def wheel_that_rolls_off_a_drum(world):
    world.add_circle((0, 0), 2, kind="static", friction=2)
    return [world.add_circle((0.3, math.sqrt(2.2**2 - 0.09)), 0.2, friction=2)]


@pytest.mark.parametrize(
    "build",
    [
        ball_on_a_dome,
        sliding_ladder,
        double_pendulum,
        crate_on_a_pulled_crate,
        wheel_that_rolls_off_a_drum,
    ],
)
def test_the_forces_of_a_free_body_diagram_add_up(build):
    world = tb.World()
    bodies = build(world)
    for _ in range(4):
        world.run(0.15)
        for diagram in free_bodies(world, bodies):
            assert "other" not in [force.name for force in diagram.forces]
            total = sum(force.vector for force in diagram.forces)
            largest = max(np.hypot(*force.vector) for force in diagram.forces)
            assert total == approx(diagram.net, abs=0.02 * largest)


@pytest.mark.parametrize(("count", "gravity"), [(400, 0), (100, G), (300, G)])
def test_a_crowd_made_in_one_spot_does_not_burst(count, gravity):
    world = tb.World(gravity=gravity)
    boxes = world.add_boxes(np.random.default_rng(1).uniform(-0.3, 0.3, (count, 2)), (0.4, 0.4))
    world.run(2)
    assert boxes.velocity.mean(axis=0) == approx([0, -2 * gravity], abs=0.1)
    assert np.hypot(*(boxes.velocity - [0, -2 * gravity]).T).max() < 0.15 * math.sqrt(G * 0.4)


def test_a_mechanism_in_free_fall_is_exact_and_its_motor_starts_at_once():
    world = tb.World()
    left, right = (world.add_box((x, 0), (1, 0.1)) for x in (-0.5, 0.5))
    hinge = world.add_hinge(left, right, at=(0, 0), motor_speed=0, max_torque=1e4)
    world.run(1)
    assert left.position == approx([-0.5, -G / 2], abs=1e-9)
    hinge.motor_speed = 1
    world.run(0.5)
    assert hinge.angle == approx(0.5, abs=0.01)
    assert math.dist(*hinge.anchors) < 1e-4


def test_a_copy_reads_the_same_forces():
    world = tb.World()
    world.add_rod(None, world.add_circle((1, 0), 0.05, mass=1), at_a=(0, 0))
    world.run(0.5)
    twin = world.copy()
    tension = -3 * G * world.bodies[0].position[1]
    assert np.hypot(*twin.joints[0].force) == approx(tension, rel=1e-3)


@pytest.mark.parametrize(("count", "turns"), [(20, 10), (21, 20)])
def test_a_spinning_drum_keeps_its_load(count, turns):
    world, angles = tb.World(), np.arange(24) * math.tau / 24
    outline = 0.25 * np.column_stack([np.cos(angles), np.sin(angles)])
    world.add_chain(outline, closed=True, kind="kinematic", angular_velocity=turns * math.tau)
    places = 0.04 * np.column_stack(np.divmod(np.arange(count), 7))[:, ::-1] - 0.12
    boxes = world.add_boxes(places, (0.035, 0.025))
    world.run(1)
    assert np.hypot(*boxes.position.T).max() < 0.245


@pytest.mark.parametrize(("count", "speed"), [(14, 2), (30, 0.5)])
def test_a_queue_on_a_belt_presses_steadily_on_the_stop(count, speed):
    world = tb.World()
    world.add_ground(surface_speed=speed, friction=0.5)
    stop = world.add_chain([(0.5 * count, 0), (0.5 * count, 3)], friction=0)
    crates = world.add_boxes([(0.25 + 0.5 * i, 0.15) for i in range(count)], (0.5, 0.3), mass=1)
    world.run(10)
    force = sum(contact.normal_force for contact in world.contacts_of(stop))
    assert force == approx(0.5 * count * G, rel=0.01)
    assert crates.speed.max() < 1e-3


@pytest.mark.parametrize("count", [40, 100])
def test_a_tall_straight_tower_stands_still(count):
    world = tb.World()
    world.add_ground()
    tower = world.add_boxes([(0, 0.25 + 0.5 * i) for i in range(count)], (1, 0.5))
    path = world.run(5)[tower].position
    assert np.abs(path - path[0]).max() < 1e-3


def test_a_light_bridge_bears_many_crates():
    world, last, hinges = tb.World(), None, []
    points = [(i / 2, -0.5 * math.sin(math.pi * i / 20)) for i in range(21)]
    for start, end in pairwise(points):
        plank = world.add_capsule(start, end, 0.05, mass=1)
        hinges.append(world.add_hinge(last, plank, at=start))
        last = plank
    world.add_hinge(last, None, at=points[-1])
    places = [(3 + 0.55 * (i % 8), 0.5 + 0.55 * (i // 8)) for i in range(16)]
    world.add_boxes(places, (0.5, 0.5), mass=20)
    for _ in range(300):
        world.step()
        assert max(math.dist(*hinge.anchors) for hinge in hinges) < 0.01


def test_a_long_weightless_cradle_passes_the_blow_at_once():
    world = tb.World(gravity=0)
    balls = world.add_circles([(0.1 * i, 0) for i in range(50)], 0.05, restitution=1, friction=0)
    balls[0].position, balls[0].velocity = (-0.01, 0), (1, 0)
    world.step()
    assert balls.velocity[:, 0] == approx([0] * 49 + [1], abs=1e-6)


def test_a_rod_that_is_too_short_does_not_pull_a_box_into_the_ground():
    world = tb.World()
    world.add_ground()
    box = world.add_box((0, 0.25), (0.5, 0.5))
    world.add_rod(None, box, at_a=(0, -2), length=1)
    assert world.run(3)[box].position[:, 1].min() > 0.249


@pytest.mark.parametrize("speed", [5e-324, 1e-160, 1e-20])
def test_a_mechanism_takes_any_speed_however_small(speed):
    world = tb.World(gravity=0)
    bar = world.add_box((0.5, 0), (1, 0.1), mass=1, velocity=(speed, speed))
    world.add_hinge(bar, at=(0, 0), max_torque=1)
    world.run(1)
    assert bar.speed <= 2 * speed
    assert world.missed_tolerance == 0


def test_a_pile_falls_asleep_at_a_fine_tolerance_too():
    world, random = tb.World(tolerance=1e-6), np.random.default_rng(3)
    world.add_chain([(0, 20), (0, 0), (3, 0), (3, 20)])
    places = 0.4 + 0.55 * np.argwhere(np.ones((5, 6))) + random.uniform(-0.03, 0.03, (30, 2))
    boxes = world.add_boxes(places, (0.35, 0.3), angle=random.uniform(0, 6, 30))
    world.run(8)
    assert boxes.asleep.all()


@pytest.mark.parametrize("seed", range(8))
def test_a_stiff_suspension_that_is_thrown_at_a_wall_gains_nothing(seed):
    world, random = tb.World(gravity=0), np.random.default_rng(seed)
    room(world)
    arm = world.add_capsule((-0.5, 6), (0.5, 6), 0.05, mass=0.3)
    hub = world.add_box((1, 6), (0.2, 0.2), mass=0.1)
    wheel = world.add_circle((2, 6.5), 0.2, mass=1.5)
    world.add_hinge(arm, hub, at=(0.5, 6))
    world.add_wheel(hub, wheel, stiffness=3e4, damping=5)
    wheel.velocity = random.normal(0, 6, 2)
    energy = world.run(4, dt=0.1).energy
    assert np.abs(energy.error).max() < 0.02 * energy.total[0]
