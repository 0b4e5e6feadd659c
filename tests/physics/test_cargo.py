"""Many bodies lie as still on a light plank or a mechanism as on the ground."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G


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
