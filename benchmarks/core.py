"""The Core table: cases with an exact answer, and each engine's error."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks.errors import Case, print_errors, show_length
from benchmarks.piles import floor, pyramid, top_drift
from benchmarks.scene import DT, Box, Circle, Engine, G, Group, Scene, Simulation, advance


def free_flight(engine: Engine) -> float:
    flight = advance(engine(Scene([Group(Circle(0.1), [(0, 0)], velocity=(3, 10))])), 2)
    return math.dist(flight.positions()[0], (6, 20 - 2 * G))


def head_on(engine: Engine, speed: float, restitution: float) -> float:
    start = 0.5 + 0.49 * speed  # they meet between two steps
    discs = [
        Group(Circle(0.5), [(-side * start, 0)], velocity=(side * speed, 0), mass=10)
        for side in (1, -1)
    ]
    after = advance(engine(Scene(discs, gravity=0, restitution=restitution)), 1).velocities()
    leaving = restitution * speed
    return float(np.abs(after - [(-leaving, 0), (leaving, 0)]).max() / leaving)


def off_centre_impulse(engine: Engine) -> float:
    bar = engine(Scene([Group(Box(2, 1), [(0, 0)], mass=10, inertia=5)], gravity=0))
    bar.push(0, (0, 10), at=(1, 0))
    bar.step()
    return max(math.dist(bar.velocities()[0], (0, 1)), abs(float(bar.spins()[0]) / 2 - 1))


def rebound(engine: Engine, shape: Circle | Box, restitution: float, bounce: int) -> float:
    """Error in the height of a bounce after a 5 m drop."""
    resting = _half_height(shape)
    scene = Scene([floor(20), Group(shape, [(0, resting + 5)])], restitution=restitution)
    height = max(_apex(engine(scene), bounce) - resting, 0)
    return abs(height / (5 * restitution ** (2 * bounce)) - 1)


def _half_height(shape: Circle | Box) -> float:
    return shape.radius if isinstance(shape, Circle) else shape.height / 2


def _apex(simulation: Simulation, bounce: int) -> float:
    rising, apexes = False, 0
    for _ in range(round(10 * bounce / DT)):  # five times as long as it should take
        simulation.step()
        vy = float(simulation.velocities()[0, 1])
        apexes += rising and vy <= 0
        rising = vy > 0
        if apexes == bounce:
            return float(simulation.positions()[0, 1]) + vy**2 / (2 * G)
    return 0.0


def _on_slope(engine: Engine, shape: Circle | Box, degrees: float) -> Simulation:
    angle = math.radians(degrees)
    normal = np.array([[-math.sin(angle), math.cos(angle)]])
    lift = _half_height(shape) - 1e-9  # so that rounding cannot start them apart
    slope = Group(Box(60, 2), -normal, angle=angle, static=True)
    return engine(Scene([slope, Group(shape, lift * normal, angle=angle)]))


def _speed_error(simulation: Simulation, acceleration: float, seconds: float) -> float:
    speed = math.hypot(*advance(simulation, seconds).velocities()[0])
    return abs(speed / (acceleration * seconds) - 1)


def sliding(engine: Engine) -> float:
    angle = math.radians(35)
    acceleration = G * (math.sin(angle) - 0.5 * math.cos(angle))
    return _speed_error(_on_slope(engine, Box(1, 1), 35), acceleration, 2)


def creep(engine: Engine) -> float:
    box = _on_slope(engine, Box(1, 1), 20)
    start = box.positions()[0]
    moved = advance(box, 10).positions()[0] - start
    return abs(float(moved @ (math.cos(math.radians(20)), math.sin(math.radians(20)))))


def rolling(engine: Engine) -> float:
    acceleration = 2 / 3 * G * math.sin(math.radians(20))
    return _speed_error(_on_slope(engine, Circle(0.05), 20), acceleration, 3)


def tunnelling(engine: Engine, radius: float) -> float:
    plate = Group(Box(0.02, 10), [(0, 0)], static=True)
    through = 0
    for start in np.linspace(-10.5, -5.5, 50, endpoint=False):  # spread over one step's travel
        disc = Group(Circle(radius), [(start, 0)], velocity=(300, 0))
        through += advance(engine(Scene([plate, disc], gravity=0)), 0.1).positions()[0, 0] > 0
    return through / 50


def coasting(engine: Engine, speed: float, start: float) -> float:
    disc = Group(Circle(0.5), [(start, 0)], velocity=(speed, 0))
    end = advance(engine(Scene([disc], gravity=0)), 1).positions()[0, 0]
    return abs(float(end - start) / speed - 1)


def pyramid_drift(engine: Engine, rows: int) -> float:
    return top_drift(advance(engine(pyramid(rows, sleep=True)), 10).positions())


CASES = {
    "flight": Case(
        "free flight from (3, 10) m/s", "position at 2 s", free_flight, 1e-9, show_length
    ),
    "collision": Case(
        "two 10 kg discs at ±5 m/s, e = 0.8",
        "velocity",
        partial(head_on, speed=5, restitution=0.8),
        1e-9,
    ),
    "slow_collision": Case(
        "two 10 kg discs at ±0.05 m/s, e = 1",
        "velocity",
        partial(head_on, speed=0.05, restitution=1),
        1e-9,
    ),
    "impulse": Case(
        "mass 10, inertia 5, impulse (0, 10) one metre off centre",
        "velocity and spin",
        off_centre_impulse,
        1e-9,
    ),
    "bounce": Case(
        "disc of radius 0.1 dropped from 5 m, e = 1",
        "height of bounce 100",
        partial(rebound, shape=Circle(0.1), restitution=1, bounce=100),
        1e-4,
    ),
    "box_bounce": Case(
        "1 m box dropped flat from 5 m, e = 0.5",
        "height",
        partial(rebound, shape=Box(1, 1), restitution=0.5, bounce=1),
        5e-3,
    ),
    "slide": Case("box on a 35° slope, friction 0.5", "speed at 2 s", sliding, 1e-3),
    "creep": Case("box on a 20° slope, friction 0.5", "creep in 10 s", creep, 1e-4, show_length),
    "roll": Case("disc of radius 0.05 rolling down 20°", "speed at 3 s", rolling, 1e-3),
    **{
        name: Case(
            f"disc of radius {radius} at 300 m/s at a static 2 cm plate, 50 starts",
            "share through",
            partial(tunnelling, radius=radius),
            0,
        )
        for name, radius in (("bullet", 0.05), ("small_bullet", 0.02))
    },
    "fast": Case("coasting at 1000 m/s", "distance", partial(coasting, speed=1000, start=0), 1e-9),
    "far": Case(
        "coasting at 0.2 m/s, 100 km from the origin",
        "distance",
        partial(coasting, speed=0.2, start=1e5),
        1e-6,
    ),
    **{
        name: Case(
            f"pyramid of 1 m boxes, {rows} rows",
            "top's drift in 10 s over the height",
            partial(pyramid_drift, rows=rows),
            limit,
        )
        for name, rows, limit in (("pyramid_210", 20, 1.5e-3), ("pyramid_5050", 100, 7.3e-3))
    },
}


def report(names: Sequence[str], engines: Sequence[str]) -> None:
    print_errors("Core", [CASES[name] for name in names], engines)
