"""Large worlds are cut into blocks, solved in single precision, and shared among threads."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from benchmarks import crowds
from benchmarks.engines.in_tumble import Simulation
from benchmarks.piles import floor, pyramid, top_drift
from benchmarks.scene import Scene, advance
from benchmarks.versus.layout import regular_polygon

G = 9.81


def lattice(columns, rows, pitch):
    row, column = np.divmod(np.arange(columns * rows), columns)
    return pitch * np.column_stack([column - (columns - 1) / 2, row + 0.5])


def busy_world(threads, wrap_x=None):
    """Shapes, dolls, a paddle and sand, with bouncing, waking and removal."""
    world = tb.World(threads=threads, wrap_x=wrap_x)
    world.add_ground()
    places = lattice(50, 20, 0.56) + np.random.default_rng(0).uniform(-0.02, 0.02, (1000, 2))
    world.add_circles(places[::2], 0.25, restitution=0.3)
    world.add_boxes(places[1::2], (0.5, 0.4))
    world.add_box((-12, 13), (6, 0.3), kind="kinematic", angular_velocity=1, velocity=(0, -4))
    doll = tb.Prefab(Simulation(crowds.ragdoll()).moving)
    for x in np.linspace(-8, 12, 14):
        world.add_prefab(doll, (x, 11.5))
    world.add_sand(region=(16, 0, 19, 3), radius=0.018, drag=None)
    return world


def state_after_play(world):
    for step in range(40):
        world.step()
        if step == 20:
            world.remove(world.bodies[100:130])
    events = [(event.kind, event.a.serial, event.b.serial) for event in world.events]
    arrays = world.bodies.position, world.bodies.velocity, world.sands[0].position
    return [array.tobytes() for array in arrays], world.energy, events


@pytest.mark.parametrize("wrap_x", [None, (-20, 20)])
def test_the_bits_do_not_depend_on_the_threads(wrap_x, monkeypatch):
    monkeypatch.setattr("tumble.world.running.threads.usable_cores", lambda: 5)
    alone = state_after_play(busy_world(1, wrap_x))
    for threads in 2, 5:
        assert state_after_play(busy_world(threads, wrap_x)) == alone


def test_separate_worlds_step_at_once_from_python_threads():
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(state_after_play, [busy_world(None) for _ in range(3)]))
    assert results == [state_after_play(busy_world(1))] * 3


def test_a_copy_of_a_crowd_goes_on_bit_for_bit(tmp_path):
    world = busy_world(None)
    world.run(0.4)
    world.save(tmp_path / "crowd.tumble")
    twins = [world.copy(), tb.World.load(tmp_path / "crowd.tumble")]
    assert [state_after_play(twin) for twin in twins] == [state_after_play(world)] * 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_steps_without_its_parents_helpers():
    world = Simulation(replace(pyramid(45), threads=2)).world
    world.step()
    if (child := os.fork()) == 0:
        world.run(0.1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("side", [1e-9, 1e-3, 50, 1e8])
def test_a_large_pyramid_stands_alike_at_any_scale_and_falls_asleep(side):
    """The first and the last are beyond single precision, and are solved in double."""
    world = tb.World(gravity=G * side)
    world.add_ground()
    boxes = world.add_boxes(side * np.array(pyramid(40).groups[1].positions), (side, side))
    world.run(12, record_every=12)
    assert top_drift(boxes.position / side) < 0.003
    assert boxes.asleep.all()
    carried = sum(abs(c.force[1]) for c in world.contacts if "static" in (c.a.kind, c.b.kind))
    assert carried == approx(boxes.mass.sum() * G * side, rel=1e-3)


def test_a_crowd_in_space_keeps_its_momentum_and_accounts_for_its_energy():
    world = tb.World(gravity=0)
    places = lattice(40, 40, 0.52)
    discs = world.add_circles(places, 0.25, velocity=(3, 0) - 0.3 * (places - places.mean(axis=0)))
    before = world.energy.total
    run = world.run(1.5)
    assert discs.velocity.mean(axis=0) == approx((3, 0), abs=1e-5)
    assert world.energy.total < 0.8 * before
    assert np.abs(run.energy.error).max() < 0.005 * before


def test_a_wide_net_hangs_with_its_whole_weight_on_its_hooks():
    world, side = tb.World(), 36
    knots = list(world.add_circles(lattice(side, side, 1.0), 0.3, mass=1, drag=tb.LinearDrag(3)))
    for index, knot in enumerate(knots):
        if index % side:
            world.add_rod(knots[index - 1], knot)
        if index >= side:
            world.add_hinge(knots[index - side], knot)
    hooks = [world.add_hinge(None, knot) for knot in knots[-side:]]
    world.run(6, record_every=6)
    assert sum(hook.force[1] for hook in hooks) == approx(side**2 * G, rel=1e-3)


def test_a_heap_of_dolls_keeps_its_hinges_and_their_limits():
    simulation, doll = Simulation(Scene([floor(200)])), crowds.ragdoll()
    for number in range(100):
        x, y = crowds.drop_point(number)
        simulation.add(doll, (x / 2, y))
        advance(simulation, 1 / 30)
    advance(simulation, 2)
    assert crowds.hinge_gaps(simulation.positions(), simulation.angles()).mean() < 0.002
    # Limits are soft, and a few forearms have whole dolls lying on them.
    angles = np.abs([joint.angle for joint in simulation.world.joints])
    assert np.quantile(angles, 0.98) < 1.03
    assert angles.max() < 1.25
    assert simulation.positions()[:, 1].min() > 0.03


def test_a_pile_of_hinged_chains_comes_to_rest():
    world = tb.World(sleep=False)
    world.add_chain([(-8, 40), (-8, 0), (8, 0), (8, 40)])
    for x, y in lattice(5, 16, 1.0) * (3, 1.2) + (-1.2, 1):
        ends = [(x + 0.35 * link, y) for link in range(9)]
        links = [world.add_capsule(*ends[link : link + 2], 0.1) for link in range(8)]
        for link in range(1, 8):
            world.add_hinge(links[link - 1], links[link], ends[link], limits=(-0.8, 0.8))
    world.run(10, record_every=10)
    assert np.median(world.bodies.speed) < 1e-4


def test_a_crowd_of_hanging_chains_falls_asleep():
    world = tb.World()
    beads = world.add_circles(lattice(60, 10, 1.0), 0.25)
    for index, bead in enumerate(beads):
        above = beads[index + 60] if index < 540 else None
        world.add_rod(above, bead, at_a=bead.position + (0, 1))
    world.run(3, record_every=3)
    assert beads.asleep.all()


def test_fast_motors_in_a_crowd_stop_at_their_limits():
    world = tb.World()
    flippers = world.add_boxes(lattice(600, 1, 3.0), (1, 0.2))
    for flipper in flippers:
        world.add_hinge(flipper, motor_speed=200, max_torque=5000, limits=(0, 1))
    angle = world.run(0.3)[flippers].angle
    assert angle.max() < 1.25
    assert angle[-1] == approx(1, abs=0.01)


def add_doll(world, x, y, **options):
    """Returns each hinge with its limits, in degrees."""
    foot = np.array([x, y])
    trunk = world.add_capsule(foot + (0, 1), foot + (0, 1.5), 0.12, **options)
    hinges = []
    for side in -1, 1:
        for limb in [(0, 1), (0.1, 0.55), (0.1, 0.1)], [(0, 1.5), (0.3, 1.4), (0.6, 1.4)]:
            points, parent = foot + np.multiply(limb, (side, 1)), trunk
            for start, end, limits in zip(points, points[1:], [(-70, 70), (-120, 0)], strict=False):
                part = world.add_capsule(start, end, 0.05, **options)
                hinges.append((world.add_hinge(parent, part, start, limits_deg=limits), limits))
                parent = part
    return hinges


@pytest.mark.parametrize("restitution", [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
def test_dolls_that_fall_down_a_shaft_keep_near_their_limits(restitution):
    world = tb.World()
    world.add_chain([(-2, 99), (-2, 0), (2, 0), (2, 99)])
    hinges = []
    for k in range(12):
        hinges += add_doll(
            world, 0.3 * np.sin(2 * k), 1 + 2 * k, group=k + 1, restitution=restitution
        )
    low, high = np.transpose([limits for _, limits in hinges])
    past = []
    for _ in range(240):
        world.step()
        angles = np.degrees([hinge.angle for hinge, _ in hinges])
        past.append(np.maximum(low - angles, angles - high).max())
    assert max(past) < 30
    assert np.count_nonzero(np.greater(past, 10)) < 10


@pytest.mark.parametrize("speed", [30, 60, 150])
def test_dolls_that_crash_head_on_stay_whole(speed):
    world, hinges = tb.World(), []
    world.add_chain([(-15, 0), (15, 0), (15, 15), (-15, 15)], closed=True)
    for k, (side, column, row) in enumerate(np.ndindex(2, 2, 2)):
        sign = 2 * side - 1
        at = sign * (3 + 1.4 * column), 0.2 + 2 * row + 0.1 * side
        hinges += add_doll(world, *at, group=k + 1, velocity=(-sign * speed, 0))
    for _ in range(300):
        world.step()
    assert max(np.hypot(*np.subtract(*hinge.anchors)) for hinge, _ in hinges) < 0.02


def test_a_falling_body_that_has_met_a_held_one_does_not_hit_it_again_and_again():
    world = tb.World()
    for x in range(-5, 30):
        world.add_box((x, 0), (1.1, 1), kind="static")
    for x, y in np.ndindex(8, 3):
        world.add_polygon(regular_polygon(0.75 * x + 0.1 * (-1) ** y, 15 + y, 0.25, 5))
    for _ in range(180):
        world.step()
        assert sum(event.kind == "hit" and event.speed < 1e-9 for event in world.events) < 24


def streaming_pile(speed):
    """In free fall, and squeezed together so that it stays a pile."""
    world = tb.World(gravity=0, sleep=False)
    places = lattice(20, 20, 1.0)
    boxes = world.add_boxes(places, (1, 1), mass=1, velocity=(speed, -0.7 * speed))
    boxes.force = -0.5 * (places - places.mean(axis=0))
    for _ in range(40):
        world.step()
    return world, boxes


def test_a_fast_pile_has_about_as_few_pairs_as_a_still_one():
    still, fast = (streaming_pile(speed)[0]._registry.storage.sim["active"] for speed in (0, 150))
    assert fast["count"] < 1.3 * still["count"]


@pytest.mark.parametrize("share", [0.5, 0.7, 0.9])
def test_nothing_passes_into_a_fast_pile(share):
    world, boxes = streaming_pile(150)
    velocity = boxes.velocity.mean(axis=0)
    ahead = boxes.position.mean(axis=0) + 0.15 * velocity
    others = world.add_boxes(ahead + lattice(4, 4, 1.0), (1, 1), mass=1, velocity=share * velocity)
    for _ in range(60):
        world.step()
        apart = np.linalg.norm(boxes.position[:, None] - others.position, axis=2)
        assert apart.min() > 0.5
    assert others.velocity.mean(axis=0) @ velocity > (share + 0.05) * velocity @ velocity


@pytest.mark.parametrize("restitution", [0, 0.5, 0.9])
@pytest.mark.parametrize(("rows", "widening"), [(6, 1), (14, 1), (20, 0), (100, 0)])
def test_a_rack_or_a_row_that_is_struck_in_space_keeps_its_momentum(rows, widening, restitution):
    world, ball = tb.World(gravity=0), {"mass": 1, "restitution": restitution}
    spacing = 0.17322 if widening else 0.2
    centres = [
        (spacing * row, 0.2001 * (k - widening * row / 2))
        for row in range(rows)
        for k in range(widening * row + 1)
    ]
    world.add_circles(centres, 0.1, **ball)
    world.add_circle((-0.3, 0.01 * widening), 0.1, velocity=(2, 0), **ball)
    world.run(3, dt=1 / 60)
    assert world.momentum == approx((2, 0), abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_a_slab_that_crushes_dolls_makes_no_energy(seed):
    world, random = tb.World(), np.random.default_rng(seed)
    world.add_chain([(-5, 25), (-5, 0), (5, 0), (5, 25)])
    for k in range(6):
        add_doll(world, 0.8 * (k % 3 - 1), 1 + 2 * (k // 3), group=k + 1)
    world.add_circles([(0.42 * (k % 9 - 4), 6 + 0.42 * (k // 9)) for k in range(18)], 0.18)
    world.add_box((0, 22), (4, 2), density=random.uniform(3e3, 5e4), velocity=(0, -5))
    total = world.run(3, dt=1 / 60).energy.total
    assert total.max() <= 1.01 * total[0]
