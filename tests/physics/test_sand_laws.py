"""Small versions of the experiments of `python -m benchmarks sand-laws`."""

import math

import numpy as np
import pytest

import tumble as tb
from benchmarks import sand_laws as laws
from benchmarks import sand_rigs as rigs
from benchmarks.sand_speed import overlap


def test_a_heap_stands_like_dry_sand_and_free_discs_lie_flatter():
    # Dry sand stands at about 34°. One small heap is good to some 5°.
    usual, free = (laws.heap(rolling, count=2500).angle_deg for rolling in (0.3, 0))
    assert usual == pytest.approx(34, abs=5)
    assert free < usual - 5


def test_a_slot_passes_beverloos_flow_whatever_the_level():
    flow = laws.beverloo(slots=(8, 14), width=45, count=5000)
    assert flow.exponent == pytest.approx(1.5, abs=0.2)
    assert 1 <= flow.coefficient <= 1.4
    assert flow.unsteadiness < 0.13  # a liquid's is 0.19


def test_a_silos_floor_bears_a_shallow_bed_but_the_walls_take_what_a_deep_one_adds():
    assert laws.janssen(60, width=20) == pytest.approx(60, rel=0.1)
    half, full = (laws.janssen(count, width=10) for count in (800, 1600))
    assert 0 < full < 800
    assert full - half < 0.15 * 800


def test_columns_run_out_about_as_far_as_published():
    run = laws.run_out(aspects=(1.5, 5), half_width=20)
    assert ((run.shares >= 0.5) & (run.shares <= 1.1)).all()


def test_a_bed_comes_to_rest_without_sleep():
    assert laws.stillness(count=1000)[-1] < 1e-4


def test_no_contact_of_a_dropped_bed_stays_deeper_than_its_load_holds_it():
    world, width = tb.World(sleep=False), rigs.twice_as_wide_as_deep(10_000)
    rigs.add_box(world, width, rigs.loose_height(width, 10_000))
    sand = rigs.add_column(world, width, 10_000, seed=3)
    rigs.advance(world, 2)
    depth = overlap(sand.position, sand.radius)
    # Loads have an exponential tail, so the largest of n passes this once in a hundred beds.
    assert depth.max() < depth.mean() * math.log(100 * len(depth))


@pytest.mark.parametrize("filling", ["dropped", "placed", "poured"])
def test_the_walls_of_a_silo_carry_part_of_the_weight_however_it_is_filled(filling):
    shares = []
    for spout in [0.8, 0.801, 0.802, 0.803] if filling == "poured" else [None]:  # pourings scatter
        world = laws.silo(width=20, height=1.2)
        if filling == "dropped":
            laws.add_column(world, 0.2, 1000)
        elif filling == "placed":
            world.add_sand(region=(-0.1, 0, 0.1, 0.55), drag=None)
        else:
            world.add_emitter((0, spout), rate=400, width=0.18, limit=1000, drag=None)
        laws.advance(world, 5 if filling == "poured" else 2)
        shares.append(laws.floor_load(world) / len(world.sands[0]))
    assert 0.3 < np.mean(shares) < 0.95
