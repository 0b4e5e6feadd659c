"""What a kinematic body crushes slips through it, and static shapes hold."""

import numpy as np
import pytest

import tumble as tb


@pytest.mark.parametrize("speed", [0.5, 1, 2])
@pytest.mark.parametrize("links", [3, 5, 8])
def test_a_press_goes_through_a_jointed_column_and_the_ground_holds(speed, links):
    world = tb.World()
    world.add_ground()
    column = [
        world.add_capsule((1, 0.1 + 0.4 * i), (1 + 0.02 * (i % 2), 0.5 + 0.4 * i), 0.06, group=1)
        for i in range(links)
    ]
    for i in range(1, links):
        world.add_hinge(column[i - 1], column[i], (1, 0.1 + 0.4 * i), limits_deg=(-30, 100))
    height = 0.4 * links + 1
    world.add_box((1, height), (8, 1), kind="kinematic", velocity=(0, -speed))
    run = world.run(height / speed)
    assert min(run[link].position[:, 1].min() for link in column) > 0.05
    assert any(event.kind == "squeeze" for event in run.events)


@pytest.mark.parametrize("speed", [1, 3, 10])
@pytest.mark.parametrize(("columns", "rows"), [(4, 4), (8, 4), (15, 1)])
def test_a_blade_pushes_no_crate_of_a_pile_into_a_wall(speed, columns, rows):
    world = tb.World()
    world.add_ground()
    world.add_box((0.5, 50), (1, 100), kind="static")
    places = [(-0.5 - 0.52 * i, 0.25 + 0.5 * j) for i in range(columns) for j in range(rows)]
    crates = world.add_boxes(places, (0.5, 0.5), mass=20)
    start = -2 - 0.52 * columns
    world.add_box((start, 1.01), (2, 2), kind="kinematic", velocity=(speed, 0))
    run = world.run(-start / speed)
    assert np.max(run[crates].position[..., 0]) < -0.15


def test_a_blade_ploughs_a_pile_that_can_give_way_and_lets_nothing_through():
    world = tb.World()
    world.add_ground()
    places = [(0.52 * i, 0.25 + 0.5 * j) for i in range(30) for j in range(6)]
    crates = world.add_boxes(places, (0.5, 0.5))
    blade = world.add_box((-2, 20), (1, 40), kind="kinematic", velocity=(8, 0))
    world.run(2)
    assert crates.position[:, 0].min() > blade.position[0] + 0.5


@pytest.mark.parametrize("speed", [5, 12, 30])
@pytest.mark.parametrize("ratio", [1e4, 1e6])
@pytest.mark.parametrize("restitution", [0, 0.5])
def test_a_large_heavy_body_carries_no_small_one_through_a_wall(speed, ratio, restitution):
    world = tb.World(gravity=0)
    world.add_chain([(0, -20), (0, 20)])
    options = {"friction": 0, "restitution": restitution}
    light = world.add_box((0.3, 0), (0.2, 0.3), angle=0.2, mass=1, **options)
    world.add_circle((3.6, 0.1), 3, mass=ratio, velocity=(-speed, 0), **options)
    for _ in range(30):
        world.step(1 / 30)
        assert light.position[0] > 0
