"""A pile lies the same under any steady acceleration as under that much gravity."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G


@pytest.mark.parametrize("cause", ["force", "wind"])
@pytest.mark.parametrize(("size", "dt"), [(8, 1 / 30), (4, 1 / 60)])
def test_balls_that_are_pushed_into_a_bin_stay_closely_packed(cause, size, dt):
    world = tb.World(gravity=0, wind=(0, -300))
    world.add_chain(size * np.array([(-4.25, 30), (-4.25, 0), (4.25, 0), (4.25, 30)]))
    row, column = np.divmod(np.arange(96), 8)
    places = np.column_stack([column - 3.75 + row % 2 / 2, 0.5 + row * 3**0.5 / 2])
    drag = tb.TerminalDrag(300, gravity=900) if cause == "wind" else None
    balls = world.add_circles(size * places, size / 2, mass=1, drag=drag)
    if cause == "force":
        balls.force = (0, -900)
    world.run(3, dt=dt, follow=[])
    assert balls.position[:, 1].mean() == approx(size * places[:, 1].mean(), rel=0.015)


@pytest.mark.parametrize("kind", ["kinematic", "dynamic"])
@pytest.mark.parametrize(("boost", "gravity", "dt"), [(5, 0, 1 / 30), (20, G, 1 / 60)])
def test_crates_keep_their_height_in_a_rocket_whose_velocity_is_set(kind, boost, gravity, dt):
    world = tb.World(gravity=gravity)
    walls = [world.add_box((0, y), (1.96, 0.1)) for y in (-0.05, 3.65)]
    walls += [world.add_box((x, 1.8), (0.1, 3.6)) for x in (-0.93, 0.93)]
    rocket = world.add_compound(walls, fixed_rotation=True)
    rocket.kind = kind
    row, column = np.divmod(np.arange(96), 8)
    places = np.column_stack([0.216 * (column - 3.5), 0.1 + 0.2 * row])
    crates, start = world.add_boxes(places, (0.2, 0.2)), rocket.position[1]
    while world.time < 2:
        rocket.velocity = (0, boost * G * (world.time + dt))
        world.step(dt)
    assert crates.position[:, 1].mean() - (rocket.position[1] - start) == approx(1.2, rel=0.02)
