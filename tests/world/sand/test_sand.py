"""Placing grains, and the handle on them."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import pdist

import tumble as tb
from tests.world.twins import fingerprint


def least_gap(world):
    position = np.concatenate([sand.position for sand in world.sands])
    radius = np.concatenate([sand.radius for sand in world.sands])
    a, b = np.triu_indices(len(radius), 1)
    return (pdist(position) - radius[a] - radius[b]).min()


@pytest.mark.parametrize("spread", [0, 0.2, 0.9])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_box_is_filled_densely_without_overlap(spread, scale):
    world = tb.World()
    sand = world.add_sand(np.multiply((1, 2, 1.45, 2.45), scale), radius=scale / 200, spread=spread)
    position, radius = sand.position / scale, sand.radius[:, None] / scale
    assert (position - radius >= (1, 2)).all()
    assert (position + radius <= (1.45, 2.45)).all()
    assert least_gap(world) >= 0
    assert np.pi * (radius**2).sum() / 0.45**2 > (0.76 if spread else 0.67)
    assert np.ptp(radius) == approx(0.01 * spread, abs=1e-4)
    assert sand.mass == approx(2650 * np.pi * sand.radius**2 * 0.01)


def test_a_fill_is_no_crystal_and_follows_its_seed():
    first, again, other = (tb.World().add_sand((0, 0, 0.3, 0.3), seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.position, again.position)
    assert not np.array_equal(first.position[:100], other.position[:100])
    places = first.position @ (1, 1j)
    bonds = (places[:, None] - places).ravel()
    bonds = bonds[(abs(bonds) > 0) & (abs(bonds) < 0.013)]
    assert abs(np.exp(6j * np.angle(bonds)).mean()) < 0.2


def test_fills_leave_out_exactly_what_bodies_and_grains_take_up():
    world, region = tb.World(), (0, -0.1, 0.5, 0.4)
    world.add_ground()
    world.add_box((0.1, 0.1), (0.1, 0.05), angle=0.5)
    world.add_circle((0.3, 0.1), 0.04)
    world.add_capsule((0.1, 0.3), (0.2, 0.25), 0.02)
    world.add_polygon([(0.3, 0.2), (0.45, 0.2), (0.45, 0.35), (0.38, 0.25), (0.3, 0.35)])
    world.add_chain([(0, 0.2), (0.25, 0.18), (0.5, 0.05)])
    world.add_circle((0.4, 0.1), 0.05, sensor=True)
    world.remove(world.add_box((0.25, 0.35), (0.1, 0.1)))
    sand, everywhere = world.add_sand(region), tb.World().add_sand(region)
    free = [
        not world.cast_circle(at, at + (0, 1e-12), radius)
        and not len(world.bodies_at(at, sensors=False))
        for at, radius in zip(everywhere.position, everywhere.radius, strict=True)
    ]
    assert np.array_equal(sand.position, everywhere.position[free])


def test_a_second_fill_keeps_clear_of_grains_large_and_small():
    world = tb.World()
    world.add_sand(positions=[(0.1, 0.1)], radius=[0.05])
    world.add_sand((0, 0, 0.12, 0.2))
    world.add_sand((0, 0, 0.2, 0.2), radius=0.003)
    assert least_gap(world) >= 0


def test_a_concave_polygon_is_filled():
    sand = tb.World().add_sand(polygon=[(0, 0), (0, 1), (0.5, 0.5), (1, 1), (1, 0)])
    (x, y), radius = sand.position.T, sand.radius
    assert (y - 0.5 - abs(x - 0.5) < -radius).all()
    assert np.pi * (radius**2).sum() == approx(0.79 * 0.75, rel=0.03)


def test_a_heap_is_a_bell_on_the_ground():
    world = tb.World()
    world.add_ground(2)
    x, y = world.add_sand(heap=(1, 0.2), count=3000).position.T
    assert (len(x), x.mean(), x.std()) == (3000, approx(1, abs=0.01), approx(0.2, rel=0.1))
    assert y.min() == approx(2.005, abs=0.002)
    assert least_gap(world) >= 0


def test_a_heap_goes_round_a_wrapped_world():
    world = tb.World(9.81, (0, 0), (0, 1))
    x = world.add_sand(heap=(0, 0.1), count=500).position[:, 0]
    assert world.wrap_x == (0, 1)
    assert tb.World().wrap_x is None
    assert x.min() > 0
    assert x.max() < 1
    assert (x > 0.5).mean() == approx(0.5, abs=0.05)


def test_grains_keep_their_order_through_edits_and_removals():
    world = tb.World(gravity=0)
    places = np.arange(10.0).reshape(5, 2)
    first = world.add_sand(positions=places, radius=[0.1, 0.2, 0.3, 0.4, 0.5], drag=None)
    second = world.add_sand(positions=-1 - places, velocity=(0, 1), drag=None, name="second")
    first.velocity += (1, 0)
    first.remove(first.radius == 0.2)
    world.step(1)
    assert first.radius.tolist() == [0.1, 0.3, 0.4, 0.5]
    assert first.position == approx(np.delete(places, 1, axis=0) + np.array([1, 0]))
    world.remove(first)
    assert second.position == approx((-1, 0) - places)
    assert world.sands == [world.sand("second")] == [second]
    assert first not in world
    with pytest.raises(tb.RemovedError):
        len(first)
    with pytest.raises(tb.InputError, match="copy"):
        second.position[0] = 1


def test_the_ledger_tells_added_grains_from_work():
    world = tb.World(gravity=10)
    sand = world.add_sand(positions=[(0, 1), (1, 2)], radius=[0.1, 0.1], drag=None)
    mass = sand.mass[0]
    sand.velocity = (2, 0)
    sand.remove([True, False])
    for _ in range(2):
        energy = world.energy
        assert (energy.added, energy.work) == approx((18 * mass, 4 * mass))
        assert energy.error == approx(0, abs=1e-4)
        world.step()


@pytest.mark.parametrize(
    "disturb",
    [
        lambda world, sand: setattr(world, "gravity", (9, 0)),
        lambda world, sand: setattr(sand, "velocity", (0, 1)),
        lambda world, sand: sand.remove(sand.position[:, 1] < 0.015),
        lambda world, sand: world.kick((0.05, 0.02)),
    ],
)
def test_changes_wake_sleeping_sand(disturb):
    world = tb.World()
    world.add_chain([(0, 1), (0, 0), (0.1, 0), (0.1, 1)])
    sand = world.add_sand((0, 0, 0.1, 0.05))
    world.run(3, record_every=3)
    assert sand.asleep.all()
    disturb(world, sand)
    world.step()
    assert not sand.asleep.any()


BOX = (0, 0, 0.1, 0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add_sand((0, 0, 1, 1), radius=1e-5), r"about 2,57\d,\d+,\d+ grains"),
        (lambda w: w.add_sand(heap=(0, 1), count=10**7), "10,000,000 grains"),
        (lambda w: w.add_sand((0, 0, 1e-9, 1e9)), "spread over"),
        (lambda w: w.add_sand((0, 0, 0.001, 1)), "No grain"),
        (lambda w: w.add_sand((1, 0, 0, 1)), "x0 below x1"),
        (lambda w: w.add_sand((0, 0, 9, 1)), "between those edges"),
        (lambda w: w.add_sand(BOX, heap=(0, 1)), "only one"),
        (lambda w: w.add_sand(BOX, count=5), "only with heap"),
        (lambda w: w.add_sand(heap=(0, 1)), "count is None"),
        (lambda w: w.add_sand(heap=(0, 0), count=5), "sigma is 0"),
        (lambda w: w.add_sand(BOX, radius=[0.1, 0.2]), "not several"),
        (lambda w: w.add_sand(BOX, spread=1), "spread is 1"),
        (lambda w: w.add_sand(BOX, frction=1), "Did you mean 'friction'"),
        (lambda w: w.add_sand(BOX, drag=0.1), "drag"),
        (lambda w: w.add_sand(BOX, seed=-1), "seed is -1"),
        (lambda w: w.add_sand(BOX, color="sandy"), "color is 'sandy'"),
        (lambda w: w.add_sand(BOX, velocity=[(1, 2)] * 2), "velocity has shape"),
        (lambda w: w.add_sand(BOX, name="ball"), "already a body"),
        (lambda w: w.add_circle((0, 0), 0.1, name="dune"), "already a sand"),
        (lambda w: w.add_circle((0, 0), 3), "6 m wide"),
        (lambda w: w.add_sand(radius=1), "under 4 grains"),
        (lambda w: w.add_sand(positions=[(0, np.nan)]), r"positions\[0, 1\] is nan"),
        (lambda w: w.add_sand(positions=[(0, 0)], radius=[1, 2]), "radius has shape"),
        (lambda w: w.add_emitter((0, 0), rate=-1), "rate is -1"),
        (lambda w: w.add_emitter((0, 0), width=0.001), "width is 0.001"),
        (lambda w: w.add_emitter((0, 0), limit=1.5), "limit is 1.5"),
        (lambda w: w.add_emitter((0, 0), sand="dune", radius=1), "its own radius"),
        (lambda w: w.add_emitter((0, 0), sand="dun"), "Did you mean 'dune'"),
        (lambda w: w.add_emitter((0, 0), sand=tb.World().add_sand()), "of this world"),
        (lambda w: w.add_drain((0, 0)), "region is"),
        (lambda w: w.add_repeller((0, 0), 0, 1), "radius is 0"),
        (lambda w: w.kick((0, 0), time=-1), "has passed"),
        (lambda w: w.sands[0].remove([0]), "True or False"),
        (lambda w: setattr(w.sands[0], "velocity", (1, 2, 3)), "velocity has shape"),
        (lambda w: tb.World(wrap_x=(1, 1)), "wrap_x is"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(call, message):
    world = tb.World(wrap_x=(-2, 2))
    world.add_circle((1, 1), 0.1, name="ball")
    world.add_sand(positions=[(-1, 1)], name="dune")
    before = fingerprint(world)
    with pytest.raises(tb.InputError, match=message):
        call(world)
    assert fingerprint(world) == before
