"""The Hard cases table: scenes that users of physics engines report as bugs."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks.errors import Case, print_errors, show_length
from benchmarks.linkages import chain_stretch, chain_with_ball
from benchmarks.piles import floor
from benchmarks.scene import DT, Box, Circle, Engine, G, Group, Hinge, Scene, advance


def bullet_at_free_plate(engine: Engine) -> float:
    plate = Group(Box(0.02, 10), [(0, 0)], mass=100)
    through = 0
    for start in np.linspace(-10.5, -5.5, 50, endpoint=False):  # spread over one step's travel
        disc = Group(Circle(0.05), [(start, 0)], velocity=(300, 0), mass=0.01)
        plate_x, disc_x = advance(engine(Scene([plate, disc], gravity=0)), 0.1).positions()[:, 0]
        through += disc_x > plate_x
    return through / 50


def tower(engine: Engine, side: float, gravity: float) -> float:
    slab = Group(Box(40 * side, 2 * side), [(0, -side)], static=True)
    boxes = Group(Box(side, side), [(0, (level + 0.5) * side) for level in range(10)])
    top = advance(engine(Scene([slab, boxes], gravity=gravity)), 5).positions()[-1]
    return math.dist(top, (0, 9.5 * side)) / (10 * side)


def heavy_on_light(engine: Engine, mass: float) -> float:
    boxes = [Group(Box(1, 1), [(0, 0.5)]), Group(Box(1, 1), [(0, 1.5)], mass=mass)]
    return math.dist(advance(engine(Scene([floor(20), *boxes])), 5).positions()[1], (0, 1.5))


def cradle(engine: Engine, overlap: float) -> float:
    """As many balls must leave as arrive, and the rest stand still."""
    pitch, errors = 1 - overlap, []
    for arriving in 1, 2:
        x = pitch * np.arange(5.0)
        moving = Group(Circle(0.5), [(one - 0.51, 0) for one in x[:arriving]], velocity=(2, 0))
        row = Group(Circle(0.5), [(one, 0) for one in x[arriving:]])
        scene = Scene([moving, row], gravity=0, friction=0, restitution=1)
        expected = [(2 * (ball >= 5 - arriving), 0) for ball in range(5)]
        errors.append(np.abs(advance(engine(scene), 1).velocities() - expected).max() / 2)
    return float(max(errors))


def gas(engine: Engine) -> float:
    """A disc that escapes takes its energy with it."""
    velocities = np.random.default_rng(0).normal(0, 5, (196, 2))
    places = [(column - 6.5, row - 6.5) for row in range(14) for column in range(14)]
    discs = [
        Group(Circle(0.2), [place], velocity=(vx, vy))
        for place, (vx, vy) in zip(places, velocities.tolist(), strict=True)
    ]
    walls = [
        Group(Box(1, 16), [(-7.5, 0), (7.5, 0)], static=True),
        Group(Box(16, 1), [(0, -7.5), (0, 7.5)], static=True),
    ]
    after = advance(engine(Scene([*walls, *discs], gravity=0, friction=0, restitution=1)), 60)
    inside = np.abs(after.positions()).max(axis=1) < 7
    return abs(float((after.velocities()[inside] ** 2).sum() / (velocities**2).sum()) - 1)


def tiles(engine: Engine) -> float:
    paving = Group(Box(1, 1), [(tile, -0.5) for tile in range(-1, 30)], static=True)
    box = Group(Box(1, 1), [(0, 0.5)], velocity=(5, 0))
    after = advance(engine(Scene([paving, box], friction=0)), 5)
    return abs(float(after.velocities()[0, 0]) / 5 - 1)


def pendulum(engine: Engine) -> float:
    radius = 0.05
    scene = Scene([Group(Circle(radius), [(1, 0)])], hinges=[Hinge(None, 0, (0, 0))])
    bob = advance(engine(scene), 60)
    kinetic = (bob.velocities() ** 2).sum() / 2 + (radius * bob.spins()[0]) ** 2 / 4
    return abs(float(kinetic + G * bob.positions()[0, 1])) / G


def wrecking_ball(engine: Engine) -> float:
    chain, stretches = engine(chain_with_ball(30, 100)), []
    for _ in range(round(10 / DT)):
        chain.step()
        stretches.append(chain_stretch(chain.positions(), chain.angles()))
    return float(np.max(stretches))


_DRIFT = "top's drift in 5 s over the height"
CASES = {
    "free_plate": Case(
        "10 g disc at 300 m/s at a free 100 kg plate, 50 starts",
        "share through",
        bullet_at_free_plate,
        0,
    ),
    "tiny_tower": Case(
        "tower of ten 1 mm boxes", _DRIFT, partial(tower, side=1e-3, gravity=G), 0.01
    ),
    "pixel_tower": Case(
        "tower of ten 50-unit boxes, g = 900", _DRIFT, partial(tower, side=50, gravity=900), 0.01
    ),
    **{
        f"heavy_{mass}": Case(
            f"1 m box of {mass} kg on one of 1 kg",
            "drift in 5 s",
            partial(heavy_on_light, mass=mass),
            limit,
            show_length,
        )
        for mass, limit in ((100, 0.01), (1000, 0.02))
    },
    "cradle": Case(
        "row of five touching 1 m balls, one or two arriving at 2 m/s, e = 1",
        "worst velocity",
        partial(cradle, overlap=0),
        1e-6,
    ),
    "tight_cradle": Case(
        "the same, overlapping by 0.1 mm", "worst velocity", partial(cradle, overlap=1e-4), 1e-3
    ),
    "gas": Case(
        "196 frictionless discs (radius 0.2, about 7 m/s, e = 1) in a 14 m box",
        "energy in the box after 60 s",
        gas,
        1e-3,
    ),
    "tiles": Case("frictionless box at 5 m/s over 1 m tiles", "speed lost in 5 s", tiles, 1e-3),
    "pendulum": Case("1 m pendulum from 90°", "energy after 60 s", pendulum, 1e-3),
    "chain": Case(
        "30 links of 1 m and 1 kg with a 100 kg ball, let go level",
        "worst stretch in 10 s",
        wrecking_ball,
        0.01,
    ),
}


def report(names: Sequence[str], engines: Sequence[str]) -> None:
    print_errors("Hard cases", [CASES[name] for name in names], engines)
