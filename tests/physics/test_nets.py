"""Long chains and nets, under loads and blows."""

import math

import numpy as np
import pytest

import tumble as tb
from tests.builders import hinged_links


@pytest.mark.parametrize("links", [14, 20])
def test_a_chain_that_whips_against_itself_holds_together(links):
    world, random = tb.World(gravity=(0, 980)), np.random.default_rng(1)
    chain = [world.add_capsule((20 * i, 0), (20 * i + 20, 0), 4) for i in range(links)]
    hinges = [world.add_hinge(chain[i - 1], chain[i], (20 * i, 0)) for i in range(1, links)]
    hand, gaps = world.grab(chain[0]), []
    for step in range(400):
        if step % 20 == 0:
            hand.target = random.uniform((0, 0), (800, 600))
        world.step()
        gaps.append(max(math.dist(*hinge.anchors) for hinge in hinges))
    assert max(gaps) < 4  # a link's radius
    assert np.percentile(gaps, 95) < 0.2


@pytest.mark.parametrize(("ball", "link"), [(70, 1), (5, 0.1)])
def test_heavy_balls_in_a_light_hammock_gain_no_energy(ball, link):
    world = tb.World()
    points = [(0.2 * i, -math.sin(math.pi * i / 30)) for i in range(31)]
    hinged_links(world, points, link, 0.03, pinned=True)
    world.add_circles([(2 + 0.5 * i, 2 + i) for i in range(5)], 0.22, mass=ball)
    energy = world.run(10).energy.total
    assert (energy - np.minimum.accumulate(energy)).max() < 0.01 * np.ptp(energy)


@pytest.mark.parametrize("height", [-0.4, -0.8])
@pytest.mark.parametrize("side", [6, 9])
def test_a_ball_that_strikes_a_net_of_ropes_makes_no_energy(side, height):
    world = tb.World()
    places = [(0.2 * i, -0.2 * j) for j in range(side) for i in range(side)]
    knots = world.add_circles(places, 0.04, mass=0.05, group=1)
    for index, knot in enumerate(knots):
        if index % side:
            world.add_rope(knots[index - 1], knot)
        if index >= side:
            world.add_rope(knots[index - side], knot)
        elif index % 3 == 0 or index == side - 1:
            world.add_hinge(None, knot)
    ball = world.add_circle((-2, height), 0.3, mass=3, velocity=(10, 0))
    blow, energy = ball.energy.kinetic, world.run(0.5).energy
    assert energy.total.max() - energy.total[0] < 0.01 * blow
    assert np.abs(energy.error).max() < 0.05 * blow


def goal_net(side, join, mass, speed, **options):
    """Pinned along its top and its bottom, with a football on its way. Also gives its lengths."""
    world = tb.World(**options)
    places = np.array([(0.1 * i, 0.1 * j) for i in range(side) for j in range(side)])
    knots, grid = world.add_circles(places, 0.04, mass=mass), np.arange(side**2).reshape(side, side)
    one = np.r_[grid[1:].ravel(), grid[:, 1:].ravel()]
    other = np.r_[grid[:-1].ravel(), grid[:, :-1].ravel()]
    for a, b in zip(one, other, strict=True):
        at = [(places[a] + places[b]) / 2] if join == "add_hinge" else []
        getattr(world, join)(knots[a], knots[b], *at)
    for index in grid[:, [0, -1]].ravel():
        world.add_hinge(None, knots[index])
    world.add_circle((-0.3, 0.05 * side + 0.013), 0.11, mass=0.43, velocity=(speed, 0))
    return world, lambda: np.hypot(*(knots.position[one] - knots.position[other]).T)


@pytest.mark.parametrize("join", ["add_rod", "add_rope", "add_hinge"])
@pytest.mark.parametrize(
    ("side", "mass", "speed", "gravity"),
    [(17, 0.05, 20, 9.81), (24, 0.005, 20, 9.81), (20, 0.005, 15, 0)],
)
def test_a_wide_net_stops_a_ball_and_is_soon_its_own_size_again(join, side, mass, speed, gravity):
    world, lengths = goal_net(side, join, mass, speed, gravity=gravity)
    energy = world.run(0.25, dt=1 / 60, follow=[]).energy.total
    assert energy.max() < energy[0] + 0.01 * 0.5 * 0.43 * speed**2
    assert lengths().max() < 1.03 * 0.1
    assert world.bodies[-1].position[0] < 0.4


