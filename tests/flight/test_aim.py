import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tumble as tb

BASEBALL = {
    "mass": 0.145,
    "radius": 0.0367,
    "drag": tb.QuadraticDrag.of(0.46, math.pi * 0.0367**2, tb.Fluid(1.2, 1.8e-5)),
}


@pytest.mark.parametrize(
    ("x", "y"), [(30, 0), (0.01, 0), (40.7747, 0), (10, 15), (1, 20.37), (45, -8), (-30, 3)]
)
def test_vacuum_solutions_match_the_formula(x, y):
    root = math.sqrt(20**4 - 9.81 * (9.81 * x * x + 2 * y * 400))
    angles = [math.degrees(math.atan((400 + sign * root) / (9.81 * abs(x)))) for sign in (-1, 1)]
    found = tb.aim((x, y), 20)
    assert [found.low_deg, found.high_deg] == approx(
        angles if x > 0 else [180 - angle for angle in angles], abs=1e-7
    )


def test_a_baseball_matches_scipy():
    best, hit = tb.best_angle([30, 40], **BASEBALL), tb.aim((50, 0), 30, **BASEBALL)
    assert best.angle_deg == approx([41.7636, 40.1739], abs=1e-4)
    assert best.range == approx([60.3641, 87.0214], abs=1e-4)
    assert (hit.low_deg, hit.high_deg) == approx((23.66504, 60.65305), abs=1e-5)


def test_the_best_angle_from_a_height():
    best = tb.best_angle(10, height=20)
    assert best.angle_deg == approx(math.degrees(math.atan(10 / math.sqrt(492.4))), abs=1e-5)
    assert best.range == approx(10 / 9.81 * math.sqrt(492.4))


def test_the_very_edge_of_reach_is_solved():
    best = tb.best_angle(30, wind=(-4, 0), **BASEBALL)
    hit = tb.aim((best.range, 0), 30, wind=(-4, 0), **BASEBALL)
    assert (hit.low_deg, hit.high_deg) == approx((best.angle_deg,) * 2, abs=0.01)


@given(
    st.floats(-40, 170), st.floats(0.05, 0.999), st.floats(-15, 15), st.sampled_from([0.002, 0.03])
)
def test_any_point_on_a_flight_can_be_hit(angle, share, wind, c):
    options = {"height": 4, "drag": tb.QuadraticDrag(c), "wind": (wind, 0)}
    flight = tb.throw(25, angle, **options)
    target = flight.at(share * flight.air_time).position
    found = tb.aim(target, 25, **options)
    for solution in (found.low_deg, found.high_deg):
        again = tb.throw(25, solution, **options)
        path = again.at(np.linspace(0, again.air_time, 4000)).position
        assert np.hypot(*(path - target).T).min() < 0.03


@pytest.mark.parametrize(("x", "y"), [(41, 0), (80, 10), (5, 30), (0, 25)])
def test_out_of_reach_says_what_it_would_take(x, y):
    with pytest.raises(tb.OutOfReach, match="It takes at least") as caught:
        tb.aim((x, y), 20)
    needed = caught.value.speed_needed
    assert needed == approx(math.sqrt(9.81 * (y + math.hypot(x, y))))
    assert tb.aim((x, y), needed).low_deg == approx(
        45 + math.degrees(math.atan2(y, x)) / 2, abs=0.05
    )
    if y == 0:
        assert "farthest landing is 40.7747 m" in str(caught.value)


def test_one_target_of_a_batch_is_named():
    with pytest.raises(tb.OutOfReach, match=r"throw\[1\]"):
        tb.aim(([10, 99], 0), 20)


def test_no_speed_may_be_enough():
    with pytest.raises(tb.OutOfReach, match="Not even") as caught:
        tb.aim((500, 0), 20, drag=tb.QuadraticDrag(0.5))
    assert caught.value.speed_needed is None


def test_what_never_lands_cannot_be_aimed():
    with pytest.raises(tb.NeverLands):
        tb.best_angle(10, gravity=0)


def test_two_targets_as_rows_are_refused_as_ambiguous():
    with pytest.raises(tb.InputError, match="two points"):
        tb.aim(np.array([[3, 0], [4, 1]]), 20)
