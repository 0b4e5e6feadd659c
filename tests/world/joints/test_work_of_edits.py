"""What a joint does to close a gap that the user has opened is work, and none of it is error."""

from math import sin

import numpy as np
import pytest
from pytest import approx

import tumble as tb

G = 9.81


def hanging(world, kind, **options):
    """A kilogram, 2 m below the origin."""
    bob = world.add_circle((0, -2), 0.1, mass=1)
    return getattr(world, f"add_{kind}")(None, bob, at_a=(0, 0), **options)


def shortened(kind, by):
    def build(world):
        joint = hanging(world, kind)
        return lambda: setattr(joint, "length", 2 - by), G * by

    return pytest.param(build, id=f"{kind} by {by}")


def raised_limit(world):
    arm = world.add_box((0.5, 0), (1, 0.1), mass=1)
    hinge = world.add_hinge(None, arm, (0, 0), limits=(0, 1))
    return lambda: setattr(hinge, "limits", (0.5, 1)), G * 0.5 * sin(0.5)


def locked_slider(world):
    slider = world.add_slider(None, world.add_box((0, 0), (1, 1), mass=3), (0, 1), limits=(0, 1))
    return lambda: setattr(slider, "limits", (2, 2)), 3 * G * 2


def raised_min_length(world):
    bob = world.add_circle((0, 1), 0.1, mass=1)
    world.add_slider(None, bob, (0, 1))
    prop = world.add_rope(None, bob, at_a=(0, 0), length=3, min_length=1)
    return lambda: setattr(prop, "min_length", 2), G


def lifted_wire(world):
    wire = world.add_arc((0, 0), 1)
    world.add_bead(world.add_circle((0, -1), 0.1, mass=1), wire)
    return lambda: setattr(wire, "position", (0, 1)), G


def lifted_pulley(world):
    """Both weights rise as far as it does."""
    wheel = world.add_circle((0, 0), 0.2, kind="static")
    weights = world.add_circles([(-0.2, -2), (0.2, -2)], 0.1, mass=1)
    world.add_string(*weights, over=[wheel])
    return lambda: setattr(wheel, "position", (0, 0.5)), 2 * G * 0.5


def lifted_hook(world):
    hook = world.add_box((0, 0), (0.1, 0.1), kind="static")
    world.add_hinge(hook, world.add_box((0, -0.5), (0.1, 1), mass=2), (0, 0))
    return lambda: setattr(tb.Bodies([hook]), "position", (0, 0.7)), 2 * G * 0.7


def pulled_down(world):
    """The rod gives back what the user took."""
    bob = hanging(world, "rod").b
    return lambda: setattr(bob, "position", (0, -3)), 0.0


def short_from_the_start(world):
    bob = hanging(world, "rope").b
    return lambda: world.add_rod(None, bob, at_a=(0, 0), length=1.5), G * 0.5


def against_a_spring(world):
    rod = hanging(world, "rod")
    world.add_spring(None, rod.b, at_a=(0, -3), stiffness=100)
    return lambda: setattr(rod, "length", 1), G + 100 / 2


EDITS = [
    *(shortened(kind, by) for kind in ("rod", "rope", "string") for by in (1, 0.05)),
    shortened("rod", -1),
    raised_limit,
    locked_slider,
    raised_min_length,
    lifted_wire,
    lifted_pulley,
    lifted_hook,
    pulled_down,
    short_from_the_start,
    against_a_spring,
]


@pytest.mark.parametrize("build", EDITS)
def test_lifting_is_work(build):
    world = tb.World()
    edit, joules = build(world)
    world.run(1)
    edit()
    world.run(1)
    scale = abs(joules) or G
    assert world.energy.work == approx(joules, abs=0.01 * scale)
    assert abs(world.energy.error) < 0.002 * scale


@pytest.mark.parametrize("kind", ["rope", "string"])
def test_letting_out_is_a_free_fall(kind):
    world = tb.World()
    joint = hanging(world, kind)
    world.run(1)
    joint.length = 3
    world.run(2)
    energy = world.energy
    assert (energy.work, energy.impacts, energy.error) == approx((0, G, 0), abs=0.01)


@pytest.mark.parametrize("kind", ["rod", "rope", "string"])
@pytest.mark.parametrize("steps", [1, 100, 3000])
def test_reeling_in_a_whirling_stone_does_the_work_that_it_gains(kind, steps):
    """It keeps its angular momentum, so at half the radius it has four times the energy."""
    world = tb.World(gravity=0)
    stone = world.add_circle((2, 0), 0.5, mass=1, velocity=(0, 2))
    joint = getattr(world, f"add_{kind}")(None, stone, at_a=(0, 0))
    for length in np.linspace(2, 1, steps + 1):
        joint.length = length
        world.step()
    world.run(0.5)
    assert world.energy.work == approx(3 * 2, rel=0.05)
    assert abs(world.energy.error) < 0.01 * world.energy.work


@pytest.mark.parametrize("kind", ["rod", "rope", "string"])
@pytest.mark.parametrize("steps", [1, 60])
def test_hoisting_a_pile_is_work(kind, steps):
    world = tb.World()
    tray = world.add_box((0, 0), (8, 0.5), mass=20, fixed_rotation=True)
    balls = world.add_circles([(x / 4, 0.35) for x in range(-14, 15)], 0.1, mass=0.1)
    joint = getattr(world, f"add_{kind}")(None, tray, at_a=(0, 5))
    world.add_sand(positions=[(3.8, 0.3)], radius=0.05, density=100)
    world.run(1)
    before = world.energy
    for length in np.linspace(5, 4.9, steps + 1)[1:]:
        joint.length = length
        world.step()
    assert tray._get("batched")
    world.run(0.1)
    joules = (tray.mass + balls.mass.sum()) * G * 0.1
    assert world.energy.work - before.work > 0.99 * joules  # and some more, to jerk it
    assert abs(world.energy.error - before.error) < 0.01 * joules


def test_a_joint_that_nobody_has_opened_does_no_work():
    world = tb.World()
    last = None
    for x in range(6):
        link = world.add_box((x + 0.5, 0), (1, 0.1))
        world.add_hinge(last, link, (x, 0))
        last = link
    for _ in range(180):
        last.friction = 0.5
        world.step()
    assert world.energy.work == 0


def test_a_batch_books_it_alike():
    world = tb.World()
    hook = world.add_box((0, 0), (0.1, 0.1), kind="static", name="hook")
    world.add_rope(hook, world.add_circle((0, -2), 0.1, mass=1), name="rope")
    batch = tb.Batch(world, 2)
    batch.run(0.1)
    batch.joint("rope")[[0]].length = 1.995
    batch["hook"][[1]].position = 0, 0.005
    batch.run(0.5)
    assert [batch.world(i).energy.work for i in range(2)] == approx([0.005 * G] * 2, rel=0.03)
