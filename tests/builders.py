"""Worlds that several tests use."""

import itertools
import math

import numpy as np

import tumble as tb

G = 9.81
ELL = np.array([(0, 0), (1, 0), (1, 0.4), (0.4, 0.4), (0.4, 1), (0, 1)])


def pyramid(world, rows, size=1.0, x=0.0):
    centres = [
        (column - (rows - row - 1) / 2, row + 0.5)
        for row in range(rows)
        for column in range(rows - row)
    ]
    return world.add_boxes(size * np.array(centres) + (x, 0), size=(size, size))


def slope(degrees, length, **options):
    """A world with a slope through the origin that falls to the left, its normal and its angle."""
    angle = math.radians(degrees)
    normal = np.array([-math.sin(angle), math.cos(angle)])
    world = tb.World(**options)
    world.add_box(-normal, size=(length, 2), angle=angle, kind="static")
    return world, normal, angle


def scatter(world, seed, count=12, mass_range=1.0, speed=4.0, **options):
    """Tumbling bodies of every form, apart from each other, over -4 < x < 4 and y > 0."""
    random = np.random.default_rng(seed)
    first = len(world.bodies)
    for index in range(count):
        at = np.array([-3 + 2 * (index % 4), 1 + 2 * (index // 4)], float)
        shared = options | {
            "velocity": random.normal(0, speed, 2),
            "angular_velocity": random.normal(0, speed),
            "density": 1000 * mass_range ** random.random(),
            "angle": random.uniform(0, 6),
        }
        match random.integers(4):
            case 0:
                world.add_circle(at, random.uniform(0.2, 0.8), **shared)
            case 1:
                world.add_box(at, random.uniform(0.2, 1.2, 2), **shared)
            case 2:
                world.add_capsule(at - (0.5, 0), at + (0.5, 0), random.uniform(0.1, 0.3), **shared)
            case 3:
                world.add_polygon(at + ELL - 0.4, **shared)
    return world.bodies[first:]


def room(world, **options):
    return world.add_chain([(-4, 0), (4, 0), (4, 12), (-4, 12)], closed=True, **options)


def hinged_links(world, points, mass, radius=0.02, pinned=False):
    """A chain through the points. If it is `pinned`, its ends are hinged to the world."""
    links = [world.add_capsule(a, b, radius, mass=mass) for a, b in itertools.pairwise(points)]
    for one, other, at in zip([None, *links], [*links, None], points, strict=True):
        if pinned or (one and other):
            world.add_hinge(one, other, at)
    return links


def join_at_shared_ends(join, bars, ends):
    """Each bar to the first that has an end at the same point, as in a truss."""
    nodes = {}
    return [
        join(nodes[end], bar, at=end)
        for bar, pair in zip(bars, ends, strict=True)
        for end in pair
        if nodes.setdefault(end, bar) is not bar
    ]
