import math
import re

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.flight.reference import laws, solve

BALL = {
    "height": 1.5,
    "radius": 0.1,
    "drag": tb.LinearDrag(0.2),
    "gravity": 9.8,
    "restitution": 0.7,
}


@pytest.mark.parametrize(
    ("b", "expected"),  # from the closed form in 50-digit arithmetic
    [
        (0, 400 / 9.81),
        (1e-12, 40.7747196737239),
        (1e-8, 40.7747188900556),
        (1e-4, 40.7668835250100),
        (1, 12.5112505944096),
        (1000, 0.014142135623731),
        (1e12, math.sqrt(200) / 1e12),
    ],
)
def test_linear_ranges_from_no_drag_to_extreme_drag(b, expected):
    assert tb.throw(20, 45, drag=tb.LinearDrag(b)).range == approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("c", "options", "expected"),  # from SciPy's DOP853
    [
        (0.01, {}, 26.4907652402),
        (0.1, {}, 10.9061546681),
        (1, {}, 2.1171506882),
        (0.1, {"wind": (-5, 0)}, 4.6148444563),
        (0.1, {"wind": (5, 0)}, 17.2985412125),
        (0.1, {"height": 2}, 11.6343885850),
        (1e-300, {}, 18**2 / 9.81),
    ],
)
def test_quadratic_ranges(c, options, expected):
    assert tb.throw(18, 45, drag=tb.QuadraticDrag(c), **options).range == approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", ["linear", "quadratic", "sphere", "table"])
def test_random_launches_match_scipy(name):
    random, mass, radius, count = np.random.default_rng(1), 0.145, 0.0367, 25
    law, force, weight = laws(mass, radius)[name]
    speed, angle = random.uniform(1, 60, count), random.uniform(-30, 150, count)
    drop, wind = random.uniform(0.1, 30, count), random.uniform(-1, 1, (2, count)) * [[12], [3]]
    flights = tb.throw(
        speed, angle, height=drop + radius, mass=mass, radius=radius, drag=law, wind=wind
    )
    halfway = flights.at(flights.air_time / 2)
    for i in range(count):
        exact = solve(force, weight, mass, speed[i], angle[i], drop[i], wind[:, i])
        top = max([0, *exact.y_events[1].reshape(-1, 4)[:, 1]])
        close = {"rel": 1e-7, "abs": 1e-7}
        assert (flights.air_time[i], flights.range[i]) == approx(
            (exact.t[-1], exact.y[0, -1]), **close
        )
        assert flights.apex[i] == approx(top + drop[i] + radius, **close)
        assert halfway.velocity[i] == approx(exact.sol(exact.t[-1] / 2)[2:], **close)


@pytest.mark.parametrize("c", [0.01, 1, 1e6, 1e14])
def test_a_vertical_throw_with_quadratic_drag_follows_its_closed_form(c):
    flight, terminal = tb.throw(30, 90, height=100, drag=tb.QuadraticDrag(c)), math.sqrt(9.81 / c)
    top = 100 + math.log1p((30 / terminal) ** 2) / (2 * c)
    fall = c * top + math.log1p(math.sqrt(-math.expm1(-2 * c * top)))  # acosh(exp(c·top))
    assert flight.apex == approx(top, rel=1e-9)
    assert flight.air_time == approx(terminal / 9.81 * (math.atan(30 / terminal) + fall), rel=1e-7)


@pytest.mark.parametrize(("diameter", "speed"), [(0.25e-3, 1.937), (0.5e-3, 3.969), (1e-3, 7.059)])
def test_quartz_grains_reach_their_terminal_speeds(diameter, speed):
    mass = 2650 * math.pi / 6 * diameter**3
    fall = tb.throw(0, 0, height=1e3, mass=mass, radius=diameter / 2, drag=tb.SphereDrag())
    assert fall.at(20).speed == approx(speed, rel=1e-3)


def test_a_speck_in_water_obeys_stokes():
    radius = 1e-6
    mass = 2000 * 4 / 3 * math.pi * radius**3
    fall = tb.throw(1, -90, height=1, mass=mass, radius=radius, drag=tb.SphereDrag(tb.WATER))
    assert 1 / fall.air_time == approx(2 / 9 * 1001.8 * 9.81 * radius**2 / 1.002e-3, rel=1e-4)


def test_the_ball_bounces_piles_up_and_slides():
    flight = tb.throw(8, 75, **BALL)
    bounces, picked = flight.bounces, [0, 1, 2, 4, 9]
    assert bounces.time[picked] == approx(
        [1.68276843353, 2.84940230246, 3.61479728799, 4.47724901567, 5.13255731274], abs=1e-10
    )
    assert bounces.x[picked] == approx(
        [2.95853422902, 4.49731172730, 5.32842298252, 6.12444700109, 6.64383760031], abs=1e-10
    )
    assert bounces.apex[[0, 9]] == approx([4.25992944561, 0.10378937732], abs=1e-10)
    assert (len(bounces.time), bounces.time[-1]) == (100, approx(5.261536, abs=1e-6))
    assert flight.at(20).position == approx([10.1631443574, 0.1], abs=1e-9)


