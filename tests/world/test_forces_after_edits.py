"""Forces are those of the last step, whatever has been changed since."""

import pickle

import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import reopened

G = 9.81


def fairground():
    """Every force is changing, so that a mean would differ from the last instant's."""
    world = tb.World()
    world.add_ground(name="ground")
    world.add_box((9, 0.5), (1, 1), angular_velocity=2, friction=1, name="crate")
    for x, kind in enumerate(("rod", "rope", "string")):
        bob = world.add_circle((-4 * x, 5), 0.1, name=f"bob {x}")
        getattr(world, f"add_{kind}")(None, bob, at_a=(-4 * x - 1, 5), name=kind)
    bob = world.add_circle((3, 5), 0.1, mass=1, name="bob 3")
    world.add_spring(None, bob, at_a=(3, 6), stiffness=50, name="spring")
    arm = world.add_box((20, 5), (1, 0.1), name="arm")
    world.add_hinge(None, arm, (19.5, 5), limits=(0, 1), name="hinge")
    world.run(0.15)
    return world


def forces(world):
    joints = [
        (*joint.force, joint.torque, str(getattr(joint, "tension", None)))
        for joint in world.joints[:5]
    ]
    return joints, [(*contact.force, contact.normal_force) for contact in world.contacts]


def setter(name, attribute, value):
    def edit(world):
        setattr(world[name] if name in world else world.joint(name), attribute, value)

    return pytest.param(edit, id=f"{name}.{attribute}")


def add_pulleys(world):
    weights = world.add_circles([(40, 1), (41, 1)], 0.1)
    world.add_string(*weights, over=[(40, 4), (41, 4)])


ELSEWHERE = [
    lambda world: world.add_circle((30, 30), 0.1, velocity=(99, 0)),
    lambda world: world.add_arc((50, 9), 1, friction=0.5, static_friction=0.9),
    add_pulleys,
]
EDITS = [
    *(setter(f"bob {x}", "position", (-4 * x - 1.5, 5.2)) for x in range(4)),
    *(setter(kind, "length", 3) for kind in ("rod", "rope", "string", "spring")),
    *(setter("hinge", "limits", limits) for limits in (None, (1, 1), (-1, 1))),
    setter("string", "collide", True),
    setter("bob 2", "fixed_rotation", True),
    setter("crate", "velocity", (0, 5)),
    setter("crate", "mass", 1),
    setter("ground", "friction", 0),
    lambda world: world["crate"].apply_force((0, 999)),
    lambda world: setattr(world, "gravity", 1),
]


@pytest.mark.parametrize("edit", EDITS + ELSEWHERE)
def test_an_edit_changes_no_force_in_the_world_or_its_copies(edit, tmp_path):
    world = fairground()
    before = forces(world)
    edit(world)
    world.save(path := tmp_path / "world")
    copies = world.copy(), pickle.loads(pickle.dumps(world)), tb.World.load(path)
    assert [forces(one) for one in (world, *copies)] == [before] * 4


@pytest.mark.parametrize("edit", ELSEWHERE)
def test_an_edit_elsewhere_changes_none_that_has_yet_to_be_read(edit):
    world = fairground()
    edit(world)
    assert forces(world) == forces(fairground())


@pytest.mark.parametrize("kind", ["rod", "rope", "string", "spring"])
@pytest.mark.parametrize("place", [(1, 1.5), (0, 3)])
def test_a_lifted_bob_has_its_weight_as_tension_until_the_next_step(kind, place, tmp_path):
    world = tb.World()
    bob = world.add_circle((0, 0), 0.1, mass=1)
    law = {"stiffness": G, "length": 1} if kind == "spring" else {}
    joint = getattr(world, f"add_{kind}")(None, bob, at_a=(0, 2), name="joint", **law)
    world.run(0.1)
    bob.position = place
    for one in joint, reopened(world, tmp_path).joint("joint"), tb.Batch(world, 1).joint("joint"):
        assert one.tension == approx(G, rel=1e-3)


def test_a_broken_joints_row_can_be_used_again_before_a_force_is_read():
    world = tb.World()
    top, bottom, other = world.add_circles([(0, -1), (0, -2), (5, -1)], 0.1, mass=1)
    rod = world.add_rod(None, top, at_a=(0, 0))
    world.add_rod(top, bottom, break_force=1)
    world.step(1e-3)
    world.add_rod(None, other, at_a=(5, 0))
    assert rod.tension == approx(2 * G, rel=1e-3)
