"""A few bodies that crash together stay out of each other, and take few impacts to do it."""

import itertools

import numpy as np
import pytest
import shapely
from pytest import approx

import tumble as tb


def region(body):
    (outline,) = body.outlines
    points = [body.to_world(point) for point in outline.points]
    return shapely.MultiPoint(points).convex_hull.buffer(outline.radius)


def crash(seed, restitution):
    """Five bodies of about a metre are thrown down into a trough."""
    random, world = np.random.default_rng(seed), tb.World()
    world.add_chain([(-3, 30), (-3, 2), (0, 0), (3, 1), (3, 30)])
    for index in range(5):
        at = np.array([random.uniform(-1, 1), 3 + 2.2 * index])
        options = {
            "restitution": restitution,
            "velocity": (random.uniform(-2, 2), random.uniform(-6, 0)),
            "angular_velocity": random.uniform(-4, 4),
            "angle": random.uniform(0, 6),
            "density": random.choice([300, 1000, 8000]),
        }
        match random.integers(3):
            case 0:
                world.add_box(at, (1.3, random.uniform(0.4, 1)), **options)
            case 1:
                world.add_circle(at, random.uniform(0.3, 0.6), **options)
            case 2:
                world.add_capsule(at - (0.4, 0), at + (0.4, 0), 0.25, **options)
    return world


@pytest.mark.parametrize("restitution", [0, 0.3])
def test_a_few_bodies_do_not_sink_into_each_other(restitution):
    for seed in range(30):
        world = crash(seed, restitution)
        for _ in range(120):
            world.step(1 / 60)
            shapes = [region(body) for body in world.bodies[1:]]
            cores = [shape.buffer(-0.01 * 4 * shape.area / shape.length) for shape in shapes]
            assert not any(a.intersects(b) for a, b in itertools.combinations(cores, 2)), seed
            assert world.hits_not_listed == 0


def test_a_light_block_that_rattles_between_heavy_ones_has_one_hit_with_each():
    world = tb.World(gravity=0)
    options = {"restitution": 0.3, "friction": 0, "fixed_rotation": True}
    hammer = world.add_box((-1.01, 0), (1, 1), mass=100, velocity=(1, 0), **options)
    block = world.add_box((0, 0), (1, 1), mass=1, **options)
    anvil = world.add_box((1, 0), (1, 1), mass=100, **options)
    world.step(1 / 60)
    hits = [event for event in world.events if event.kind == "hit"]
    assert len(hits) <= 4
    given = sum(hit.impulse for hit in hits if anvil in hit)
    assert given == approx(100 * anvil.velocity[0], rel=1e-3)  # the rest is a push
    assert 100 * hammer.velocity[0] + block.velocity[0] + given == approx(100, rel=1e-3)


def test_a_corner_that_flies_at_a_ball_strikes_it_at_its_surface():
    for seed in range(500):
        random, world = np.random.default_rng(seed), tb.World()
        world.add_ground()
        ball = world.add_circle((0, 0.3), 0.3)
        world.step(1 / 60)
        at, spin = (random.uniform(-2.5, -1), random.uniform(1.3, 1.8)), random.uniform(-5, 5)
        box = world.add_box(at, (1.2, 0.5), angle=random.uniform(0, 3), angular_velocity=spin)
        box.velocity = (20, -12)
        for _ in range(100):
            world.step(1 / 60)
            if hits := [e for e in world.events if e.kind == "hit" and ball in e and box in e]:
                off = np.linalg.norm(hits[0].point - (0, 0.3))
                assert off == approx(0.3, abs=0.003), seed
                break
