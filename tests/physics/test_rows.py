"""Long rows of touching bodies, on a floor seen from above or on the ground, act as one body."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx

import tumble as tb

GRIP = 4.0  # the deceleration that friction gives


class Row:
    """Bodies of size 1 along `way`, with the first at the origin."""

    def __init__(
        self, count, *, wide=1, angle=0.0, gap=0.0, ratio=1, discs=False, ground=False, **options
    ):
        self.world, self.count, self.wide, self.angle = (
            tb.World(gravity=10 * ground),
            count,
            wide,
            angle,
        )
        self.way = np.array([math.cos(angle), math.sin(angle)])
        self.options = options | ({"friction": GRIP / 10} if ground else {"floor_friction": GRIP})
        if ground:
            self.world.add_ground(y=-0.5, friction=GRIP / 10)
        grid = [(i * (1 + gap), j - (wide - 1) / 2) for j in range(wide) for i in range(count)]
        self.start = np.array(grid) @ [self.way, (-self.way[1], self.way[0])]
        if discs:
            self.bodies = self.world.add_circles(self.start, 0.5, **self.options)
        else:
            self.bodies = self.world.add_boxes(self.start, (1, 1), angle=angle, **self.options)
        self.bodies.mass = 3 * ratio ** np.random.default_rng(1).uniform(-0.5, 0.5, len(grid))
        self.mass = self.bodies.mass.sum()

    def push(self, share):
        """By that share of the friction of all."""
        for first in range(0, len(self.start), self.count):
            self.bodies[first].force = share * GRIP * self.mass / self.wide * self.way

    def ram(self, mass):
        """From 0.1 away, at 4 m/s. Returns the square of the speed at which it lands."""
        motion = {"velocity": 4 * self.way, "angle": self.angle, "mass": mass}
        self.world.add_box(-1.1 * self.way, (1, self.wide), **motion, **self.options)
        return 4**2 - 2 * GRIP * 0.1

    @property
    def slid(self):
        return (self.bodies.position - self.start) @ self.way


def cases(*rows):
    return pytest.mark.parametrize(("count", "options"), rows, ids=str)


@cases(
    (13, {}),
    (100, {}),
    (300, {}),
    (1000, {}),
    (3000, {}),
    (13, {"angle": 0.7, "restitution": 0.5}),
    (100, {"angle": 0.7, "restitution": 0.5}),
    (300, {"angle": 0.7, "restitution": 0.5}),
    (300, {"ratio": 1e4}),
    (300, {"discs": True}),
    (300, {"wide": 3}),
    (100, {"wide": 5, "angle": 0.7}),
    (30, {"ground": True}),
    (1000, {"ground": True}),
)
@pytest.mark.parametrize("share", [0.3, 0.9, 0.99])
def test_a_row_stands_and_sleeps_under_less_than_its_friction(count, options, share):
    row = Row(count, **options)
    row.push(share)
    row.world.run(3)
    assert row.bodies.position == approx(row.start, abs=1e-6)
    assert row.bodies.asleep.all()
    assert row.world.missed_tolerance == 0


@cases(
    (30, {}),
    (1000, {"angle": 0.7}),
    (300, {"ratio": 100}),
    (100, {"wide": 3}),
    (300, {"ground": True}),
)
@pytest.mark.parametrize("share", [1.02, 1.5])
def test_a_row_slides_against_the_friction_of_all(count, options, share):
    row = Row(count, **options)
    row.push(share)
    row.world.run(1)
    assert row.bodies.velocity @ row.way == approx(GRIP * (share - 1), abs=1e-4)
    assert row.slid == approx(GRIP * (share - 1) / 2, abs=1e-4)


@cases(
    (20, {}),
    (100, {}),
    (300, {}),
    (1000, {}),
    (300, {"angle": 0.7}),
    (300, {"ratio": 100}),
    (300, {"discs": True}),
    (300, {"wide": 2}),
    (300, {"wide": 3}),
)
@pytest.mark.parametrize("share", [0, 1])
def test_a_row_that_is_rammed_slides_as_one_with_the_momentum_it_is_given(count, options, share):
    row = Row(count, **options)
    mass = 3 + share * row.mass
    landing = row.ram(mass)
    row.world.run(2)
    slide = landing * (mass / (mass + row.mass)) ** 2 / (2 * GRIP)
    assert row.slid == approx(slide, rel=0.02, abs=5e-3)


@cases((5, {}), (5, {"wide": 3}), (100, {"wide": 3}))
@pytest.mark.parametrize("gap", np.linspace(0.07, 0.13, 4))
def test_the_floor_brakes_a_row_only_from_the_moment_that_it_is_struck(count, options, gap):
    row = Row(count, **options)
    motion = {"velocity": (4, 0), "mass": row.mass}
    ram = row.world.add_box((-1 - gap, 0), (1, row.wide), **motion, **row.options)
    row.world.run(0.1, dt=1 / 60)
    landing = math.sqrt(4**2 - 2 * GRIP * gap)
    speed = landing / 2 - GRIP * (0.1 - (4 - landing) / GRIP)
    assert (ram.velocity[0] + row.bodies.velocity[:, 0].mean()) / 2 == approx(speed, abs=0.01)


@pytest.mark.parametrize("count", [50, 300, 1000])
def test_a_row_on_the_ground_that_is_rammed_by_its_own_mass_goes_on_at_half_the_speed(count):
    row = Row(count, ground=True)
    landing = row.ram(row.mass)
    row.world.run(2)
    assert row.slid == approx(landing / 4 / (2 * GRIP), rel=0.02)


@pytest.mark.parametrize("count", [5, 12, 50])
@pytest.mark.parametrize("angle", np.linspace(0.25, 3, 12))
def test_a_row_that_is_only_just_pushed_enough_starts_at_once_in_any_direction(count, angle):
    row = Row(count, angle=angle)
    row.push(1.02)
    row.world.run(0.25)
    assert row.bodies.velocity @ row.way == approx(0.02 * GRIP * 0.25, abs=1e-4)


def test_a_row_with_gaps_that_is_rammed_is_gathered_up_crate_by_crate():
    row, gap = Row(300, gap=1e-3), 1e-3
    mass, squared = row.mass, row.ram(row.mass)
    row.world.run(2)
    for _ in range(300):
        mass, squared = mass + 3, squared * (mass / (mass + 3)) ** 2 - 2 * GRIP * gap
    last = squared / (2 * GRIP) + gap
    assert row.slid == approx(last + gap * np.arange(300)[::-1], abs=5e-3)


def test_a_block_that_is_too_hard_to_solve_still_slides_on():
    row = Row(75, wide=4, gap=1e-3, ratio=10)
    landing = row.ram(3 * row.mass)
    row.world.run(2)
    assert row.slid.mean() == approx(landing * (3 / 4) ** 2 / (2 * GRIP), rel=0.1)


@cases((300, {}), (300, {"wide": 3}), (300, {"ground": True}))
def test_a_slow_blade_moves_the_far_end_of_a_row_as_far_as_the_near(count, options):
    row = Row(count, **options)
    row.world.add_box((-1.1, 0.05), (1, row.wide), kind="kinematic", velocity=(0.1, 0))
    row.world.run(2)
    assert row.slid == approx(0.1, abs=5e-3)


def test_a_blow_passes_through_a_long_elastic_row_to_its_last_crate():
    row = Row(300, restitution=1)
    landing = row.ram(3)
    row.world.run(2)
    assert row.slid == approx([0] * 299 + [landing / (2 * GRIP)], abs=1e-3)


def test_a_copy_of_a_long_row_goes_on_bit_for_bit():
    row = Row(400, angle=0.7)
    row.push(1.5)
    row.world.run(0.1)
    copy = pickle.loads(pickle.dumps(row.world))
    for world in (row.world, copy):
        world.run(0.1)
    assert copy.bodies.position.tobytes() == row.world.bodies.position.tobytes()
