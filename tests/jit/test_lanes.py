import numpy as np
from pytest import approx

from tumble._jit.compile import entry, kernel
from tumble._jit.lanes import WIDTH, Lanes, larger, multiply_add, smaller
from tumble._jit.rows import Row, lane, opener


class Sums(Row):
    a: Lanes
    b: Lanes
    together: Lanes
    alone: Lanes


open_sums = opener(Sums)


@kernel
def formula(a, b):
    return larger(multiply_add(a, b, -a), 0.0) / 2 + smaller(1 - a, b)


@entry
def compute(address):
    sums = open_sums(address)
    sums.together = formula(sums.a, sums.b)
    for index in range(WIDTH):
        one = lane(sums, index)
        one.alone = formula(one.a, one.b)


def test_one_source_serves_lanes_and_floats(empty_cache):
    sums = np.zeros(1, Sums.dtype)
    a, b = sums["a"], sums["b"] = np.random.default_rng(0).normal(size=(2, WIDTH))
    compute(sums.ctypes.data)
    expected = np.maximum(a * b - a, 0) / 2 + np.minimum(1 - a, b)
    assert sums["together"][0] == approx(expected)
    assert sums["alone"][0] == approx(expected)
    assert f"<{WIDTH} x double>" in compute.inspect_llvm(compute.signatures[0])
