"""Nothing but work gives a pile energy, whatever is joined to it or lands on it."""

import numpy as np
import pytest

import tumble as tb
from tests.builders import G


def wall(world, mass):
    row, column = np.divmod(np.arange(39), 3)
    places = np.column_stack([0.25 + 0.5 * column, 0.2 + 0.4 * row])
    return world.add_boxes(places, (0.5, 0.4), mass=mass)


def highest_leap(world, bodies, steps):
    """The most that the energy ever rises, as the height that would lift them all."""
    energies = []
    for _ in range(steps):
        energies.append(world.energy.total)
        world.step(1 / 60)
    return (energies - np.minimum.accumulate(energies)).max() / (G * bodies.mass.sum())


@pytest.mark.parametrize("speed", [0.47, 1, 2])
def test_a_ball_on_a_chain_does_not_make_a_wall_leap(speed):
    world, last = tb.World(), None
    world.add_ground()
    bricks = wall(world, mass=20)
    for top in 6 - np.arange(6) * 5 / 6:
        link = world.add_box((-0.35, top - 5 / 12), (0.08, 5 / 6), mass=0.5)
        world.add_hinge(last, link, at=(-0.35, top))
        last = link
    ball = world.add_circle((-0.35, 0.7), 0.3, mass=15, velocity=(speed, 0))
    world.add_hinge(last, ball, at=(-0.35, 1))
    assert highest_leap(world, bricks, 240) < 0.01


@pytest.mark.parametrize(("one", "other"), [(35, 1), (20, 3), (38, 12)])
def test_a_weld_between_far_bricks_leaves_a_wall_standing(one, other):
    world = tb.World()
    world.add_ground()
    bricks = wall(world, mass=2)
    world.run(6)
    world.add_weld(bricks[one], bricks[other], collide=True)
    assert highest_leap(world, bricks, 120) < 0.01


@pytest.mark.parametrize("every", [1, 3, 25])
def test_sticky_crates_do_not_blow_up_their_heap(every):
    for seed in range(20):
        random, world = np.random.default_rng(seed), tb.World()
        world.add_ground()
        for index in range(25):
            x, y = 0.8 * (index % 4) + random.uniform(-0.04, 0.04), 0.5 + 0.8 * (index // 4)
            motion = {"angle": random.uniform(0, 3), "velocity": (1.2 - x, 0)}
            world.add_box((x, y), (0.5, 0.5), sticky=index % every == 0, **motion)
        assert highest_leap(world, world.bodies[1:], 150) < 0.1, seed


@pytest.mark.parametrize("tiles", [False, True])
def test_a_one_way_floor_holds_planks_under_falling_crates(tiles):
    for seed in range(20):
        random, world = np.random.default_rng(seed), tb.World()
        if tiles:
            for x in np.arange(-15, 15, 0.5):
                world.add_box((x, -0.1), (0.5, 0.2), kind="static", one_way=True)
        else:
            world.add_chain([(-30, 0), (30, 0)], one_way=True)
        sizes = [(0.8, 0.02) if index % 4 == 1 else (0.5, 0.5) for index in range(24)]
        bodies = [
            world.add_box((index % 3 - 1, 1 + index // 3), size, angle=random.uniform(0, 3))
            for index, size in enumerate(sizes)
        ]
        world.run(2.5, dt=1 / 60)
        assert all(body.position[1] > 0 or abs(body.position[0]) > 14 for body in bodies), seed
