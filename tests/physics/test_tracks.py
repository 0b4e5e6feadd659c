"""Arcs and curves are smooth, for every shape."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad

import tumble as tb
from tests.builders import G


def rider(world, form, radius, angle):
    """It lies on the inside of a circle about the origin, `angle` from the bottom."""
    down, along = (
        np.array([math.sin(angle), -math.cos(angle)]),
        np.array([math.cos(angle), math.sin(angle)]),
    )
    half, thick = 0.1 * radius, 0.05 * radius
    if form == "circle":
        return world.add_circle((radius - thick) * down, thick, friction=0)
    if form == "capsule":
        centre = math.sqrt((radius - thick) ** 2 - half**2) * down
        return world.add_capsule(centre - half * along, centre + half * along, thick, friction=0)
    floor = math.sqrt(radius**2 - half**2) * down
    top = (
        [-2 * thick * down]
        if form == "triangle"
        else [x * half * along - thick * down for x in (1, -1)]
    )
    return world.add_polygon(floor + np.array([-half * along, half * along, *top]), friction=0)


@pytest.mark.parametrize("radius", [0.02, 1, 300])
@pytest.mark.parametrize("form", ["circle", "capsule", "box", "triangle"])
def test_any_shape_keeps_its_energy_in_a_bowl(form, radius):
    world = tb.World()
    world.add_arc((0, 0), radius, 180, 360)
    body = rider(world, form, radius, 1.0)
    run = world.run(10 * math.sqrt(radius))
    assert np.ptp(run.energy.total) < 2e-4 * run.energy.kinetic.max()
    assert run[body].position[:, 0].min() == approx(-run[body].position[0, 0], rel=1e-3)


def test_a_ball_that_goes_round_a_ring_begins_to_touch_once():
    world = tb.World(gravity=0)
    world.add_arc((0, 0), 1)
    world.add_circle((0, -0.9), 0.1, mass=1, friction=0, velocity=(3, 0))
    kinds = []
    for _ in range(200):
        world.step()
        kinds += [event.kind for event in world.events]
        assert sum(contact.normal_force for contact in world.contacts) == approx(9 / 0.9, rel=1e-2)
    assert kinds == ["begin"]


def test_a_ball_at_rest_where_two_sections_meet_has_one_contact_and_sleeps():
    world = tb.World()
    world.add_arc((0, 0), 1, 240, 300)
    ball = world.add_circle((0, -0.9), 0.1, mass=1)
    world.run(2)
    assert [contact.normal_force for contact in world.contacts] == approx([G])
    assert ball.asleep


@pytest.mark.parametrize("bead", [False, True])
def test_the_period_on_a_parabola(bead):
    world, x = tb.World(), np.linspace(-1.5, 1.5, 61)
    if bead:
        wire = world.add_curve(np.c_[x, x**2])
        world.add_bead(ball := world.add_circle((1, 1), 0.05), wire)
    else:  # the wall lies a radius below the centre's path
        world.add_curve(
            np.c_[x, x**2] + 0.05 * np.c_[2 * x, -1 + 0 * x] / np.hypot(2 * x, 1)[:, None]
        )
        ball = world.add_circle((1, 1), 0.05, friction=0)
    quarter = quad(lambda u: math.sqrt((1 + 4 * math.sin(u) ** 2) / (2 * G)), 0, math.pi / 2)[0]
    world.run(9 * quarter)
    assert ball.speed == approx(math.sqrt(2 * G), rel=2e-4)
    assert abs(ball.position[0]) < 1e-3 * ball.speed * 9 * quarter


def test_a_ball_passes_between_walls_that_meet_at_a_tangent():
    world = tb.World()
    world.add_ground()
    world.add_arc((0, 1), 1, 270, 330)
    world.add_arc((2 * math.sin(math.pi / 3), 0), 1, 90, 150)
    ball = world.add_circle((-1, 0.05), 0.05, friction=0, velocity=(3.7, 0))
    run = world.run(2.5)
    assert run[ball].position[:, 1].max() == approx(0.05 + 3.7**2 / 2 / G, rel=1e-3)
    assert ball.velocity == approx([-3.7, 0], abs=3e-3)


def test_a_plank_rocks_on_a_dome_with_the_textbook_period():
    world = tb.World()
    world.add_arc((0, 0), 1, 0, 180)
    plank = world.add_box(
        (0, 1.025), (1, 0.05), friction=2, angular_velocity=0.1, velocity=(-0.0025, 0)
    )
    frequency = math.sqrt(G * (1 - 0.025) / ((1 + 0.05**2) / 12 + 0.025**2))
    world.run(2 * math.pi / frequency, dt=1 / 240)
    assert abs(plank.angle) < 1e-2 * 0.1 / frequency
    assert plank.angular_velocity == approx(0.1, rel=2e-3)


def test_a_plank_rests_across_the_rims_of_a_bowl():
    world = tb.World()
    world.add_arc((0, 0), 1, 180, 360)
    plank = world.add_box((0.2, 0.5), (3, 0.2), mass=1)
    world.run(2)
    assert plank.position == approx([0.2, 0.1], abs=1e-3)
    assert sorted(contact.normal_force for contact in world.contacts) == approx(
        [0.4 * G, 0.6 * G], rel=1e-2
    )


@pytest.mark.parametrize("speed", [5, 3000])
def test_an_elastic_ball_in_a_ring_keeps_its_speed_and_its_angular_momentum(speed):
    world = tb.World(gravity=0)
    world.add_arc((0, 0), 1)
    ball = world.add_circle((0.5, 0), 0.02, friction=0, restitution=1, velocity=(0, speed))
    world.run(1)
    (x, y), (u, v) = ball.position, ball.velocity
    assert (ball.speed, x * v - y * u) == approx((speed, 0.5 * speed), rel=1e-6)
    assert math.hypot(x, y) < 1


def test_a_turning_drum_spins_a_disc_up_to_its_own_speed():
    world = tb.World()
    world.add_arc((0, 0), 1, kind="kinematic", angular_velocity=0.5)
    disc = world.add_circle((0, -0.9), 0.1, friction=1, angular_velocity=5)
    world.run(5)
    assert disc.position == approx([0, -0.9], abs=1e-4)
    assert disc.angular_velocity == approx(5, rel=1e-4)


def test_a_bead_goes_no_further_than_the_end_of_its_wire():
    world = tb.World()
    wire = world.add_arc((0, 0), 1, 225, 315)
    bead = world.add_circle((0, -1), 0.05, velocity=(20, 0))
    world.add_bead(bead, wire)
    places = world.run(2, dt=1e-3)[bead].position
    assert np.hypot(*places.T) == approx(1, abs=2e-4)
    assert places[:, 0].max() == approx(math.sqrt(0.5), abs=1e-3)


def test_a_bowl_holds_a_pile_and_sand():
    world = tb.World()
    world.add_arc((0, 0), 1, 170, 370)
    grid = [(x, y) for x in np.arange(-0.5, 0.6, 0.2) for y in np.arange(-0.4, 0.4, 0.2)]
    bodies = world.add_boxes(grid, (0.15, 0.1), velocity=(0, -10))
    sand = world.add_sand((-0.4, -0.8, 0.4, -0.6), radius=0.02)
    world.run(2)
    assert np.hypot(*bodies.position.T).max() < 0.96
    assert np.hypot(*sand.position.T).max() < 0.99


def test_queries_meet_the_exact_arc():
    world = tb.World()
    bowl = world.add_arc((0, 0), 1, 180, 360)
    angles = np.radians(np.linspace(180.5, 359.5, 359))
    hits = world.raycast((0, 0), 2 * np.c_[np.cos(angles), np.sin(angles)])
    assert hits.distance == approx(1, abs=1e-12)
    assert hits.normal == approx(-hits.point, abs=1e-9)
    assert world.cast_circle((0.3, 0), (0.3, -2), 0.1).position[1] == approx(-math.sqrt(0.72))
    assert world.cast_box((0, 0), (0, -2), (0.4, 0.2)).position[1] == approx(0.1 - math.sqrt(0.96))
    assert world.cast_box((0, -3), (0, 0), (0.4, 0.2)).position[1] == approx(-1.1)
    assert world.raycast((-2, 0.1), (2, 0.1)) is None
    assert list(world.bodies_in((-0.1, -1.1, 0.1, -0.9))) == [bowl]
    assert not len(world.bodies_in((-0.3, -0.9, 0.3, 0)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add_curve([(0, 0), (2, 2), (1, 3), (0, 2), (2, 0)]), "crosses itself"),
        (lambda w: w.add_curve([(0, 0), (1, 0), (0, 0)]), "doubles back"),
        (lambda w: w.add_curve([(1, 1), (1, 1)]), "two or more"),
        (lambda w: w.add_curve([]), "two or more"),
        (lambda w: w.add_arc((0, 0), 1, 90, 0), "anticlockwise"),
        (lambda w: w.add_arc((0, 0), 1, kind="dynamic"), "kind"),
        (lambda w: w.add_bead(w["ball"], w["ring"]), "0.5 off the wire"),
        (lambda w: w.add_bead(w["ball"], w["ball"]), "add_arc or add_curve"),
        (lambda w: w.cast_body(w["ring"], (5, 0)), "cannot be cast"),
    ],
)
def test_bad_tracks_are_refused(call, message):
    world = tb.World()
    world.add_circle((0.5, 0), 0.1, name="ball")
    world.add_arc((0, 0), 1, name="ring")
    with pytest.raises(tb.InputError, match=message):
        call(world)
    assert len(world.bodies) == 2
    assert not world.joints


def test_the_normal_force_in_a_bowl_is_right_in_every_row():
    world = tb.World()
    world.add_arc((0, 1), 1.1, 170, 370, friction=0)
    puck = world.add_circle((-1, 1), 0.1, mass=1)
    run = world.run(10, forces=[puck])
    expected = 3 * G * (1 - run[puck].position[:, 1])
    assert run.contact(puck).normal_force == approx(expected, abs=0.03 * G)


@pytest.mark.parametrize("shape", ["disc", "box"])
def test_a_half_pipe_of_two_arcs_and_a_floor_keeps_its_energy(shape):
    world = tb.World()
    world.add_arc((-1, 1), 1, 180, 270, friction=0)
    world.add_chain([(-1, 0), (1, 0)], friction=0)
    world.add_arc((1, 1), 1, 270, 360, friction=0)
    if shape == "disc":
        world.add_circle((-1.9, 1.5), 0.1, mass=1)
    else:
        world.add_box((0, 0.025), (0.2, 0.05), mass=1, velocity=(4, 0))
    start = world.energy.total
    world.run(10)
    assert world.energy.total == approx(start, rel=2e-3)


@pytest.mark.parametrize("steps", [30, 60, 240])
@pytest.mark.parametrize("shape", ["box", "capsule"])
def test_a_plank_that_falls_on_a_ring_stays_outside_it(shape, steps):
    """Its corners stay far from the ring, and its face rocks from one section to the next."""
    for x, angle in np.random.default_rng(1).uniform(-0.9, 0.9, (12, 2)):
        world, along = tb.World(), np.array([np.cos(angle), np.sin(angle)])
        world.add_arc((0, 0), 2)
        if shape == "box":
            plank = world.add_box((x, 3.4), (2, 0.1), angle=angle)
        else:
            plank = world.add_capsule((x, 3.4) - along, (x, 3.4) + along, 0.05)
        for _ in range(int(1.3 * steps)):
            world.step(1 / steps)
            assert np.hypot(*plank.position) > 2.05 - 2e-3


def test_a_corner_that_lands_exactly_on_a_track_is_on_the_side_of_its_body():
    """The search for an impact ends within rounding of the surface about once in 200 throws."""
    world = tb.World()
    world.add_arc((0, 0), 2)
    box = world.add_box((0, 3), (1, 1), restitution=0.5)
    for x, angle, speed in np.random.default_rng(0).uniform((-1, 0.5, 10), (1, 1, 20), (2000, 3)):
        box.position, box.angle = (x, 2.8), angle
        box.velocity, box.angular_velocity = (0, -speed), 0
        world.step(1 / 25)
        turns = box.angle + np.pi / 4 + np.pi / 2 * np.arange(4)
        corners = box.position + 0.5**0.5 * np.c_[np.cos(turns), np.sin(turns)]
        assert np.hypot(*corners.T).min() > 2 - 5e-3


@pytest.mark.parametrize("form", ["disc", "box"])
@pytest.mark.parametrize("speed", [8, 30])
def test_a_pile_keeps_its_angular_momentum_in_a_smooth_ring(form, speed):
    world = tb.World(gravity=0)
    world.add_arc((0, 0), 5, friction=0)
    for layer, radius in enumerate([4.84, 4.53]):
        for angle in 0.07 * (np.arange(12 - layer) + 0.5 * layer):
            at = radius * np.array([math.cos(angle), math.sin(angle)])
            motion = {"velocity": speed / 5 * np.array([-at[1], at[0]]), "friction": 0}
            if form == "disc":
                world.add_circle(at, 0.15, **motion)
            else:
                world.add_box(at, (0.3, 0.3), angle=angle, angular_velocity=speed / 5, **motion)
    bodies = world.bodies[1:]

    def turning():
        (x, y), (vx, vy) = bodies.position.T, bodies.velocity.T
        return bodies.mass @ (x * vy - y * vx) + bodies.inertia @ bodies.angular_velocity

    before = turning()
    world.run(2 * math.tau * 5 / speed, dt=1 / 60)
    assert turning() == approx(before, rel=0.01)


def test_a_pile_in_a_smooth_ring_does_not_feel_it_turn():
    def height(spin):
        world, (row, column) = tb.World(), np.divmod(np.arange(40), 8)
        world.add_arc((0, 0), 1, kind="kinematic", angular_velocity=spin, friction=0)
        places = 0.16 * np.column_stack([column - 3.3, row - 3.4])
        balls = world.add_circles(places, 0.075, friction=0)
        world.run(6, dt=1 / 60, follow=[])
        return balls.position[:, 1].mean()

    assert height(20) == approx(height(0), abs=0.006)
