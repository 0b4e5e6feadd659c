"""Many bodies lie as still on a light plank or a mechanism as on the ground."""

import itertools

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, join_at_shared_ends


def add_cargo(world, columns, rows, at, side=0.3, **options):
    """Crates that all but touch, with the middle of their base `at` that point."""
    row, column = np.divmod(np.arange(columns * rows), columns)
    places = at + side * np.column_stack([1.02 * (column - (columns - 1) / 2), row + 0.5])
    return world.add_boxes(places, (side, side), **options), places


def loaded_pallet(columns, rows, thickness, **ground):
    world = tb.World()
    world.add_ground(**ground)
    pallet = world.add_box((0, thickness / 2), (0.31 * columns + 0.3, thickness))
    return world, pallet, *add_cargo(world, columns, rows, (0, thickness))


@pytest.mark.parametrize("size", [(8, 4), (12, 5), (40, 8), (150, 2), (300, 1)], ids=str)
@pytest.mark.parametrize("thickness", [0.02, 0.05, 0.1])
def test_crates_on_a_light_pallet_fall_asleep_where_they_stand(size, thickness):
    world, _, crates, places = loaded_pallet(*size, thickness)
    world.run(3)
    assert crates.asleep.all()
    assert crates.position == approx(places, abs=0.01)


@pytest.mark.parametrize("size", [(8, 4), (12, 5), (20, 10)], ids=str)
def test_a_loaded_pallet_holds_up_to_its_static_friction(size):
    world, pallet, crates, _ = loaded_pallet(*size, 0.05, friction=0.3, static_friction=0.5)
    most = 0.5 * G * (pallet.mass + crates.mass.sum())
    for share in np.linspace(0, 1.1, 221):
        pallet.force = (share * most, 0)
        world.step(1 / 60)
        assert share > 0.95 or abs(pallet.position[0]) < 1e-3
    assert pallet.position[0] > 0.01


def scissor_lift(world, stages):
    """Of bars of 1 m and 1 kg at half a radian, locked by a ram. Returns that and the platform."""
    wide, high, part, below = np.cos(0.5), np.sin(0.5), {"mass": 1, "group": 1}, None
    for stage in range(stages):
        middle = (wide / 2, high * (stage + 0.5))
        rising, falling = (world.add_box(middle, (1, 0.04), angle=a, **part) for a in (0.5, -0.5))
        world.add_hinge(rising, falling, at=middle)
        if below is None:
            foot = world.add_box((wide, 0), (0.05, 0.05), **part)
            ram, below = world.add_slider(None, foot, motor_speed=0, max_force=1e6), (foot, None)
        world.add_hinge(below[1], rising, at=(0, high * stage))
        world.add_hinge(below[0], falling, at=(wide, high * stage))
        below = rising, falling
    top = high * stages
    platform = world.add_box((wide / 2, top), (1.6, 0.05), mass=5, group=1)
    shoe = world.add_box((wide, top), (0.05, 0.05), **part)
    world.add_hinge(platform, falling, at=(0, top))
    world.add_hinge(shoe, rising, at=(wide, top))
    world.add_slider(platform, shoe)
    return ram, platform


@pytest.mark.parametrize("stages", [4, 6])
@pytest.mark.parametrize("size", [(4, 4), (8, 5), (12, 10)], ids=str)
@pytest.mark.parametrize("drop", [0, 0.05])
def test_a_locked_scissor_lift_bears_its_load_however_that_is_divided(stages, size, drop):
    world = tb.World()
    ram, platform = scissor_lift(world, stages)
    top = platform.position[1]
    add_cargo(world, *size, (0.35, top + 0.025 + drop), side=0.1, mass=10 / np.prod(size))
    world.run(4)
    assert platform.position[1] == approx(top, abs=0.01)
    by_virtual_work = G * (16 + stages) * stages / np.tan(0.5)
    assert -ram.force[0] == approx(by_virtual_work, rel=0.05)


@pytest.mark.parametrize("links", [3, 5])
@pytest.mark.parametrize("side", [6, 18])
@pytest.mark.parametrize("joint", ["servo", "weld"])
def test_cargo_stays_on_an_arm_that_holds_still(joint, links, side):
    world, last = tb.World(), None
    for index in range(links):
        link = world.add_box((index + 0.5, 0), (1, 0.1))
        if joint == "servo":
            world.add_hinge(last, link, at=(index, 0), target_angle=0, max_torque=1e4)
        else:
            world.add_weld(last, link, at=(index, 0))
        last = link
    crates, places = add_cargo(world, side, 6, (links - 0.5, 0.05), side=0.8 / side)
    world.run(4)
    assert crates.asleep.all()
    assert crates.position == approx(places, abs=0.01)


