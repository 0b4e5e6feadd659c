"""Water, and bodies that attract each other."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

import tumble as tb
from tests.builders import ELL, G

RHO = tb.WATER.density


@pytest.mark.parametrize("share", [0.05, 0.3, 0.9])
def test_a_log_floats_as_deep_as_archimedes_says(share):
    world = tb.World()
    world.add_water(level=2)
    log = world.add_circle((0, 3), 0.2, density=share * RHO)
    run = world.run(25)
    half_angle = brentq(lambda x: x - math.sin(2 * x) / 2 - math.pi * share, 0, math.pi)
    assert log.position[1] == approx(2 + 0.2 * math.cos(half_angle), abs=2e-4)
    assert log.asleep
    assert abs(run.energy.error).max() < 5e-3 * run.energy.lost[-1]


def test_a_ballasted_boat_rights_itself_and_a_square_beam_floats_on_its_corner():
    world = tb.World()
    world.add_water()
    hull, keel = (
        world.add_box((0, 0), (1, 0.8), density=200),
        world.add_box((0, -0.45), (0.4, 0.1), density=7800),
    )
    boat = world.add_compound([hull, keel], angle=2.5)
    beam = world.add_box((20, 0), (0.2, 0.2), density=RHO / 2, angle=0.1)
    world.run(60)
    assert (math.sin(boat.angle / 2), beam.angle) == approx((0, math.pi / 4), abs=5e-3)


@pytest.mark.parametrize("down", [1, -1])
def test_a_stone_on_the_bed_weighs_less_by_what_it_displaces(down):
    world = tb.World(gravity=down * G)
    world.add_water()
    world.add_box((0, -3 * down), (9, 1), kind="static")
    stone = world.add_polygon((ELL - (0, 2.4)) * (1, down), density=2500)
    world.run(4)
    weight = sum(contact.normal_force for contact in world.contacts)
    assert weight == approx(stone.mass * G * (1 - RHO / 2500), rel=1e-4)


def test_a_cylinder_sinks_at_the_speed_that_its_drag_coefficient_gives():
    world = tb.World()
    world.add_water()
    cylinder = world.add_circle((0, -1), 0.05, density=3000)
    world.run(3)
    assert cylinder.speed == approx(
        math.sqrt(math.pi * 0.05 * G * (3000 / RHO - 1) / 1.2), rel=0.02
    )


def test_a_tide_lifts_a_sleeping_float_and_the_ledger_calls_it_work():
    world = tb.World()
    sea, cork = world.add_water(), world.add_box((0, 0), (0.4, 0.1), density=RHO / 2)
    world.run(3)
    assert cork.asleep
    sea.level = 1
    world.run(10)
    assert cork.position[1] == approx(1, abs=1e-5)
    assert abs(world.energy.error) < 5e-3 * world.energy.work
    world.remove(sea)
    world.run(1)
    assert cork.velocity[1] == approx(-G)
    assert world.waters == []


def test_light_grains_float_and_heavy_ones_sink():
    world = tb.World()
    world.add_water(region=(-1, 0, 1, 0.3))
    world.add_ground()
    light = world.add_sand(positions=[(-0.1, 0.1)], radius=[0.005], density=RHO / 2)
    heavy = world.add_sand(positions=[(0.1, 0.4)], radius=[0.005])
    world.run(4)
    assert (light.position[0, 1], heavy.position[0, 1]) == approx((0.3, 0.005), abs=2e-4)


def test_waters_may_not_overlap():
    world = tb.World()
    world.add_water()
    with pytest.raises(tb.InputError, match="overlap"):
        world.add_water(region=(0, -1, 1, 1))
    assert len(world.waters) == 1


def cloud(count):
    random, world = np.random.default_rng(1), tb.World(gravity=0, mutual_gravity=1)
    places = random.normal(size=(count, 2))
    return world, world.add_circles(
        places, 1e-3, mass=1 / count, velocity=0.4 * places[:, ::-1] * (-1, 1), group=1
    )


def test_the_tree_agrees_with_the_direct_sum_and_keeps_energy_and_momentum():
    world, stars = cloud(400)
    offsets, start = stars.position[:, None] - stars.position, stars.velocity
    distances = np.hypot(offsets[..., 0], offsets[..., 1]) + np.diag(np.full(400, np.inf))
    assert world.energy.potential == approx(-0.5 * (1 / distances).sum() / 400**2, rel=1e-4)
    world.step(1e-6)
    exact = -(offsets / distances[..., None] ** 3).sum(axis=1) / 400
    assert (
        np.median(np.hypot(*((stars.velocity - start) / 1e-6 - exact).T) / np.hypot(*exact.T))
        < 1e-3
    )
    world.run(1)
    assert abs(world.energy.error) < 1e-3 * abs(world.energy.potential)
    assert stars.velocity.sum(axis=0) == approx(start.sum(axis=0), abs=1e-10)


def test_a_tight_binary_keeps_its_orbit_in_a_cloud():
    world, _ = cloud(100)
    speed = math.sqrt(2 * 0.1 / 0.01) / 2
    pair = world.add_circles(
        [(20, 0), (20.01, 0)], 1e-3, mass=0.1, velocity=[(0, -speed), (0, speed)], group=1
    )
    world.run(20 * math.pi * 0.01 / speed)
    assert np.diff(pair.position, axis=0)[0] == approx([0.01, 0], abs=1e-4)


def test_a_stone_falls_on_a_planet_and_rests_there_with_its_weight():
    world = tb.World(gravity=0, mutual_gravity=1)
    world.add_circle((0, 0), 1, mass=100)
    world.add_circle((0, 3), 0.1, mass=1)
    world.run(3)
    assert world.contacts[0].normal_force == approx(100 / 1.1**2, rel=1e-3)
    assert world.energy.impacts == approx(100 * (1 / 1.1 - 1 / 3), rel=2e-3)


@pytest.mark.parametrize("dt", [1 / 30, 1 / 60])
@pytest.mark.parametrize(("wind", "terminal"), [(5, 1), (3, 0.5), (10, 8)])
def test_a_light_body_on_a_rope_feels_the_whole_wind(wind, terminal, dt):
    world = tb.World(wind=(wind, 0))
    leaf = world.add_box((0, -1), (0.3, 0.3), mass=1, drag=tb.TerminalDrag(terminal))
    rope = world.add_rope(None, leaf, at_a=(0, 0))
    world.run(20, dt=dt)
    assert rope.tension == approx(G * math.hypot(1, (wind / terminal) ** 2), rel=1e-3)


def test_no_wind_blows_under_water():
    world = tb.World(wind=(10, 0))
    world.add_water()
    box = world.add_box((0, -5), (0.2, 0.2), density=1000, drag=tb.TerminalDrag(20))
    grain = world.add_sand(positions=[(5, -5)], radius=0.0005)
    world.run(3)
    assert (box.position[0], grain.position[0, 0]) == approx((0, 5), abs=1e-6)


def test_wind_pulls_on_the_dry_share_of_a_float():
    world = tb.World(wind=(10, 0))
    world.add_water()
    options = {"density": 0.75 * tb.WATER.density, "drag": tb.LinearDrag(2)}
    raft = world.add_box((0, -0.05), (1, 0.2), **options)
    mooring = world.add_rope(None, raft, at_a=(-3, -0.05))
    world.run(5)
    assert mooring.tension == approx(0.25 * 2 * 10, rel=1e-3)


def test_water_takes_the_place_of_the_fluid_of_a_drag_law():
    world = tb.World()
    world.add_water()
    plain = world.add_circle((0, -5), 0.005, density=1500)
    dragged = world.add_circle((1, -5), 0.005, density=1500, drag=tb.SphereDrag(tb.WATER))
    world.run(2)
    assert dragged.velocity == approx(plain.velocity, abs=1e-6)
    assert plain.velocity[1] < -0.2


@pytest.mark.parametrize("density", [30, 100, 500])
def test_foam_beads_come_to_rest_on_water(density):
    world = tb.World()
    world.add_chain([(0, 1), (0, 0), (0.4, 0), (0.4, 1)])
    world.add_water(0.3)
    beads = world.add_sand(region=(0, 0.3, 0.4, 0.35), density=density)
    world.run(10, dt=1 / 60, record_every=10)
    assert abs(beads.velocity).max() < 5e-3
    assert abs(world.energy.error) < 0.03 * world.energy.lost