def test_a_sheet_that_is_shaken_without_gravity_keeps_its_size():
    world, side = tb.World(gravity=0), 18
    knots = world.add_circles([(0.1 * i, -0.1 * j) for j in range(side) for i in range(side)], 0.02)
    rods = [world.add_rod(knots[k - 1], knots[k]) for k in range(side**2) if k % side]
    rods += [world.add_rod(knots[k - side], knots[k]) for k in range(side, side**2)]
    bar = world.add_box((1, 0.1), (2, 0.05), kind="kinematic")
    for index in 0, side // 2, side - 1:
        world.add_hinge(bar, knots[index], at=knots[index].position)
    for step in range(60):
        bar.velocity = (3 * math.sin(step / 15), 0)
        world.step(1 / 60)
        assert max(rod.distance for rod in rods) < 1.03 * 0.1


@pytest.mark.parametrize("rows", [4, 9])
def test_a_deep_truss_bears_a_heavy_node(rows):
    world, bays = tb.World(), 30
    places = {(i, j): (i + j % 2 / 2, j) for j in range(rows) for i in range(bays + 1 - j % 2)}
    nodes = {key: world.add_circle(at, 0.05, mass=2, group=1) for key, at in places.items()}
    for i, j in places:
        for other in {(i + 1, j), (i, j + 1), (i + 2 * (j % 2) - 1, j + 1)} & set(places):
            bar = world.add_capsule(places[i, j], places[other], 0.04, mass=2, group=1)
            for end in (i, j), other:
                world.add_hinge(nodes[end], bar, at=places[end])
    world.add_hinge(None, nodes[0, 0])
    world.add_rod(None, nodes[bays, 0], at_a=(bays, -2))
    middle = nodes[bays // 2, 0]
    middle.mass = 10_000
    assert world.run(1, dt=1 / 60, follow=[middle])[middle].position[:, 1].min() > -0.01 * bays


def test_a_suspension_bridge_stays_rigid_as_a_load_slides_on():
    world, count = tb.World(), 60
    deck = hinged_links(world, [(x, 0) for x in range(count + 1)], 20, 0.05, pinned=True)
    x = np.r_[0, np.arange(count) + 0.5, count]
    places = np.column_stack([x, 2 + count / 8 * (2 * x / count - 1) ** 2])
    cable = world.add_circles(places[1:-1], 0.05, mass=2)
    for i, (one, other) in enumerate(zip([None, *cable], [*cable, None], strict=True)):
        world.add_rod(one, other, places[i], places[i + 1])
    for knot, plank in zip(cable, deck, strict=True):
        world.add_rod(knot, plank)
    world.add_box((3, 0.25), (2, 0.3), mass=1500, friction=0, velocity=(8, 0))
    world.run(2, dt=1 / 60, follow=[])
    assert max(math.dist(*hinge.anchors) for hinge in world.joints[: count + 1]) < 1e-3


def test_a_copy_of_a_struck_net_goes_on_bit_for_bit():
    world, _ = goal_net(20, "add_rope", 0.05, 20, gravity=0)
    for _ in range(6):
        copy = world.copy()
        world.step(1 / 60)
        copy.step(1 / 60)
        assert np.array_equal(tb.Bodies(copy.bodies).position, tb.Bodies(world.bodies).position)


def test_a_chain_of_300_links_keeps_swinging():
    world, last, way = tb.World(), None, 0.1 * np.array([math.sin(1), -math.cos(1)])
    for index in range(300):
        link = world.add_capsule(index * way, (index + 1) * way, 0.0125, mass=1, group=1)
        world.add_hinge(last, link, at=index * way)
        last = link
    energy, swing = world.run(20, dt=1 / 60).energy.total, 9.81 * 300 * 15 * (1 - math.cos(1))
    assert energy[0] - energy[-1] < 0.01 * swing


def test_the_taut_ropes_of_a_large_net_are_not_booked_as_losing_energy():
    world, side = tb.World(), 17
    knots = world.add_circles([(0.1 * i, -0.1 * j) for j in range(side) for i in range(side)], 0.01)
    for index, knot in enumerate(knots):
        if index % side:
            world.add_rope(knots[index - 1], knot)
        if index < side:
            world.add_rope(None, knot, at_a=(0.1 * index, 0.1))
        else:
            world.add_rope(knots[index - side], knot)
    knots.velocity = (0.5, 0)
    given = world.energy.kinetic
    world.run(5, dt=1 / 60)
    assert abs(world.energy.error) < 0.02 * given


@pytest.mark.parametrize(("mass", "speed"), [(20, 8), (70, 0)])
def test_a_light_net_of_ropes_holds_a_heavy_ball(mass, speed):
    world, places = tb.World(), [(0.1 * i, -0.1 * j) for j in range(3) for i in range(40)]
    knots = world.add_circles(places, 0.045, mass=0.05, group="net")
    for index, (x, y) in enumerate(places):
        if index % 40:
            world.add_rope(knots[index - 1], knots[index], length=0.105)
        if index >= 40:
            world.add_rope(knots[index - 40], knots[index])
        if index % 40 in (0, 39):
            world.add_rope(None, knots[index], at_a=(x + (0.1 if x else -0.1), y))
    world.add_circle((1.96, 0.4), 0.3, mass=mass, velocity=(0, -speed))
    world.run(2, dt=1 / 60, follow=[])
    assert max(rope.distance / rope.length for rope in world.joints) < 1.01


@pytest.mark.parametrize(
    ("links", "mass", "stiffness", "crates"), [(40, 0.1, 2e4, 15), (24, 0.3, 4e4, 30)]
)
def test_a_taut_trampoline_gains_no_energy(links, mass, stiffness, crates):
    world, x = tb.World(), np.linspace(-2, 2, links + 1)
    mat = hinged_links(world, [(at, 0) for at in x], mass, 0.03)
    for end, side in (mat[0], -1), (mat[-1], 1):
        world.add_spring(None, end, (2.5 * side, 0), (2 * side, 0), stiffness=stiffness, length=0.4)
    places = [(0.3 * (i % 5) - 0.6, 1 + 0.3 * (i // 5)) for i in range(crates)]
    world.add_boxes(places, (0.27, 0.27), mass=0.25)
    energy = world.run(4, dt=1 / 60, follow=[]).energy.total
    assert energy.max() < 1.001 * energy[0]
    assert energy[-1] < energy[0] - 0.25 * crates * 9.81 * 0.8  # the lowest fall about so far


def test_a_long_string_of_beads_keeps_its_swing():
    world, beads = tb.World(gravity=0), 400
    x = np.linspace(0, 2, beads + 2)
    points, pitch = np.column_stack([x, 0.02 * np.sin(np.pi * x / 2)]), x[1]
    string = world.add_circles(points[1:-1], 0.3 * pitch, mass=0.2 / beads)
    ends = [None, *string, None]
    for i in range(beads + 1):
        spring = {"stiffness": 200 / pitch, "length": 0.9 * pitch}
        world.add_spring(ends[i], ends[i + 1], points[i], points[i + 1], **spring)
    middle = string[beads // 2]
    heights = world.run(3, follow=[middle])[middle].position[:, 1]
    assert abs(heights[-60:]).max() == pytest.approx(0.02, rel=0.1)


def test_a_chain_of_a_thousand_links_is_dragged_as_one():
    world, count = tb.World(), 1000
    world.add_ground(friction=0.5)
    links = hinged_links(world, [(0.1 * i, 0.02) for i in range(count + 1)], 0.1)
    links[-1].force = (0.1 * count * 9.81, 0)
    world.run(0.5, dt=1 / 60, follow=[])
    assert tb.Bodies(links).velocity[:, 0] == pytest.approx(0.5 * 0.5 * 9.81, rel=0.01)


def test_beads_on_ropes_keep_their_length_in_a_wind():
    world = tb.World(wind=(4, 0))
    places = [(0, -0.01 * i) for i in range(301)]
    beads = world.add_circles(places[1:], 0.003, drag=tb.TerminalDrag(3))
    for above, bead, at in zip([None, *beads], beads, places, strict=False):
        world.add_rope(above, bead, at)
    world.run(4, dt=1 / 60, follow=[])
    assert np.hypot(*np.diff(beads.position, axis=0).T) == pytest.approx(0.01, rel=0.005)


@pytest.mark.parametrize(("beads", "weight"), [(50, 200), (30, 1000)])
def test_beads_on_ropes_keep_their_length_under_a_swinging_weight(beads, weight):
    world, last = tb.World(), None
    for i in range(1, beads + 1):
        radius, mass = (0.02, 1) if i < beads else (0.15, weight)
        bead = world.add_circle((2 * i / beads, 0), radius, mass=mass, group=1)
        world.add_rope(last, bead, at_a=None if last else (0, 0))
        last = bead
    path = world.run(4, dt=1 / 60, follow=[last])[last].position
    assert np.hypot(*path.T).max() == pytest.approx(2, rel=0.005)


@pytest.mark.parametrize(("links", "mass"), [(300, 20), (1000, 5)])
def test_a_crate_does_not_stretch_a_long_light_bridge(links, mass):
    world, span = tb.World(), 0.03 * links
    angles = np.linspace(-0.6, 0.6, links + 1)
    points = span / 1.2 * np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    hinged_links(world, points, None, 0.006, pinned=True)
    crate = world.add_box((0, 1), (0.5, 0.5), mass=mass)
    heights = world.run(1.5, dt=1 / 60, follow=[crate])[crate].position[:, 1]
    pulled_straight = points[0, 1] - math.sqrt(span**2 / 4 - points[0, 0] ** 2)
    assert heights.min() > pulled_straight
