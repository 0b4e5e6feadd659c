"""The broad and narrow phases, against Shapely and brute force."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tumble as tb
from tests.builders import room, scatter

seeds = st.integers(0, 10**6)


def core_and_radius(body):
    (outline,) = body.outlines
    turn = np.exp(1j * body.angle) * (outline.points @ (1, 1j))
    points = np.column_stack([turn.real, turn.imag]) + body.position
    form = {"circle": shapely.multipoints, "capsule": shapely.linestrings}
    return form.get(outline.form, shapely.polygons)(points), outline.radius


def distance(a, b):
    (core_a, radius_a), (core_b, radius_b) = core_and_radius(a), core_and_radius(b)
    return core_a.distance(core_b) - radius_a - radius_b


@given(seeds)
def test_two_bodies_bounce_exactly_when_their_outlines_meet(seed):
    def pair():
        world = tb.World(gravity=0)
        bodies = scatter(world, seed, count=2, restitution=1, friction=0)
        bodies.velocity = [(3, 0.1), (-3, 0)]
        return world, bodies

    early, late = 0.0, 0.4
    for _ in range(24):
        world, bodies = pair()
        world.step(middle := (early + late) / 2)
        early, late = (middle, late) if bodies.velocity[0, 0] == 3 else (early, middle)
    world, bodies = pair()
    world.step(early * (1 - 1e-4))
    assert 0 < distance(*bodies) < 1e-3


@given(seeds)
def test_a_settled_heap_barely_overlaps(seed):
    world = tb.World()
    room(world)
    bodies = scatter(world, seed, count=16)
    world.run(5)
    cores = [core_and_radius(body) for body in bodies]
    shrunk = [core.buffer(radius - 0.004) for core, radius in cores]
    assert not any(a.intersects(b) for i, a in enumerate(shrunk) for b in shrunk[:i])
    assert min(shape.bounds[1] for shape in shrunk) > 0


@given(seeds)
def test_the_tree_finds_every_pair_of_mixed_sizes_as_bodies_come_and_go(seed):
    random = np.random.default_rng(seed)
    world = tb.World(gravity=0)
    for _ in range(4):
        radii = 10 ** random.uniform(-2, 0.5, 80)
        world.add_circles(random.uniform(-20, 20, (80, 2)), radii)
        world.step(1e-9)
        everyone = world.bodies
        world.remove(everyone[random.random(len(everyone)) < 0.3])
        world.bodies[::5].position += random.normal(0, 5, 2)
    bodies = world.bodies
    centres, radii = bodies.position, np.array([body.outlines[0].radius for body in bodies])
    world.step(1e-9)

    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) - radii[:, None] - radii
    slots = bodies._slots()
    expected = {frozenset(slots[[i, j]]) for i, j in np.argwhere(gaps < 0) if i != j}
    contacts = world._storage.used("contacts")
    found = [frozenset((c["a"], c["b"])) for c in contacts[contacts["alive"]]]
    assert expected
    assert expected <= set(found)
    assert len(found) == len(set(found))


def test_capsule_mass_and_inertia_match_a_fine_polygon():
    world = tb.World()
    capsule = world.add_capsule((1, 2), (4, 6), 0.7)
    outline = shapely.LineString([(1, 2), (4, 6)]).buffer(0.7, quad_segs=200).exterior.coords
    polygon = world.add_polygon(np.array(outline))
    assert capsule.position == approx(polygon.position)
    assert (capsule.mass, capsule.inertia) == approx((polygon.mass, polygon.inertia), rel=1e-4)
