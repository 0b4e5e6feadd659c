import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, slope
from tumble.draw.theme import body_colors


@pytest.fixture
def world():
    world = tb.World()
    world.add_ground(name="ground")
    return world


def events_of(world, seconds):
    seen = []
    world.run(seconds, on_step=lambda world: seen.extend(world.events))
    return seen


def test_a_compound_has_the_mass_and_momentum_of_its_parts():
    world = tb.World(gravity=0)
    left = world.add_circle((0, 0), 1, mass=3, velocity=(0, -1))
    right = world.add_box((4, 0), (2, 1), angle=0.3, mass=1, velocity=(0, 7))
    feeler = world.add_circle((9, 9), 1, sensor=True)
    body = world.add_compound([left, right, feeler], name="dumbbell")
    inertia = 1.5 + 3 + 5 / 12 + 9
    assert (*body.position, body.mass, body.inertia) == approx((1, 0, 4, inertia))
    assert (*body.velocity, body.angular_velocity) == approx((0, 1, 24 / inertia))
    assert (left.removed, list(world.bodies), len(body.outlines)) == (True, [body], 3)
    assert world.raycast((-5, 0), (0, 0)).point == approx([-1, 0])


def test_a_compound_stands_on_its_parts_with_their_materials(world):
    wheels = world.add_circles([(0, 0.5), (3, 0.5)], 0.5, friction=0)
    world.run(1)
    sledge = world.add_compound([*wheels, world.add_box((1.5, 1.2), (4, 0.2))], velocity=(2, 0))
    start = sledge.position
    world.run(2)
    assert sledge.position - start == approx([4, 0], abs=1e-3)


def test_a_body_with_fixed_rotation_slides_where_it_would_roll():
    world, normal, angle = slope(35, 50)
    disc = world.add_circle(normal / 2, 0.5, fixed_rotation=True)
    disc.mass = 3
    disc.apply_torque(9)
    world.run(1)
    assert (disc.angle, disc.speed) == approx(
        (0, G * (math.sin(angle) - 0.5 * math.cos(angle))), abs=2e-3
    )


@pytest.mark.parametrize(
    ("first", "second", "collide"),
    [
        ({"group": "doll"}, {"group": "doll"}, False),
        ({"group": 1}, {"group": 2}, True),
        ({"layer": "ghosts"}, {"ignores": ["ghosts", "walls"]}, False),
        ({"ignores": "default"}, {}, False),
        ({"layer": "ghosts", "ignores": "ghosts"}, {}, True),
        ({"sensor": True}, {}, False),
    ],
)
def test_filters_decide_what_collides(first, second, collide):
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 0.5, velocity=(90, 0), **first)
    target = world.add_circle((4, 0), 0.5, **second)
    world.run(1)
    assert (target.speed > 0) == collide


@pytest.mark.parametrize("speed", [2, 900])
def test_a_sensor_sees_what_passes_however_fast(speed):
    world = tb.World(gravity=0)
    gate = world.add_box((3, 0), (0.1, 2), kind="static", sensor=True)
    ball = world.add_circle((0, 0), 0.1, velocity=(speed, 0))
    seen = events_of(world, 2)
    assert [(e.kind, e.sensor, e.other(ball)) for e in seen] == [
        ("begin", True, gate),
        ("end", True, gate),
    ]
    assert list(ball.velocity) == [speed, 0]


@pytest.mark.parametrize("speed", [7.5, 60])
@pytest.mark.parametrize("form", ["box", "chain"])
@pytest.mark.parametrize("jumper", ["box", "circle"])
def test_a_one_way_platform_lets_a_jump_through_and_holds_the_landing(world, jumper, form, speed):
    if form == "box":
        world.add_box((0, 1.9), (4, 0.2), kind="static", one_way=True)
    else:
        world.add_chain([(-2, 2), (2, 2)], one_way=True)
    body = (
        world.add_box((0, 0.25), (0.5, 0.5))
        if jumper == "box"
        else world.add_circle((0, 0.25), 0.25)
    )
    body.velocity = (0, speed)
    assert world.run(14)[body].position[:, 1].max() == approx(0.25 + speed**2 / (2 * G), abs=1e-3)
    assert body.position == approx([0, 2.25], abs=1e-3)


def test_a_conveyor_brings_a_box_to_its_speed_and_wastes_half_the_work(world):
    box = world.add_box((0, 0.1), (1, 0.2), mass=2)
    world.run(2)
    world["ground"].surface_speed = 3
    world.run(0.5)
    assert box.velocity[0] == approx(0.25 * G, rel=2e-3)
    world.run(1)
    assert (box.velocity[0], world.energy.work, world.energy.friction) == approx(
        (3, 18, 9), rel=2e-3
    )