def add_pyramid(world, rows, at, **options):
    places = [(k - (rows - r - 1) / 2, r + 0.5) for r in range(rows) for k in range(rows - r)]
    return world.add_boxes(at + np.array(places) * (0.5, 0.25), (0.5, 0.25), **options)


@pytest.mark.parametrize("rows", [3, 5, 8, 10, 16])
@pytest.mark.parametrize("drop", [0, 0.01, 0.2])
def test_a_truss_on_piers_keeps_its_shape_under_crates(rows, drop):
    world = tb.World()
    deck, low = [(i, 0) for i in range(16)], [(i + 0.5, -0.8) for i in range(15)]
    braces = [(deck[i + k], low[i]) for i in range(15) for k in (0, 1)]
    ends = [*itertools.pairwise(deck), *itertools.pairwise(low), *braces]
    bars = [world.add_capsule(*pair, 0.04, group=1) for pair in ends]
    join_at_shared_ends(world.add_hinge, bars, ends)
    for x, y in (low[0], low[-1]):
        world.add_box((x, y - 0.54), (1, 1), kind="static")
    add_pyramid(world, rows, (7.5, 0.04 + drop))
    world.run(1)
    height = world.run(5, follow=[bars[7]])[bars[7]].position[:, 1]
    assert height == approx(0, abs=15e-3 if rows <= 8 and drop < 0.1 else 0.15)  # of 15 m


@pytest.mark.parametrize("blocks", [10, 40])
@pytest.mark.parametrize("rows", [4, 5, 7, 8])
def test_a_welded_cantilever_bears_the_static_moment_of_its_load(blocks, rows):
    world, length = tb.World(), 10 / blocks
    parts = [world.add_box(((i + 0.5) * length, -0.05), (length, 0.1)) for i in range(blocks)]
    pairs = enumerate(itertools.pairwise([None, *parts]))
    root, *_ = [world.add_weld(*pair, at=(i * length, -0.05)) for i, pair in pairs]
    add_pyramid(world, rows, (5, 0), mass=2)
    moments = world.run(2, forces=[root]).joint(root).torque[1:]
    assert abs(moments) == approx(5 * G * world.bodies.mass.sum(), rel=0.02)
    assert parts[-1].position[1] == approx(-0.05, abs=1e-3)


@pytest.mark.parametrize("side", [4, 6, 10, 18])
@pytest.mark.parametrize("force", [1e3, 1e4, 1e5])
def test_a_motor_press_stalls_on_a_wall_of_boxes(side, force):
    world, width, height = tb.World(), 0.1 * side + 0.05, 0.1 * side
    world.add_chain([(0, 3), (0, 0), (width, 0), (width, 3)])
    row, column = np.divmod(np.arange(side**2), side)
    places = np.column_stack([0.055 + 0.1 * column + 0.04 * (row % 2), 0.05 + 0.1 * row])
    world.add_boxes(places, (0.099, 0.1))
    press = world.add_box((width / 2, height + 0.15), (width - 0.002, 0.2))
    world.add_slider(None, press, axis=(0, -1), motor_speed=0.2, max_force=force)
    world.run(2)
    assert press.position[1] - 0.1 == approx(height, rel=0.03)


@pytest.mark.parametrize("force", [5e3, 1e5])
@pytest.mark.parametrize("size", [(4, 3), (5, 4)], ids=str)
def test_a_vice_holds_a_block_of_crates_where_it_is(size, force):
    world, (columns, rows) = tb.World(), size
    world.add_box((-0.25, 0.1 * rows), (0.5, 2), kind="static")
    places = 0.1 + 0.2 * np.mgrid[:columns, :rows].reshape(2, -1).T
    crates = world.add_boxes(places, (0.2, 0.2), mass=1)
    jaw = world.add_box((0.2 * columns + 0.1, 0.1 * rows), (0.2, 1.2), mass=2)
    world.add_slider(None, jaw, axis=(-1, 0), motor_speed=0.2, max_force=force)
    assert np.abs(world.run(2)[crates].position - places).max() < 1e-3


