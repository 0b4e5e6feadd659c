"""What a game, a lesson or a learning task holds."""

from typing import Any

import numpy as np

from benchmarks.scene import Pair
from benchmarks.versus.layout import Builder, Suite, regular_polygon

EVERYDAY = Suite()


def _add_doll(world: Builder, x: float, y: float, group: int) -> None:
    """Life size, of ten capsules, with stops and friction in its hinges."""
    foot = np.array([x, y])

    def limb(parent: Any, top: Pair, end: Pair, radius: float, limits: Pair) -> Any:
        part = world.add_capsule(foot + top, foot + end, radius, group=group)
        world.add_hinge(parent, part, at=foot + top, limits=limits, max_torque=0.02)
        return part

    trunk = world.add_capsule((x, y + 0.95), (x, y + 1.45), 0.12, group=group)
    limb(trunk, (0, 1.55), (0, 1.68), 0.09, (-0.5, 0.5))
    for side in -0.03, 0.03:
        knee, elbow = (2 * side, 0.5), (3 * side, 1.12)
        thigh = limb(trunk, (side, 0.9), knee, 0.07, (-0.4, 1.6))
        arm = limb(trunk, (side, 1.42), elbow, 0.045, (-1, 2.5))
        limb(thigh, knee, (2 * side, 0.08), 0.05, (-2, 0))
        limb(arm, elbow, (4 * side, 0.85), 0.04, (0, 2.3))


def _add_stairs(world: Builder) -> None:
    for stair in range(12):
        world.add_box((0.5 * stair, -0.3 * stair - 0.5), (0.5, 1), kind="static")
    world.add_ground(-3.6)


def _add_bin(world: Builder, width: float, height: float, restitution: float = 0) -> None:
    world.add_chain([(0, height), (0, 0), (width, 0), (width, height)], restitution=restitution)


def _lattice(count: int, columns: int, first: Pair, pitch: Pair, jitter: float = 0) -> list[Pair]:
    """Row by row, each moved to the right by up to `jitter`."""
    row, column = np.divmod(np.arange(count), columns)
    x = first[0] + pitch[0] * column + np.random.default_rng(0).uniform(0, jitter, count)
    return list(zip(x, first[1] + pitch[1] * row, strict=True))


@EVERYDAY.scene(steps=240)
def ragdoll(world: Builder) -> None:
    """a life-size doll falls down stairs"""
    _add_stairs(world)
    _add_doll(world, 0.7, 0.5, group=1)


@EVERYDAY.scene(steps=240)
def ten_ragdolls(world: Builder) -> None:
    """ten of them, over each other"""
    _add_stairs(world)
    for doll in range(10):
        _add_doll(world, 0.3 + 0.45 * doll, 0.5 + 0.3 * (doll % 3), group=doll + 1)


@EVERYDAY.scene()
def car(world: Builder) -> None:
    """two sprung, driven wheels over hills"""
    x = np.arange(-5, 150, 0.5)
    hills = np.column_stack([x, 0.4 * np.sin(0.5 * x) + 0.1 * np.sin(1.7 * x)])
    world.add_chain(hills, friction=0.9)
    chassis = world.add_box((0, 1.4), (3, 0.6), mass=800)
    for axle in (-1.1, 0.9), (1.1, 0.9):
        wheel = world.add_circle(axle, 0.4, mass=30, friction=0.9)
        world.add_wheel(
            chassis, wheel, at=axle, stiffness=40_000, damping=3000, motor_speed=-15, max_torque=900
        )


@EVERYDAY.scene()
def bridge(world: Builder) -> None:
    """six crates fall on 30 hinged planks"""
    last = None
    for index in range(30):
        plank = world.add_box((0.5 * index + 0.25, 0), (0.5, 0.1), mass=5)
        world.add_hinge(last, plank, at=(0.5 * index, 0))
        last = plank
    world.add_hinge(None, last, at=(15, 0))
    for index in range(6):
        world.add_box((4 + 1.2 * index, 1 + 0.6 * index), (0.6, 0.6), mass=20)


@EVERYDAY.scene(steps=300)
def castle(world: Builder) -> None:
    """a ball knocks down 30 posts and lintels"""
    world.add_ground()
    world.add_circle((-8, 1), 0.25, velocity=(16, 3), density=4000, restitution=0.3)
    for storey in range(4):
        for bay in range(4 - storey):
            x, y = 1.2 * bay + 0.6 * storey, 1.1 * storey
            for post in x - 0.45, x + 0.45:
                world.add_box((post, y + 0.5), (0.1, 1), density=600)
            world.add_box((x, y + 1.05), (1.18, 0.1), density=600)


@EVERYDAY.scene(sleep=False)
def crates_55(world: Builder) -> None:
    """a pyramid, sleep off"""
    world.add_ground()
    for row in range(10):
        for column in range(10 - row):
            world.add_box((0.5 * column + 0.25 * row, 0.25 + 0.5 * row), (0.5, 0.5))


@EVERYDAY.scene(gravity=900, units_a_metre=100)
def pixel_balls(world: Builder) -> None:
    """100 balls in pixels, e = 0.8. Box2D gets them in metres of 100 pixels"""
    _add_bin(world, 600, 2000, restitution=0.8)
    for place in _lattice(100, 10, (30, 200), (54, 40), jitter=20):
        world.add_circle(place, 12, restitution=0.8)


@EVERYDAY.scene()
def bouncy_1000(world: Builder) -> None:
    """balls fall into a bin, e = 0.6"""
    _add_bin(world, 20, 60)
    for place in _lattice(1000, 32, (0.5, 1), (0.6, 0.6), jitter=0.1):
        world.add_circle(place, 0.2, restitution=0.6)


@EVERYDAY.scene(steps=300)
def marbles_300(world: Builder) -> None:
    """of radius 1 cm, which is small for Box2D, e = 0.5"""
    _add_bin(world, 0.4, 2)
    for place in _lattice(300, 15, (0.02, 0.05), (0.025, 0.025), jitter=0.004):
        world.add_circle(place, 0.01, restitution=0.5)


@EVERYDAY.scene(gravity=0)
def gas_500(world: Builder) -> None:
    """elastic discs in a box"""
    random = np.random.default_rng(0)
    world.add_chain([(0, 0), (25, 0), (25, 20), (0, 20)], closed=True, friction=0, restitution=1)
    for place in _lattice(500, 25, (0.5, 0.5), (1, 1)):
        world.add_circle(place, 0.2, velocity=random.normal(0, 4, 2), friction=0, restitution=1)


@EVERYDAY.scene()
def double_pendulum(world: Builder) -> None:
    """on rods, let go level"""
    upper, lower = (world.add_circle((x, 0), 0.1, mass=1) for x in (1, 2))
    world.add_rod(None, upper, at_a=(0, 0))
    world.add_rod(upper, lower)


@EVERYDAY.scene()
def junk_120(world: Builder) -> None:
    """polygons of 3 to 7 sides fall into a bin, e = 0.2"""
    random = np.random.default_rng(2)
    _add_bin(world, 5, 30)
    for index, (x, y) in enumerate(_lattice(120, 7, (0.5, 1), (0.66, 0.7))):
        radius, turn = random.uniform(0.1, 0.32), random.uniform(0, 6)
        world.add_polygon(regular_polygon(x, y, radius, 3 + index % 5, turn), restitution=0.2)