def test_rolling_resistance_stops_a_disc(world):
    disc = world.add_circle((0, 0.2), 0.2, velocity=(3, 0), angular_velocity=-15, rolling=0.05)
    world.run(15)
    assert disc.position[0] == approx(3**2 / (2 * 0.05 * G / 1.5), rel=2e-3)
    assert (disc.asleep, world.energy.friction) == (True, approx(0.75 * disc.mass * 9, rel=1e-3))


def test_contacts_carry_the_weight_and_the_friction():
    world, normal, angle = slope(20, 20)
    box = world.add_box(normal / 2, (1, 1), angle=angle, mass=2)
    world.run(2)
    (contact,) = world.contacts
    assert (contact.force if contact.b == box else -contact.force) == approx([0, 2 * G], abs=1e-3)
    assert (contact.normal_force, len(contact.points)) == (approx(2 * G * math.cos(angle)), 2)


@pytest.mark.parametrize("e", [0, 0.5])
def test_a_hit_tells_its_speed_and_impulse(world, e):
    ball = world.add_circle((1, 5.1), 0.1, mass=2, restitution=e, data={"hp": 3})
    seen, speed = events_of(world, 1.3), math.sqrt(10 * G)
    assert [event.kind for event in seen] == ["begin", "hit", "end"][: 3 if e else 2]
    hit = seen[1]
    assert (*hit.point, hit.speed, hit.impulse) == approx(
        (1, 0, speed, 2 * (1 + e) * speed), abs=1e-6
    )
    assert (ball in hit, hit.other(world["ground"]).data) == (True, {"hp": 3})


def test_rolling_along_a_chain_begins_once():
    world = tb.World()
    world.add_chain([(x / 2, 0) for x in range(-2, 30)])
    world.add_circle((0, 0.1), 0.1, velocity=(3, 0))
    assert [event.kind for event in events_of(world, 3)] == ["begin"]


def test_removing_bodies_in_answer_to_events_is_safe(world):
    hail = world.add_circles(
        np.column_stack([np.arange(20) * 0.3, np.linspace(1, 3, 20)]), 0.1, data="hail"
    )
    ended = []

    def melt(world):
        for event in world.events:
            stone = event.other(world["ground"])
            if event.kind == "hit" and not stone.removed:
                world.remove(stone)
            if event.kind == "end":
                ended.append((stone.removed, stone.data))

    world.run(1, on_step=melt)
    assert hail.removed.all()
    assert ended == [(True, "hail")] * 20


def test_hits_past_the_list_are_counted():
    world = tb.World(gravity=0)
    world.add_chain([(-1, -9), (-1, 9), (1, 9), (1, -9)], friction=0)
    world.add_circle((0, 0), 0.5, velocity=(1000, 0), restitution=1)
    world.step(1)
    assert sum(event.kind == "hit" for event in world.events) + world.hits_not_listed == 1000


def test_contacts_of_a_body_are_those_that_it_is_in():
    world = tb.World()
    ground = world.add_ground()
    low, high, apart = world.add_boxes([(0, 0.5), (0, 1.5), (5, 0.5)], (1, 1), mass=2)
    world.run(1)
    loads = {contact.other(low): contact.normal_force for contact in world.contacts_of(low)}
    assert loads == approx({ground: 4 * 9.81, high: 2 * 9.81}, rel=1e-3)
    (contact,) = world.contacts_of(apart)
    assert sorted(contact.points[:, 0]) == approx([4.5, 5.5], abs=1e-3)
    world.remove(apart)
    with pytest.raises(tb.InputError, match="in this world"):
        world.contacts_of(apart)


def test_a_sensor_is_drawn_see_through(tmp_path):
    world = tb.World()
    world.add_box((0, 0), (1, 1), kind="static", sensor=True)
    world.add_box((2, 0), (1, 1), kind="static")
    world.run(0.1).save(tmp_path / "run.tumble")
    subjects = tb.Recording.load(tmp_path / "run.tumble").subjects
    sensor, wall = body_colors(subjects, np.zeros((2, 2)))[:, 3]
    assert sensor < 0.5
    assert wall == 1


def test_a_recordings_energy_prints_briefly():
    world = tb.World(gravity=10)
    world.add_circle((0, 0), 1, mass=2)
    assert repr(world.run(1).energy).startswith("Energy(kinetic=0 → 100, potential=")