@pytest.mark.parametrize("added", [0.05, 0.4])
def test_sleeping_sand_does_not_pin_the_pan_of_a_balance(added):
    world = tb.World()
    pan, weight = world.add_box((0, 0), (1, 0.1), mass=10), world.add_box((3, 0), (0.3, 0.3))
    world.add_slider(None, pan, axis=(0, 1))
    world.add_string(pan, weight, over=[(0, 5), (3, 5)])
    weight.mass = 10 + world.add_sand(region=(0.1, 0.05, 0.3, 0.12), radius=0.005).mass.sum()
    world.run(2)
    before, weight.mass = pan.position[1], weight.mass + added
    world.run(4)
    acceleration = G * added / (2 * weight.mass - added)
    assert pan.position[1] - before == approx(acceleration * 4**2 / 2, rel=0.01)


@pytest.mark.parametrize("side", [5, 7, 10])
def test_ropes_bear_a_load_just_under_their_rating(side):
    world = tb.World()
    platform = world.add_box((0, -0.1), (0.31 * side + 0.3, 0.2))
    crates, _ = add_cargo(world, side, side, (0, 0))
    rating = 1.05 * G * (platform.mass + crates.mass.sum()) / 2
    for x in (-0.15 * side, 0.15 * side):
        world.add_rope(None, platform, at_a=(x, 4), at_b=(x, 0), break_force=rating)
    world.run(2)
    assert len(world.joints) == 2


@pytest.mark.parametrize(
    ("size", "mass", "foot", "drop"),
    [*[((8, 5), 10, 1, drop) for drop in np.arange(1.5, 4, 0.31)], ((15, 10), 50, 0.2, 0)],
    ids=str,
)
def test_a_deck_stays_on_its_light_feet(size, mass, foot, drop):
    world, width = tb.World(), 0.255 * size[0]
    world.add_ground()
    world.add_boxes([(-0.4 * width, 0.05), (0.4 * width, 0.05)], (0.2, 0.1), mass=foot)
    deck = world.add_box((0, 0.125), (width + 0.2, 0.05), mass=10 * foot)
    add_cargo(world, *size, (0, 0.15 + drop), side=0.25, mass=mass)
    world.run(3)
    assert deck.position[1] == approx(0.125, abs=0.01)


@pytest.mark.parametrize("size", [(6, 1), (7, 2), (11, 3)], ids=str)
def test_a_plank_on_level_rollers_stays_put_under_an_uneven_load(size):
    world = tb.World()
    world.add_ground()
    world.add_circles([(x, 0.1) for x in np.arange(-1.5, 1.6, 0.5)], 0.1, mass=2)
    plank = world.add_box((0, 0.25), (4, 0.1), mass=5)
    add_cargo(world, *size, (-0.5, 0.3), side=0.25, mass=20)
    world.run(10)
    assert plank.asleep
    assert plank.position[0] == approx(0, abs=1e-3)


@pytest.mark.parametrize("rows", [1, 5, 15])
@pytest.mark.parametrize(("speed", "wait"), [(0.001, 2), (0.004, 2), (0.03, 0)])
@pytest.mark.parametrize("push", [0.01, 0.3])
def test_a_sledge_on_ice_does_not_fall_asleep_as_a_force_turns_it_round(rows, speed, wait, push):
    world, motion = tb.World(), {"mass": 20, "velocity": (-speed, 0)}
    world.add_ground(friction=0)
    sledge = world.add_box((0, 0.05), (3.2, 0.1), **motion)
    crates, _ = add_cargo(world, 10, rows, (0, 0.1), side=0.25, **motion)
    for _ in range(60 * wait):
        world.step(1 / 60)
    before, sledge.force = sledge.velocity[0], (push * (20 + crates.mass.sum()), 0)
    world.run(4)
    assert sledge.velocity[0] == approx(before + 4 * push, abs=0.002, rel=0.01)


@pytest.mark.parametrize("bays", [40, 200])
def test_a_truss_of_rods_between_discs_does_not_sag_under_crates(bays):
    world = tb.World()
    top = [world.add_circle((0.3 * i, 0), 0.12, mass=1) for i in range(bays + 1)]
    bottom = [world.add_circle((0.3 * i, -0.3), 0.12, mass=1) for i in range(bays + 1)]
    for i in range(bays + 1):
        world.add_rod(top[i], bottom[i])
        if i:
            for one, other in (top, top), (top, bottom), (bottom, bottom):
                world.add_rod(one[i - 1], other[i])
        if i % 40 == 0:
            world.add_hinge(None, top[i])
    world.add_boxes([(3 + i, 2) for i in range(6)], (0.8, 0.8), mass=20)
    world.run(2, dt=1 / 60, follow=[])
    assert top[20].position[1] > -0.012  # a thousandth of its span
