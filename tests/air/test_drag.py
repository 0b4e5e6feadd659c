import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.flight.reference import laws


@pytest.mark.parametrize(("reynolds", "cd"), [(1, 24.67293), (200, 0.7677316), (1e4, 0.3935644)])
def test_a_sphere_has_morrisons_cd(reynolds, cd):  # as the fluids package gives it
    drag = tb.SphereDrag(tb.Fluid(density=1, viscosity=1 / reynolds))
    slowed = tb.throw(1, 0, height=1, mass=1e7, radius=0.5, drag=drag, gravity=0).at(1).speed
    assert (1 - slowed) * 1e7 / (math.pi / 8) == approx(cd, rel=1e-5)


@pytest.mark.parametrize("dt", [1 / 30, 1 / 144, 1])
@pytest.mark.parametrize("name", ["linear", "quadratic", "sphere", "table"])
def test_a_body_flies_and_bounces_as_a_throw_does(name, dt):
    shared = {"mass": 0.145, "drag": laws(0.145, 0.0367)[name][0], "restitution": 0.6}
    world = tb.World(wind=(4, 1))
    world.add_ground(friction=0)
    ball = world.add_circle((0, 2), 0.0367, speed=45, heading_deg=35, **shared)
    run = world.run(10, dt=dt)
    flight = tb.throw(45, 35, height=2, radius=0.0367, wind=(4, 1), **shared)
    assert flight.range > 50
    assert run[ball].position == approx(flight.at(run.time).position, abs=1e-3)


@pytest.mark.parametrize("law", [tb.LinearDrag, tb.QuadraticDrag])
@pytest.mark.parametrize("strength", [3, 1e4, 1e12])
@pytest.mark.parametrize("dt", [1 / 60, 10])
def test_drag_never_reverses_a_velocity(law, strength, dt):
    world = tb.World(gravity=0)
    ball = world.add_circle((0, 0), 1, mass=1, velocity=(700, 0), drag=law(strength))
    run = world.run(20 * dt, dt=dt)[ball]
    assert (run.velocity[:, 0] >= 0).all()
    assert (np.diff(run.velocity[:, 0]) <= 0).all()
    time = 20 * dt * strength
    distance = -700 * math.expm1(-time) if law is tb.LinearDrag else math.log1p(700 * time)
    assert run.position[-1, 0] == approx(distance / strength, rel=1e-3, abs=1e-11)


def test_a_puck_slides_against_quadratic_drag():
    world = tb.World()
    world.add_ground(friction=0)
    puck = world.add_box((0, 0.05), (1, 0.1), mass=1, velocity=(10, 0), drag=tb.QuadraticDrag(0.1))
    world.run(5)
    assert puck.position[0] == approx(10 * math.log(6), abs=1e-3)


def test_a_circle_of_some_density_falls_as_the_real_sphere():
    world = tb.World()
    grains = world.add_circles(
        [(0, 0), (1, 0)], [0.125e-3, 0.5e-3], density=2650, drag=tb.SphereDrag()
    )
    world.run(8)
    assert grains.speed == approx([1.937, 7.059], rel=1e-3)
    grains[0].mass = 2650 * 4 / 3 * math.pi * 0.125e-3**3
    world.run(3)
    assert grains.speed == approx([1.937, 7.059], rel=1e-3)


def test_cork_rises_in_water_and_a_drop_of_water_stays():
    world = tb.World()
    balls = world.add_circles(
        [(0, 0), (1, 0)], 0.05, density=[240, 998.2], drag=tb.SphereDrag(tb.WATER)
    )
    world.step(1e-5)
    assert balls.velocity[:, 1] == approx([9.81e-5 * (998.2 / 240 - 1), 0], rel=1e-4, abs=1e-15)


def test_each_body_of_a_group_can_have_its_own_coefficient():
    world = tb.World()
    balls = world.add_circles([(0, 0), (5, 0)], 1, mass=1, drag=tb.QuadraticDrag([1, 4]))
    balls[0].drag = tb.TableDrag([0, 9], [2, 2], area=9 / 1.204)
    world.run(9)
    assert balls.speed == approx(np.sqrt([9.81 / 9, 9.81 / 4]))


def test_scene_files_take_every_law():
    for given, law in [
        ({"c": 0.1}, tb.QuadraticDrag(0.1)),
        ({"fluid": "Water"}, tb.SphereDrag(tb.WATER)),
        ({"law": "sphere", "fluid": {"density": 9, "viscosity": 2}}, tb.SphereDrag(tb.Fluid(9, 2))),
        ({"speeds": [9, 1], "cd": [3, 4]}, tb.TableDrag([1, 9], [4, 3])),
    ]:
        assert tb.load_scene("ball", {"ball.drag": given}).world["ball"].drag == law


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tb.World().add_box((0, 0), (1, 1), drag=tb.SphereDrag()), "round body"),
        (lambda: tb.QuadraticDrag([1, -1]), r"c\[1\] is -1"),
        (lambda: tb.TableDrag([1, 2, 1], [1, 1, 1]), "1 twice"),
        (lambda: tb.TableDrag([1, 2], [1]), "same length"),
        (lambda: tb.SphereDrag("air"), "tb.AIR"),
        (lambda: tb.Fluid(0, 1), "density is 0"),
    ],
)
def test_bad_laws_are_refused(call, message):
    with pytest.raises(tb.InputError, match=message):
        call()
