import math
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Decimal, localcontext
from itertools import accumulate

import numpy as np
import pytest
from pytest import approx
from scipy.special import lambertw

from tumble.lab.paper.grid import build_grid, farthest_possible, reproduces, series, split
from tumble.lab.paper.published import INPUTS, LABELS, PREDICTIONS


@pytest.fixture(scope="module")
def grid():
    return build_grid()


def exact_root(row):
    """By bisection in 50 digits. Like the paper's program, it starts from radians in a double."""
    with localcontext(prec=50):
        mass, speed, b, g = (Decimal(str(value)) for value in (row.mass, row.speed, row.b, 9.8))
        angle = Decimal(math.radians(row.angle_deg))
        terms = list(accumulate(range(1, 60), lambda term, n: term * angle / n, initial=1))
        cos, sin = (sum(terms[first::4]) - sum(terms[first + 2 :: 4]) for first in (0, 1))
        low, high = Decimal(0), Decimal(100)
        for _ in range(120):
            x, across = (low + high) / 2, speed * cos
            y = sin / cos * x - g * x**2 / (2 * across**2) - b * g * x**3 / (3 * mass * across**3)
            low, high = (x, high) if y > 0 else (low, x)
        return low


@pytest.mark.parametrize("row", LABELS + PREDICTIONS, ids=lambda row: row.label)
def test_a_tabulated_label_reproduces_to_its_last_digit(row):
    exact, printed = exact_root(row), Decimal(row.label)
    assert exact.quantize(printed, ROUND_HALF_EVEN if row in LABELS else ROUND_DOWN) == printed
    assert series(*row[:4]) == approx(float(exact), abs=4 * math.ulp(exact), rel=0)
    assert reproduces(row)


@pytest.mark.parametrize("label", ["1.65699250856121", "1.65699250856123"])
def test_a_label_that_is_off_by_one_digit_does_not(label):
    assert not reproduces(LABELS[0]._replace(label=label))


def test_the_true_ranges_are_those_of_lamberts_w(grid):
    rate, angle = grid["b"] / grid["mass"], np.radians(grid["angle_deg"])
    u = 1 + rate * grid["speed"] * np.sin(angle) / 9.8
    w = lambertw(-u * np.exp(-u)).to_numpy().real
    expected = grid["speed"] * np.cos(angle) / rate * (1 + w / u)
    assert np.allclose(grid["true_range"], expected, rtol=1e-12, atol=0)


def test_every_label_is_farther_than_a_throw_can_go(grid):
    limit = farthest_possible(grid)
    assert len(grid) == 140_800
    assert (grid["series"] > limit).all()
    assert (grid["true_range"] <= limit * (1 + 1e-12)).all()


def test_a_fifth_is_tested_including_the_papers_examples(grid):
    training, test = split(grid, seed=3)
    assert (len(test), len(training.index.union(test.index))) == (28_160, 140_800)
    assert training.index.intersection(test.index).empty
    tested = set(test[INPUTS].itertuples(index=False, name=None))
    assert [row[:4] in tested for row in PREDICTIONS] == [row.mass != 0.01 for row in PREDICTIONS]
