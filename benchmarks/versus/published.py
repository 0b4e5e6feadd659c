"""Large scenes, after those of Erin Catto's benchmark suite for Box2D and at their sizes."""

import math
from itertools import product
from typing import Any

import numpy as np

from benchmarks.scene import Floats
from benchmarks.versus.layout import Builder, Suite, regular_polygon

PUBLISHED = Suite()


def _add_tiled_bin(world: Builder, half_width: int, height: int) -> None:
    for x in range(-half_width, half_width + 1):
        world.add_box((x, 0), (1.1, 1), kind="static")
    for y, x in product(range(1, height + 1), (-half_width, half_width)):
        world.add_box((x, y), (1, 1.1), kind="static")


@PUBLISHED.scene(steps=200, sleep=False)
def many_pyramids(world: Builder) -> None:
    """400 pyramids of 55 boxes, sleep off"""
    for floor in range(0, 220, 11):
        world.add_chain([(-110, floor), (110, floor)])
        for left, row in product(range(-109, 110, 11), range(10)):
            for column in range(10 - row):
                world.add_box((left + row / 2 + column, floor + row + 0.5), (1, 1))


@PUBLISHED.scene(steps=750)
def tumbler(world: Builder) -> None:
    """2,025 boxes in a square that a motor turns"""
    walls = [((10, 10), (1, 20)), ((-10, 10), (1, 20)), ((0, 20), (20, 1)), ((0, 0), (20, 1))]
    drum = world.add_compound([world.add_box(*wall, density=50_000) for wall in walls])
    world.add_hinge(None, drum, at=(0, 10), motor_speed=math.radians(25), max_torque=1e9)
    for column, row in product(range(45), repeat=2):
        world.add_box((-9 + 0.4 * column, 1 + 0.4 * row), (0.25, 0.25))


@PUBLISHED.scene(steps=300, gravity=0)
def smash(world: Builder) -> None:
    """a heavy block hits 9,600 boxes at 40 m/s"""
    world.add_box((-20, 0), (8, 8), velocity=(40, 0), density=8000)
    for column, row in product(range(120), range(-40, 40)):
        world.add_box((30 + 0.4 * column, 0.4 * row), (0.4, 0.4))


@PUBLISHED.scene(steps=500)
def spinner(world: Builder) -> None:
    """a paddle 40 m long stirs 6,076 capsules, discs and boxes"""
    world.add_chain(regular_polygon(0, 32, 40, 360), closed=True, friction=0.1)
    paddle = world.add_box((0, 12.3), (1.2, 40), friction=0)
    world.add_hinge(None, paddle, at=(0, 12.3), motor_speed=5, max_torque=1e12)
    material: dict[str, Any] = {"friction": 0.1, "restitution": 0.1, "density": 250}
    for index in range(6076):
        x, y = -23 + 0.5 * (index % 92), 2 + 0.5 * (index // 92)
        if index % 3 == 0:
            world.add_capsule((x - 0.25, y), (x + 0.25, y), 0.25, **material)
        elif index % 3 == 1:
            world.add_circle((x, y), 0.35, **material)
        else:
            world.add_box((x, y), (0.7, 0.7), **material)


def _sector(inner: float, outer: float, start_deg: float, end_deg: float) -> Floats:
    turns, radii = (
        np.radians([start_deg] * 2 + [end_deg] * 2),
        np.array([inner, outer, outer, inner]),
    )
    return np.column_stack([radii * np.cos(turns), 10 + radii * np.sin(turns)])


@PUBLISHED.scene(steps=500)
def washer(world: Builder) -> None:
    """8,100 boxes in a kinematic drum with four ribs"""
    rim = [_sector(16, 18, start - 1, start + 11) for start in range(0, 360, 10)]
    ribs = [_sector(14, 16, start, start + 10) for start in range(0, 360, 90)]
    parts = [world.add_polygon(outline, kind="kinematic") for outline in rim + ribs]
    world.add_compound(parts, angular_velocity=math.radians(25))
    for column, row in product(range(90), repeat=2):
        world.add_box((-9.9 + 0.21 * column, 0.1 + 0.21 * row), (0.2, 0.2))


@PUBLISHED.scene(steps=400)
def junkyard(world: Builder) -> None:
    """a kinematic block ploughs through 8,000 pentagons"""
    _add_tiled_bin(world, 80, 50)
    world.add_box((-20, 4.5), (4, 8), kind="kinematic", velocity=(10, 0))
    for column, row in product(range(200), range(40)):
        x = 0.75 * column - 75 + 0.1 * (-1) ** row
        world.add_polygon(regular_polygon(x, 15 + row, 0.25, 5))


@PUBLISHED.scene(steps=500)
def compounds(world: Builder) -> None:
    """3,000 bodies of two triangles fall into a bin"""
    _add_tiled_bin(world, 40, 100)
    wing = np.array([(-1, 0), (0.5, 1), (0, 2)])
    for column, row in product(range(20), range(150)):
        at = 2 * column - 19 + 0.25 * (-1) ** row, 5.6 + 2.25 * row
        world.add_compound([world.add_polygon(wing * (side, 1) + at) for side in (1, -1)])
