"""A blow on a settled pile goes to the ground, if the bodies in its line can carry it there."""

import numpy as np
import pytest

import tumble as tb

SIDE, SPEED = 0.3, 5.0


def pyramid(world, rows):
    places = [
        ((i - (rows - row - 1) / 2) * 0.31, (row + 0.5) * SIDE)
        for row in range(rows)
        for i in range(rows - row)
    ]
    return world.add_boxes(places, (SIDE, SIDE), mass=2)


def throw(world, position, velocity, **options):
    """The ball as it leaves the step of its first hit, and the impulses in that."""
    ball, impulses = (
        world.add_circle(position, 0.1, velocity=velocity, gravity_scale=0, **options),
        [],
    )
    while not impulses and world.time < 5:
        world.step(1 / 60)
        impulses += [hit.impulse for hit in world.events if hit.kind == "hit" and ball in hit]
    return ball, impulses


@pytest.mark.parametrize("rest", [0.5, 3], ids=["awake", "asleep"])
@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize(("rows", "mass", "x"), [(6, 1, 0), (12, 20, 0.07), (25, 200, -0.02)])
def test_a_ball_bounces_off_a_pyramid_as_off_the_ground(rows, mass, x, restitution, rest):
    world = tb.World()
    world.add_ground()
    bricks = pyramid(world, rows)
    world.run(rest, follow=[])
    ball, impulses = throw(
        world, (x, rows * SIDE + 0.3), (0, -SPEED), mass=mass, restitution=restitution
    )
    assert ball.velocity[1] == pytest.approx(restitution * SPEED, abs=0.01 * SPEED)
    assert impulses == pytest.approx([(1 + restitution) * mass * SPEED], rel=0.01)
    assert bricks.speed.max() < 0.01 * SPEED


@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize(
    "floor", [{"velocity": (0, 1)}, {"velocity": (1, 0)}, {"surface_speed": 0.3}], ids=str
)
def test_nor_does_the_steady_motion_of_the_floor_matter(floor, restitution):
    world = tb.World()
    world.add_box((0, -0.1), (20, 0.2), kind="kinematic", **floor)
    bricks = pyramid(world, 6)
    bricks.velocity = floor.get("velocity", (0.3, 0))
    world.run(1, follow=[])
    top, carried = bricks[-1].position, bricks[-1].velocity
    ball, impulses = throw(
        world, top + (0, 0.5), carried - (0, SPEED), mass=50, restitution=restitution
    )
    assert ball.velocity - carried == pytest.approx((0, restitution * SPEED), abs=0.01 * SPEED)
    assert impulses == pytest.approx([(1 + restitution) * 50 * SPEED], rel=0.01)
    assert abs(world.energy.error) < 0.01 * 0.5 * 50 * SPEED**2


def test_a_hit_on_a_stirred_heap_has_at_least_the_impulse_between_the_two_alone():
    for height in np.linspace(2, 2.2, 20):
        world = tb.World()
        world.add_chain([(-1.5, 5), (-1.5, 0), (1.5, 0), (1.5, 5)])
        places = np.array([(0.3 * (i % 9) - 1.2, 0.2 + 0.3 * (i // 9)) for i in range(45)])
        world.add_circles(places + np.random.default_rng(0).normal(0, 0.004, (45, 2)), 0.14, mass=1)
        world.run(0.3, follow=[])
        ball = world.add_circle((0.05, height), 0.14, mass=1, velocity=(0, -8))
        hit = world.run(0.2, follow=[ball]).events_of(ball, kind="hit")[0]
        assert hit.impulse > 0.99 * 0.5 * hit.speed


def test_a_blow_with_nothing_behind_it_keeps_its_momentum():
    """On the end of a plank that overhangs the pile, which tips."""
    world = tb.World()
    world.add_ground()
    pyramid(world, 6)
    world.add_box((0, 6 * SIDE + 0.05), (2, 0.1), mass=1)
    world.run(1, follow=[])
    ball, _ = throw(world, (0.9, 6 * SIDE + 0.5), (0, -SPEED), mass=200, restitution=0.5)
    assert ball.velocity[1] == pytest.approx(-SPEED, rel=0.02)


def test_a_pile_on_a_balanced_deck_takes_the_momentum():
    world = tb.World()
    deck = world.add_box((0, -0.1), (3, 0.2), mass=18)
    bricks = pyramid(world, 6)
    world.add_slider(None, deck, axis=(0, 1))
    deck.force = (0, 60 * 9.81)
    world.run(0.2, follow=[])
    ball, _ = throw(world, (0, 6 * SIDE + 0.2), (0, -SPEED), mass=60)
    world.run(0.1, follow=[])
    momentum = 60 * ball.velocity[1] + 2 * np.sum(bricks.velocity[:, 1]) + 18 * deck.velocity[1]
    assert momentum == pytest.approx(-60 * SPEED, rel=0.01)
