import math
import re

import pytest

from tumble import InputError
from tumble.scenes.overrides import parse_setting
from tumble.scenes.scene import load_scene

SCENE = """
[ground]
[[box]]
name = "crate"
position = [0, 2]
size = [1, 1]
velocity = [3, 4]
angle = 1
mass = 7
[[box]]
name = "crate.2"
position = [5, 2]
size = [1, 1]
speed = 2
heading_deg = 90
angle_deg = 30
density = 500
[[circles]]
name = ["a", "b"]
positions = [[-5, 1], [-7, 1]]
radius = 0.5
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("60", 60),
        (" -1e-3 ", -0.001),
        (".5", 0.5),
        ("1/4", 0.25),
        ("false", False),
        ("[0, 3]", [0, 3]),
        ("0,3", (0, 3)),
        ("{b = 1}", {"b": 1}),
        ("static", "static"),
        ("#ff0000", "#ff0000"),
        ("a=b", "a=b"),
        ("None", None),
    ],
)
def test_values_are_read_as_people_type_them(text, value):
    assert parse_setting(f"ball.key={text}") == ("ball.key", value)


@pytest.mark.parametrize("setting", ["ball.mass", "ball.mass=", "=3"])
def test_a_setting_needs_a_key_and_a_value(setting):
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_setting(setting)


@pytest.mark.parametrize(
    ("overrides", "name", "field", "expected"),
    [
        ({"crate.speed": 10}, "crate", "velocity", [6, 8]),
        ({"crate.heading_deg": 180}, "crate", "velocity", [-5, 0]),
        ({"crate.velocity": (0, -1), "crate.speed": 3}, "crate", "velocity", [0, -3]),
        ({"crate.velocity": None}, "crate", "velocity", [0, 0]),
        ({"crate.position.y": 9}, "crate", "position", [0, 9]),
        ({"crate.angle_deg": 90}, "crate", "angle", math.pi / 2),
        ({"crate.density": 200}, "crate", "mass", 2),
        ({"crate.2.velocity": (1, 1)}, "crate.2", "velocity", [1, 1]),
        ({"crate.2.heading_deg": 0}, "crate.2", "velocity", [2, 0]),
        ({"crate.2.angle": 2}, "crate.2", "angle", 2),
        ({"crate.2.mass": 3}, "crate.2", "mass", 3),
        ({"circles.mass": [1, 2]}, "b", "mass", 2),
        ({"world.depth": 1}, "crate.2", "mass", 500),
        ({"crate.speed": 10}, "crate.2", "velocity", [0, 2]),
    ],
)
def test_an_override_wins_and_keeps_the_rest(load, overrides, name, field, expected):
    assert getattr(load(SCENE, overrides).world[name], field) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("overrides", "kept"), [({"ball.drag": None}, 1), ({"ball.drag.b": 2}, math.exp(-2))]
)
def test_drag_can_be_changed_or_removed(overrides, kept):
    vx = load_scene("ball", {"run.duration": 1, **overrides}).run()["ball"].velocity[:, 0]
    assert vx[-1] / vx[0] == pytest.approx(kept)


def test_a_table_that_appears_once_needs_no_name(load):
    run = load(SCENE, {"ground.y": -1}).run()
    assert run["crate"].position[-1, 1] == pytest.approx(-0.5, abs=0.01)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("crat.mass", "unknown name or table 'crat'. Did you mean 'crate'?"),
        ("crate.heading", "unknown key 'heading'. Did you mean 'heading_deg'?"),
        ("run.duraton", "unknown key 'duraton'. Did you mean 'duration'?"),
        ("mass", "say whose it is, as in crate.mass."),
        ("gravity", "say whose it is, as in world.gravity."),
        ("b.mass", "'b' is one of many in [[circles]] number 1"),
        ("box.mass", "there are 2 [[box]] tables"),
        ("crate.position.z", "unknown part 'z'. Use one of: x, y."),
        ("crate.force.x", "the scene gives no pair for force"),
    ],
)
def test_a_wrong_key_is_refused_with_the_remedy(load, key, message):
    with pytest.raises(InputError, match=re.escape(f"cannot set {key}: {message}")):
        load(SCENE, {key: 1})
