import numpy as np
import pytest

from tumble.scenes.scene import load_scene
from tumble.scenes.source import built_in_names


def test_the_built_in_scenes_are_found():
    assert {"ball", "collision", "pyramid", "torque"} <= set(built_in_names())


def test_ball_slides_to_where_linear_drag_leaves_it():
    run = load_scene("ball").run()
    assert run.time == pytest.approx(np.linspace(0, 20, 201))
    assert run["ball"].position[-1] == pytest.approx([10.1631443574, 0.1], abs=1e-3)


def test_collision_keeps_four_fifths_of_the_closing_speed():
    run = load_scene("collision").run()
    assert run["left"].velocity[-1] == pytest.approx([-4, 0], abs=1e-9)
    assert run["right"].velocity[-1] == pytest.approx([4, 0], abs=1e-9)


def test_torque_spins_one_bar_and_moves_both_alike():
    run = load_scene("torque").run()
    for name, spin in (("centred", 0), ("off_centre", 2)):
        assert run[name].velocity[-1] == pytest.approx([0, 1], abs=1e-9)
        assert run[name].angular_velocity[-1] == pytest.approx(spin, abs=1e-9)


@pytest.mark.parametrize(("overrides", "stands"), [({}, False), ({"ball.speed": 0}, True)])
def test_pyramid_stands_unless_the_ball_is_thrown(overrides, stands):
    run = load_scene("pyramid", overrides).run()
    moved = np.hypot(*(run.frames[-1, :, :2] - run.frames[0, :, :2]).T)
    assert (moved.max() < 0.01) == stands
    assert ((moved > 1).sum() > 3) != stands
