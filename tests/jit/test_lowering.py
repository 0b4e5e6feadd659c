"""A compiled kernel gives what the same function gives in Python."""

import pytest

from tumble._jit.compile import entry, kernel

pytestmark = pytest.mark.usefixtures("empty_cache")


def swaps_in_a_loop(n):
    a, b, before = 0, 1, -1
    while a < n:
        before = a
        a, b = b, a + b
    return a, b, before


def leaves_a_loop_with_the_last_turns_value(n):
    value = 1
    while True:
        last = value
        value = 2 * value + 1
        if value > n:
            return last, value


def widens_and_branches(n):
    total = 0
    for i in range(n):
        if i % 3 == 0 or i == 4:
            continue
        for j in range(i, 0, -2):
            total += j / 4 if j > 2 and i != 5 else j
        if total > 40:
            break
    return total


def raises_to_powers(n):
    x = n / 4 - 1
    return x**2, n**2, x**3, 2.0**n


@pytest.mark.parametrize(
    "function",
    [
        swaps_in_a_loop,
        leaves_a_loop_with_the_last_turns_value,
        widens_and_branches,
        raises_to_powers,
    ],
)
def test_it_agrees_with_python(function):
    assert list(map(entry(function), range(30))) == list(map(function, range(30)))


@kernel
def pick(index):
    return (10, 20)[index]


@kernel
def pick_and_add(index):
    return pick(index) + 1


def test_an_error_passes_up_through_the_callers():
    outer = entry(lambda index: 2 * pick_and_add(index))
    assert outer(1) == 42
    with pytest.raises(IndexError):
        outer(2)
