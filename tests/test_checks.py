"""A bad element of a list is named, with its index and a remedy, whichever call it is given to."""

import numpy as np
import pytest

import tumble as tb

PLACES = [(0, 1), (1, 1)]
GAP = np.ma.masked_equal([1.0, 2.0], 2)
FLAGS = np.ma.array([True, True], mask=[False, True])


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("mass", [0, 3], r"mass\[0\] is 0\. .* above 0\. .*kind='static'"),
        ("density", [1, np.inf], r"density\[1\] is inf\. .*kind='static'"),
        ("inertia", [1, 0], r"inertia\[1\] is 0\. .*fixed_rotation=True"),
        ("mass", [1, None], r"mass\[1\] is None"),
        ("mass", [1, "heavy"], r"mass\[1\] is the text 'heavy'"),
        ("mass", GAP, r"mass\[1\] is masked"),
        ("velocity", [(0, 0), (1, "x")], r"velocity\[1, 1\] is the text 'x'"),
        ("velocity", [(0, 0), (1,)], "rows of equal length"),
        ("color", ["red", "rde"], r"color\[1\] is 'rde'"),
        ("static_friction", [1, 0.1], r"(\[1\]|index 1.*) is 0\.1, below the friction of 0\.5"),
    ],
)
def test_a_bad_value_for_one_of_a_group(name, value, message):
    world = tb.World()
    with pytest.raises(tb.InputError, match=message):
        world.add_circles(PLACES, 0.1, friction=0.5, **{name: value})
    assert not world.bodies
    with pytest.raises(tb.InputError, match=message):
        setattr(world.add_boxes(PLACES, (1, 1), friction=0.5), name, value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": ["a", 3]}, r"name\[1\] is 3"),
        ({"kind": ["static", "dynamic"]}, "Give one kind"),
    ],
)
def test_a_bad_list_for_new_bodies(options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.World().add_circles(PLACES, 0.1, **options)


def test_a_list_for_one_body_is_refused_as_a_list():
    with pytest.raises(tb.InputError, match=r"mass is \[0, 3\]\. .* not several"):
        tb.World().add_circle((0, 0), 0.1, mass=[0, 3])


@pytest.mark.parametrize(
    "call",
    [
        lambda world: setattr(world.bodies[0], "velocity", GAP),
        lambda world: setattr(world.bodies[0], "angle", np.ma.masked),
        lambda world: setattr(world, "gravity", GAP),
        lambda world: world.bodies[0].apply_impulse(GAP),
        lambda world: world.bodies[FLAGS],
        lambda world: world.raycast((0, 0), GAP),
        lambda world: world.add_sand(positions=[(5, 0), (6, 0)]).remove(FLAGS),
        lambda world: tb.Batch(world, count=2).reset(FLAGS),
        lambda world: tb.Track([0, 1], GAP),
        lambda world: tb.throw(GAP, 45),
        lambda world: tb.sweep("ball", {"ball.mass": GAP}),
    ],
)
def test_what_lies_under_a_mask_is_never_used(call):
    world = tb.World()
    world.add_circles(PLACES, 0.1)
    with pytest.raises(tb.InputError, match="is masked"):
        call(world)


def test_a_masked_array_with_nothing_masked_is_an_array():
    group = tb.World().add_circles(PLACES, 0.1, mass=np.ma.masked_invalid([1.0, 2.0]))
    assert group.mass.tolist() == [1, 2]