def test_a_ball_slides_under_quadratic_drag():
    slide = tb.throw(10, 0, drag=tb.QuadraticDrag(0.3), restitution=0.5).at(7)
    assert [*slide.position, *slide.velocity] == approx([math.log(22) / 0.3, 0, 10 / 22, 0])


def test_without_restitution_it_stays_where_it_lands():
    flight = tb.throw(10, 30, radius=0.2)
    assert flight.at([5, 0]).position == approx(np.array([(flight.range, 0.2), (0, 0.2)]))
    assert flight.at(5).speed == 0
    assert list(flight.bounces.x) == [flight.range]


def test_every_number_broadcasts():
    speed, angle, wind = (
        np.array([5.0, 10])[:, None, None],
        np.array([[20.0], [50], [70]]),
        [-2, 0, 1, 3],
    )
    flights = tb.throw(speed, angle, drag=tb.QuadraticDrag([0, 0.1, 0.2, 0.3]), wind=(wind, 0))
    alone = tb.throw(10, 50, drag=tb.QuadraticDrag(0.3), wind=(3, 0))
    assert flights.range[..., :1] == approx(speed**2 * np.sin(np.radians(2 * angle)) / 9.81)
    assert flights.range[1, 1, 3] == alone.range
    times = np.array([0.5, 0.1])[:, None, None, None]
    assert flights.at(times).position[:, 1, 1, 3] == approx(alone.at([0.5, 0.1]).position)


def test_a_batch_of_bounces_is_padded_with_nan():
    times = tb.throw(9.81, 90, restitution=[0, 0.5], max_bounces=3).bounces.time
    assert times == approx(np.array([(2, np.nan, np.nan), (2, 3, 3.5)]), nan_ok=True)


def test_a_batch_on_many_threads_is_right_throughout():
    angle = np.linspace(0, 90, 100_000)
    assert np.allclose(tb.throw(10, angle).range, 100 * np.sin(np.radians(2 * angle)) / 9.81)


@pytest.mark.parametrize(
    "options",
    [
        {"gravity": 0},
        {"gravity": -1},
        {"gravity": 0, "drag": tb.QuadraticDrag(0.1)},
        {"gravity": 0, "drag": tb.LinearDrag(0.1)},
        {"drag": tb.LinearDrag(2), "wind": (0, 6)},
        {"drag": tb.QuadraticDrag(1), "wind": (3, 4)},
        {"drag": tb.SphereDrag(tb.WATER), "radius": 0.1},
    ],
)
def test_a_throw_that_never_lands_says_so(options):
    flight = tb.throw(10, 45, **options)
    assert not flight.lands
    assert flight.at(100).position[1] > 1
    with pytest.raises(tb.NeverLands, match="never lands"):
        _ = flight.range


@pytest.mark.parametrize("drag", [tb.LinearDrag(2), tb.QuadraticDrag(0.5)])
def test_a_throw_that_dips_to_the_ground_before_an_updraught_lifts_it(drag):
    flights = tb.throw(10, -90, height=[0.3, 30], drag=drag, wind=(0, 7))
    assert list(flights.lands) == [True, False]
    with pytest.raises(tb.NeverLands, match=re.escape("throw[1]")):
        _ = flights.apex


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"speed": [1, 2, math.nan]}, "speed[2] is nan"),
        ({"speed": -1}, "speed is -1"),
        ({"mass": [[1, 0]]}, "mass[0, 1] is 0"),
        ({"radius": 0.1, "height": [1, 0]}, "height[1] is 0"),
        ({"speed": [1, 2], "mass": [1, 2, 3]}, "speed (2,), mass (3,)"),
        ({"wind": 3}, "wind is 3"),
        ({"restitution": 2}, "restitution is 2"),
        ({"drag": tb.SphereDrag()}, "Give a radius"),
        ({"hieght": 2}, "Did you mean 'height'"),
        ({"speed": np.ones((10**6, 1)), "mass": np.ones(10**6)}, "GB"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(tb.InputError, match=re.escape(message)):
        tb.throw(**{"speed": 10, "angle_deg": 45} | arguments)


def test_a_recording_of_a_flight_is_that_of_the_same_ball_in_a_world():
    flown, stepped = (
        tb.throw(8, 75, **BALL).record(20, record_every=0.1),
        tb.load_scene("ball").run(),
    )
    assert flown.time == approx(stepped.time)
    assert flown["ball"].position == approx(stepped["ball"].position, abs=1e-4)
    assert flown.energy.total == approx(stepped.energy.total, abs=1e-3)


def test_a_batch_of_points_can_be_drawn(tmp_path):
    run = tb.throw(10, [30, 60]).record()
    assert run["ball[1]"].position[-1] == approx([100 * math.sin(math.radians(120)) / 9.81, 0])
    assert run.animate(tmp_path / "two.gif").stat().st_size > 0
