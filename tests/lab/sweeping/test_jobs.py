import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import tumble as tb

DROP = '[[circle]]\nname = "ball"\nposition = [0, 10]\nradius = 0.1\n'


@pytest.mark.parametrize("workers", [1, 2])
def test_a_ball_in_a_scene_falls_by_half_g_t_squared(tmp_path, workers):
    (scene := tmp_path / "drop.toml").write_text(DROP)
    table = tb.sweep_scene(
        scene,
        {"world.gravity": (1, 9)},
        samples=4,
        measures="ball.final_y",
        overrides={"run.duration": 0.5},
        workers=workers,
    )
    assert list(table) == ["world.gravity", "ball.final_y", "error"]
    assert sorted(table["world.gravity"].sub(1) // 2) == [0, 1, 2, 3]
    assert table["ball.final_y"].tolist() == approx((10 - table["world.gravity"] / 8).tolist())


def test_throws_follow_the_range_law_and_resume(tmp_path):
    angles = np.arange(10, 90, 10)
    options = {"overrides": {"speed": 20}, "out": tmp_path, "workers": 1}
    first, again = (tb.sweep_throw({"angle_deg": angles}, **options) for _ in range(2))
    assert first["range"].tolist() == approx(400 * np.sin(np.radians(2 * angles)) / 9.81)
    assert again.attrs["summary"]["kept"] == len(angles)
    assert_frame_equal(again, first)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measures": ["bal.max_y"]}, "cannot measure bal.max_y.*Did you mean 'ball'"),
        ({"measures": 3}, "cannot measure 3"),
        ({"overrides": ["ball.radius=2"]}, "Give a dict"),
        ({"overrides": {"ball.mass": 2}}, "both varied and set"),
    ],
)
def test_a_mistake_is_refused_before_any_row(options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.sweep_scene("ball", {"ball.mass": [1, 2]}, **options)
