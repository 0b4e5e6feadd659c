"""Grains with each other, with bodies and with the air."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import KDTree

import tumble as tb
from tests.builders import G


def bin_of_sand(width=0.4, depth=0.15, settle=1.5, **options):
    world = tb.World(**options)
    world.add_chain([(0, 3), (0, 0), (width, 0), (width, 3)], closed=True)
    sand = world.add_sand(region=(0, 0, width, depth))
    world.run(settle, record_every=9)
    return world, sand


def overlaps(sand):
    i, j = KDTree(sand.position).query_pairs(2 * sand.radius.max(), output_type="ndarray").T
    depth = sand.radius[i] + sand.radius[j] - np.hypot(*(sand.position[i] - sand.position[j]).T)
    return depth[depth > 0] / (2 * sand.radius.mean())


def inside(sand, width=0.4):
    x, y = sand.position.T
    return ((x > 0) & (x < width) & (y > 0)).all()


@pytest.mark.parametrize(("diameter", "speed"), [(0.25e-3, 1.937), (0.5e-3, 3.969), (1e-3, 7.059)])
def test_a_lone_grain_reaches_its_terminal_speed(diameter, speed):
    world = tb.World()
    grain = world.add_sand(positions=[(0, 0)], radius=[diameter / 2])
    world.run(5, record_every=5)
    assert grain.velocity[0] == approx([0, -speed], rel=2e-3)


def test_a_grain_in_a_vacuum_follows_the_parabola():
    world = tb.World()
    grain = world.add_sand(positions=[(1e4, 0)], velocity=(3, 10), drag=None)
    world.run(2)
    assert grain.position[0] == approx([1e4 + 6, 20 - 2 * G], abs=1e-3)


@pytest.mark.parametrize("form", ["circle", "box"])
def test_a_body_that_hits_a_cloud_keeps_the_total_momentum(form):
    world = tb.World(gravity=0)
    sand = world.add_sand(region=(0, -0.15, 0.3, 0.15), drag=None)
    launch = {"velocity": (4, 0.5), "angular_velocity": 9}
    body = (
        world.add_circle((-0.2, 0), 0.06, **launch)
        if form == "circle"
        else world.add_box((-0.2, 0), (0.1, 0.1), **launch)
    )
    before, energy = body.mass * body.velocity, world.energy.total
    world.run(1)
    assert body.speed < 2
    assert body.mass * body.velocity + sand.mass @ sand.velocity == approx(
        before, abs=1e-5 * before[0]
    )
    assert world.energy.total < energy


@pytest.mark.parametrize(("weights", "drop"), [(40_000, 0.5), (400_000, 2)])
def test_a_huge_weight_pushes_no_grain_out_of_the_box(weights, drop):
    world, sand = bin_of_sand()
    world.add_box((0.2, 0.3 + drop), (0.38, 0.2), mass=weights * sand.mass.mean())
    world.run(2, on_step=lambda _: None if inside(sand) else pytest.fail("a grain got out"))


def test_fast_grains_do_not_pass_a_thin_wall():
    world = tb.World(gravity=0)
    world.add_chain([(0, 0), (1, 0), (0.5, 3)], closed=True)
    sand = world.add_sand(region=(0.35, 0.1, 0.65, 0.4), drag=None)
    sand.velocity = np.random.default_rng(0).normal(0, 60, (len(sand), 2))
    world.run(0.5)
    x, y = sand.position.T
    assert ((y > 0) & (y < 6 * x) & (y < 6 * (1 - x))).all()


def test_a_dropped_bed_does_not_bounce_and_barely_overlaps():
    world = tb.World(sleep=False)
    world.add_chain([(0, 3), (0, 0), (0.3, 0), (0.3, 3)])
    sand = world.add_sand(region=(0, 0.25, 0.3, 0.55))
    run = world.run(4)
    height = run[sand].position[..., 1].mean(axis=1)
    assert height[20:].max() < height[-1] + 0.015
    assert overlaps(sand).mean() < 0.012
    assert overlaps(sand).max() < 0.1
    assert np.abs(run.energy.error).max() < 0.02 * run.energy.kinetic.max()
    assert min(run.energy.friction[-1], run.energy.impacts[-1]) > 0


@pytest.mark.parametrize(("width", "fall"), [(0.06, 1), (0.15, 0.5), (0.3, 0.3)])
def test_a_bed_gives_a_steel_block_next_to_nothing_back(width, fall):
    world, _ = bin_of_sand(depth=0.1)
    world.add_box((0.2, 0.13 + fall), (width, 0.06), density=7800)
    total = world.run(2).energy.total
    assert (total - np.minimum.accumulate(total)).max() < 0.01 * total[0]


@pytest.mark.parametrize("wait", [0.2, 3])
@pytest.mark.parametrize("restitution", [0, 0.5])
def test_a_hammer_drives_a_light_ball_into_sand_and_not_through_its_grains(restitution, wait):
    world, sand = bin_of_sand()
    ball = world.add_circle((0.2, 0.17), 0.015, density=300, restitution=restitution)
    world.run(wait)
    assert ball.asleep == (wait > 1)
    world.add_box((ball.position[0], 0.4), (0.02, 0.3), density=7800, velocity=(0, -1.5))
    run = world.run(0.3, record_every=1 / 240)
    apart = np.linalg.norm(run[sand].position - run[ball].position[:, None], axis=2)
    assert run[ball].position[-1, 1] < run[ball].position[0, 1] - 0.01
    assert apart.min() > 0.015  # no grain's centre is ever inside it


def test_a_copy_meets_a_blow_just_as_the_original_does():
    world, sand = bin_of_sand()
    world.add_box((0.2, 0.2), (0.15, 0.06), density=7800, velocity=(0, -3))
    for _ in range(8):
        twin = world.copy()  # whose tables have yet to grow
        world.step(1 / 100)
        twin.step(1 / 100)
        assert (twin.sands[0].position == sand.position).all()


def test_a_crate_rests_on_sand_and_both_sleep():
    world, sand = bin_of_sand()
    top = np.sort(sand.position[:, 1])[-30:].mean()
    crate = world.add_box((0.2, top + 0.08), (0.15, 0.1))
    world.run(4)
    assert crate.position[1] == approx(top + 0.05, abs=0.02)
    assert (crate.asleep, sand.asleep.all()) == (True, True)


def test_sand_wakes_only_near_what_touches_it():
    world, sand = bin_of_sand(width=3, depth=0.08, settle=4)
    assert sand.asleep.all()
    world.add_circle((0.3, 0.15), 0.03, velocity=(0, -2), density=5000)
    world.run(0.1)
    x = sand.position[:, 0]
    assert not sand.asleep[np.abs(x - 0.3) < 0.05].any()
    assert sand.asleep[x > 1.5].all()


def test_sand_falls_when_its_floor_goes():
    world = tb.World()
    floor = world.add_box((0, -0.05), (1, 0.1), kind="static")
    sand = world.add_sand(region=(-0.1, 0, 0.1, 0.05), drag=None)
    world.run(4)
    assert sand.asleep.all()
    world.remove(floor)
    world.run(0.5)
    assert sand.velocity[:, 1] == approx(-G / 2, rel=0.02)


def test_a_plate_on_a_joint_carries_the_weight_of_its_sand():
    world = tb.World(sleep=False)
    plate = world.add_box((0, -0.02), (0.8, 0.04), mass=0.5, friction=1)
    weld = world.add_weld(None, plate)
    sand = world.add_sand(region=(-0.1, 0, 0.1, 0.08), drag=None)
    world.run(3)
    assert weld.force[1] == approx((0.5 + sand.mass.sum()) * G, rel=5e-3)


@pytest.mark.parametrize("density", [3, 10, 100, 1000])
def test_sand_comes_to_rest_on_a_welded_shelf_however_light(density):
    world = tb.World(sleep=False)
    world.add_ground(y=-0.1, rolling=1)
    world.add_weld(None, world.add_box((0, -0.005), (0.3, 0.01), density=density))
    sand = world.add_sand(region=(-0.08, 0, 0.08, 0.06))
    world.run(3)
    assert np.median(np.hypot(*sand.velocity.T)) < 1e-4
    assert (sand.position[:, 1] > 0).mean() > 0.97


@pytest.mark.parametrize("under", ["ground", "sand"])
def test_sand_comes_to_rest_on_a_loose_plate_of_foam(under):
    world = tb.World(sleep=False)
    floor = -0.06 if under == "sand" else -0.01
    world.add_chain([(-0.2, 0.2), (-0.2, floor), (0.2, floor), (0.2, 0.2)])
    if under == "sand":
        world.add_sand(region=(-0.2, floor, 0.2, -0.011))
    plate = world.add_box((0, -0.005), (0.3, 0.01), density=10)
    sand = world.add_sand(region=(-0.08, 0, 0.08, 0.06))
    world.run(3)
    assert max(plate.speed, np.median(np.hypot(*sand.velocity.T))) < 1e-4


TANGLES = {
    "pair": np.array([(0, 0), (0.0095, 0)]),
    "grid": 0.009 * np.mgrid[:10, :10].reshape(2, -1).T,
    "cloud": np.random.default_rng(0).uniform(0, 0.05, (100, 2)),
}


@pytest.mark.parametrize("gravity", [0, G])
@pytest.mark.parametrize("way", ["made", "moved", "saved"])
@pytest.mark.parametrize("name", TANGLES)
def test_grains_put_inside_each_other_part_and_gain_no_speed(name, way, gravity, tmp_path):
    world, places = tb.World(gravity=gravity), TANGLES[name]
    start = 100 * places if way == "moved" else places
    sand = world.add_sand(positions=start, radius=[0.005] * len(places), drag=None)
    if way == "moved":
        world.step(1 / 60)
        sand.position, sand.velocity = places, (0, 0)
    if way == "saved":
        world.save(tmp_path / "tangle.tumble")
        world = tb.World.load(tmp_path / "tangle.tumble")
        (sand,) = world.sands
    world.run(1)
    assert gravity or overlaps(sand).max(initial=0) < 0.01
    assert np.abs(sand.velocity - (0, -gravity)).max() < 0.01
    assert sand.position.mean(axis=0) == approx(places.mean(axis=0) - (0, gravity / 2), abs=1e-4)


def test_a_tangle_of_grains_on_the_ground_does_not_leap():
    world = tb.World()
    world.add_ground()
    places = 0.007 * np.mgrid[:10, :10].reshape(2, -1).T + (0, 0.005)
    sand = world.add_sand(positions=places, radius=[0.005] * 100)
    run = world.run(1)
    assert run[sand].position[..., 1].max() < 0.1 + 0.01  # ten grains on end, and one for a hop


@pytest.mark.parametrize("support", ["belt", "lift", "tray"])
def test_nor_does_it_on_something_that_moves_or_throw_a_ball_on_top(support):
    world, rise = tb.World(), 0.2 * (support == "lift")
    if support == "tray":
        world.add_ground(y=-0.05)
    options = {
        "belt": {"kind": "static", "surface_speed": 0.2},
        "lift": {"kind": "kinematic", "velocity": (0, rise)},
        "tray": {},
    }
    world.add_box((0, -0.025), (3, 0.05), **options[support])
    places = 0.007 * np.mgrid[:10, :10].reshape(2, -1).T + (0, 0.005)
    sand = world.add_sand(positions=places, radius=[0.005] * 100)
    ball = world.add_circle((0.035, 0.083), 0.01)
    run = world.run(1)
    assert (run[sand].position[..., 1].max(axis=1) - rise * run.time).max() < 0.1 + 0.01
    assert (run[ball].position[:, 1] - rise * run.time).max() < 0.1 + 0.02


def test_a_boulder_among_many_small_grains_keeps_the_total_momentum():
    world = tb.World(gravity=0)
    boulder = world.add_sand(positions=[(-0.16, 0)], radius=[0.15], velocity=(1, 0), drag=None)
    sand = world.add_sand(region=(-0.1, -0.2, 0.2, 0.2), radius=0.003, drag=None)
    before = boulder.mass @ boulder.velocity
    world.run(0.3)
    assert boulder.velocity[0, 0] < 0.8
    after = boulder.mass @ boulder.velocity + sand.mass @ sand.velocity
    assert after == approx(before, abs=1e-4 * before[0])


def test_a_joint_that_touches_sand_leaves_the_bed_its_own_substeps():
    substeps = []
    for jointed in False, True:
        world, _ = bin_of_sand(sleep=False)
        bar = world.add_box((0.2, 0.16), (0.1, 0.02))
        hinge = jointed and world.add_hinge(None, bar, at=(0.15, 0.16))
        world.run(1)
        substeps.append(world._storage.sim["bed"]["timing"]["substeps"])
    assert abs(bar.angle) < 0.5  # the sand holds it up
    assert substeps[1] == approx(substeps[0], abs=1)
    assert math.dist(*hinge.anchors) < 1e-5


def test_falling_sand_turns_a_paddle_wheel():
    world = tb.World()
    blades = [world.add_box((0, 0), (0.4, 0.02), angle=angle) for angle in (0, math.pi / 2)]
    wheel = world.add_compound(blades)
    hinge = world.add_hinge(None, wheel)
    world.add_sand(region=(0.08, 0.25, 0.18, 0.6))
    world.run(0.8)
    assert wheel.angular_velocity < -2
    assert math.dist(*hinge.anchors) < 1e-4


def test_a_plough_pushes_sand_ahead_of_it():
    world = tb.World()
    world.add_ground()
    sand = world.add_sand(region=(0.05, 0, 0.3, 0.06))
    plough = world.add_box((0, 0.15), (0.04, 0.3), kind="kinematic", velocity=(0.3, 0))
    run = world.run(2)
    assert (sand.position[:, 0] > plough.position[0]).mean() > 0.97
    assert abs(run.energy.error[-1]) < 0.05 * run.energy.work[-1]


def test_trapped_grains_slip_through_a_press_without_gaining_speed():
    world, sand = bin_of_sand(depth=0.08)
    press = world.add_box((0.2, 0.13), (0.5, 0.04), kind="kinematic", velocity=(0, -0.1))
    squeezed = []
    run = world.run(
        2, on_step=lambda world: squeezed.extend(e for e in world.events if e.kind == "squeeze")
    )
    assert inside(sand)
    assert {event.a for event in squeezed} == {press}
    assert sum(event.grains for event in squeezed) >= len(sand)
    assert (
        np.linalg.norm(run[sand].velocity, axis=2).max() < 1
    )  # less than from a fall through the bed


def test_wind_moves_exposed_grains_and_not_buried_ones():
    world = tb.World(wrap_x=(0, 0.06))
    world.add_ground(friction=1, rolling=1)
    sand = world.add_sand(region=(0, 0, 0.06, 0.015), radius=0.0005)
    world.run(0.5)
    start = sand.position
    world.wind = (12, 0)
    world.run(0.1)
    moved = np.hypot(*(sand.position - start).T) > 0.001
    assert moved[start[:, 1] > np.quantile(start[:, 1], 0.95)].mean() > 0.5
    assert moved[start[:, 1] < 0.005].mean() < 0.01


def test_fine_sand_drifts_farther_than_coarse():
    world = tb.World(wind=(5, 0))
    grains = world.add_sand(positions=[(0, 0), (0, 1)], radius=[1e-4, 3e-3])
    world.run(1)
    assert grains.position[0, 0] > 5 * grains.position[1, 0] > 0


def test_grains_meet_across_the_seam():
    world = tb.World(gravity=0, wrap_x=(-1, 1))
    pair = world.add_sand(positions=[(0.9, 0), (-0.95, 0)], radius=[0.005, 0.005], drag=None)
    pair.velocity = [(1, 0), (0, 0)]
    world.run(1)
    assert pair.velocity[:, 0] == approx([0.5, 0.5], abs=0.02)
    assert np.abs(pair.position[:, 0]).max() < 1


@pytest.mark.parametrize(("e", "after"), [(1, [0, 3]), (0, [1.5, 1.5])])
@pytest.mark.parametrize("start", [-4.9, -4.5, -3])
def test_bodies_meet_across_the_seam(start, e, after):
    world = tb.World(wrap_x=(-5, 5))
    world.add_ground(friction=0)
    pair = world.add_boxes(
        [(3, 0.5), (start, 0.5)], (1, 1), velocity=[(3, 0), (0, 0)], restitution=e
    )
    world.run(2)
    assert pair.velocity[:, 0] == approx(after, abs=1e-6)
    assert np.abs(pair.position[:, 0]).max() <= 5


def test_sands_of_different_sizes_do_not_pass_through_each_other():
    world = tb.World()
    world.add_chain([(0, 3), (0, 0), (0.3, 0), (0.3, 3)])
    fine = world.add_sand(region=(0, 0, 0.3, 0.06), radius=0.003)
    coarse = world.add_sand(region=(0, 0.2, 0.3, 0.35), radius=0.015)
    world.run(2)
    gaps = (
        np.linalg.norm(fine.position[:, None] - coarse.position, axis=2)
        - fine.radius[:, None]
        - coarse.radius
    )
    assert gaps.min() > -0.001
    assert coarse.position[:, 1].min() > 0.03


def test_a_runaway_grain_changes_nothing_else():
    world, sand = bin_of_sand(sleep=False)
    world.add_sand(positions=[(9, 0), (1e12, 1e12)], velocity=(1e6, 1e6), drag=None)
    start = sand.position
    world.run(1)
    assert sand.position == approx(start, abs=1e-3)


@pytest.mark.parametrize("strength", [1, 100])
def test_a_grain_keeps_to_its_orbit(strength):
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), strength)
    grain = world.add_sand(positions=[(1, 0)], velocity=(0, math.sqrt(strength)), drag=None)
    world.run(20 / math.sqrt(strength))
    assert math.hypot(*grain.position[0]) == approx(1, abs=5e-3)


@pytest.mark.parametrize("heading", [(1, 0), (0, -1), (-0.6, 0.8)])
@pytest.mark.parametrize("start", [0.31, 0.77])
def test_fast_grains_and_bats_do_not_miss(start, heading):
    world, way = tb.World(gravity=0), np.array(heading)
    grains = world.add_sand(positions=[-start * way, (0, 0), (9, 9)], radius=[0.005] * 3, drag=None)
    grains.velocity = [40 * way, (0, 0), (0, 0)]
    angle = math.atan2(way[1], way[0])
    world.add_box(9 - start * way, (0.01, 0.2), angle=angle, kind="kinematic", velocity=80 * way)
    world.run(0.1)
    assert grains.velocity @ way == approx([20, 20, 80], rel=0.1)


def test_a_pendulum_that_touches_a_grain_keeps_its_energy():
    world = tb.World(sleep=False)
    bob = world.add_circle((0.5, 0), radius=0.1, mass=100, friction=0, velocity=(0, -15))
    world.add_rod(None, bob, at_a=(0, 0))
    grain = world.add_sand(positions=[(0.5, -0.19)], radius=0.1, density=1e-3)

    for _ in range(60):  # the grain, too light to matter, is kept against the bob
        grain.position = [np.add(bob.position, (0, -0.199))]
        grain.velocity = [bob.velocity]
        world.step(1 / 60)

    speed_squared = np.sum(np.square(bob.velocity))
    assert speed_squared + 2 * 9.81 * bob.position[1] == pytest.approx(15**2, rel=0.01)


def test_a_bed_does_not_leap_when_a_jointed_body_touches_it():
    world = tb.World()
    world.add_chain([(-5, 5), (-5, 0), (5, 0), (5, 5)])
    sand = world.add_sand((-5, 0, 5, 1.5), radius=0.2)
    world.run(5)
    top = sand.position[:, 1].max() + 0.2
    world.add_slider(None, world.add_box((0, top + 0.3), (1, 0.5), density=100), axis=(0, 1))
    energy = world.run(1).energy
    assert energy.total.max() - energy.total[0] < 1e-3 * energy.total[0]


@pytest.mark.parametrize("speed", [6, 40])
@pytest.mark.parametrize("thickness", [0.01, 0.3])
def test_a_grain_goes_up_through_a_one_way_shape_and_lands_on_it(speed, thickness):
    world = tb.World()
    world.add_box((0, -thickness / 2), (4, thickness), kind="static", one_way=True)
    grain = world.add_sand(positions=[(0, -1)], radius=0.02, velocity=(0, speed), drag=None)
    heights = [(world.step(), grain.position[0, 1])[1] for _ in range(15 * speed)]
    assert max(heights) == approx(speed**2 / (2 * 9.81) - 1, rel=0.02)
    assert heights[-1] == approx(grain.radius[0], rel=0.02)


@pytest.mark.parametrize(("name", "value"), [("sensor", True), ("one_way", (0, -1))])
def test_sleeping_sand_falls_when_its_support_lets_it_through(name, value):
    world = tb.World()
    shelf = world.add_box((0, -0.1), (4, 0.2), kind="static")
    sand = world.add_sand(region=(-1, 0, -0.5, 0.1), radius=0.02)
    world.run(5)
    assert sand.asleep.all()
    setattr(shelf, name, value)
    world.run(1)
    assert sand.position[:, 1].max() < -4
