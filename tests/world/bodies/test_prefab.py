import numpy as np
import pytest
from pytest import approx

import tumble as tb


def build_machine(world, x):
    """Something of everything: a compound, filters, a drag table, and joints of several kinds."""
    parts = [world.add_box((x, 2), (2, 0.4)), world.add_circle((x + 0.5, 2.4), 0.3, friction=0.1)]
    chassis = world.add_compound(parts, color="teal", data={"lives": 3})
    wheel = world.add_circle((x - 0.7, 1.7), 0.3, layer="tyres", group="car")
    arm = world.add_polygon([(x, 3), (x + 1, 3), (x + 0.5, 3.2), (x + 0.5, 4)], ignores="tyres")
    kite = world.add_circle((x, 6), 0.1, velocity=(3, 0), drag=tb.SphereDrag(tb.WATER), density=3e3)
    world.add_wheel(chassis, wheel, stiffness=400, damping=9, motor_speed=-2, max_torque=3)
    world.add_hinge(chassis, arm, at=(x, 3), limits=(-0.2, 0.3))
    world.add_spring(None, kite, at_a=(x, 7), stiffness=5)
    return [chassis, wheel, arm, kite]


def test_a_copy_moves_as_the_same_calls_would_have(tmp_path):
    prefab = tb.Prefab(build_machine(tb.World(), 0))
    built, copied = tb.World(), tb.World()
    for world in built, copied:
        world.add_ground(layer="earth")  # so that the layers get other numbers than in the prefab
        world.add_circle((-50, 1), 0.5, layer="earth", group="other")
    by_hand = build_machine(built, 8) + build_machine(built, 16)
    copies = [*copied.add_prefab(prefab, (8, 0)), *copied.add_prefab(prefab, (16, 0))]
    copied.save(tmp_path / "copies.tumble")
    assert len(tb.World.load(tmp_path / "copies.tumble").joints) == 6
    built.run(1), copied.run(1)
    for theirs, ours in zip(by_hand, copies, strict=True):
        assert ours.position == approx(theirs.position, abs=1e-5)
        assert ours.angle == approx(theirs.angle, abs=1e-5)
    assert copied.energy.total == approx(built.energy.total)
    assert copied.bodies_at(copies[1].position, layers="tyres").serials == [copies[1].serial]
    assert copies[0].data == {"lives": 3}


def test_a_copy_has_joints_of_its_own():
    world = tb.World(gravity=0)
    originals = build_machine(world, 0)
    prefab = tb.Prefab(originals)
    world.remove(world.bodies)
    world.step()
    first, second = (world.add_prefab(prefab, (x, 0)) for x in (10, 20))
    (spring,) = world.joints_of(second[3])
    assert spring.anchors == approx(np.array([(20, 7), (20, 6)]))
    world.joints_of(first[1])[0].motor_speed = 5
    assert world.joints_of(second[1])[0].motor_speed == -2
    world.remove(first)
    assert [joint.kind for joint in world.joints] == ["wheel", "hinge", "spring"]
    world.run(0.1)


def test_names_hands_and_joints_to_other_bodies_are_left_behind():
    world = tb.World()
    one, other = world.add_circle((0, 0), 1, name="one"), world.add_circle((3, 0), 1)
    world.add_rod(one, other)
    world.grab(one)
    (copy,) = world.add_prefab(tb.Prefab(one), (0, 5))
    assert copy.name is None
    assert copy.position == approx((0, 5))
    assert world.joints_of(copy) == []


def test_bad_input_is_named():
    world = tb.World()
    ball, stranger = world.add_circle((0, 0), 1), tb.World().add_circle((0, 0), 1)
    for bodies in [], [ball, 3], [ball, ball], [ball, stranger], None:
        with pytest.raises(tb.InputError, match="bodies is"):
            tb.Prefab(bodies)
    with pytest.raises(tb.InputError, match=r"tb\.Prefab"):
        world.add_prefab(ball)
    with pytest.raises(tb.InputError, match="offset"):
        world.add_prefab(tb.Prefab(ball), (0, np.nan))
    with pytest.raises(tb.InputError, match="wrap_x"):
        tb.World(wrap_x=(0, 1)).add_prefab(tb.Prefab(ball))
    assert len(world.bodies) == 1


def test_a_group_holds_within_each_copy_and_is_forgotten_with_it():
    workshop = tb.World()
    pair = tb.Prefab(workshop.add_circles([(0, 0), (0.1, 0)], 0.5, group="pair"))
    world = tb.World()
    world.add_ground()
    below, above = (world.add_prefab(pair, (0, y)) for y in (0.5, 1.6))
    world.run(0.3)
    assert below.position[:, 1] == approx(0.5, abs=0.01)
    assert above.position[:, 1].min() > 1.4
    for _ in range(300):
        world.remove(world.add_prefab(pair, (9, 9)))
        world.step(1e-4)
    assert len(world._registry.filters.groups) < 100
    assert np.ptp(below.position[:, 0]) < 0.5


def test_only_the_chosen_members_of_a_group_must_fit_a_wrapped_world():
    planks = tb.World().add_boxes([(0, 0), (0, 9)], [(1, 1), (50, 1)])
    narrow = tb.World(wrap_x=(0, 5))
    assert len(narrow.add_prefab(tb.Prefab(planks[0]))) == 1
    with pytest.raises(tb.InputError, match="50 m wide"):
        narrow.add_prefab(tb.Prefab(planks))


def test_a_copy_that_is_refused_leaves_nothing_behind():
    source, world = tb.World(), tb.World()
    pair = [source.add_circle((1e308, y), 1, layer=name) for y, name in enumerate("ab")]
    for number in range(61):  # with the default, there is room for one more
        world.add_circle((3 * number, 0), 1, layer=str(number))
    with pytest.raises(tb.InputError, match="positions overflow"):
        world.add_prefab(tb.Prefab(pair[0]), (1e308, 0))
    with pytest.raises(tb.InputError, match="one more than the 63"):
        world.add_prefab(tb.Prefab(pair))
    world.add_circle((0, 9), 1, layer="last")
    assert len(world.bodies) == 62
