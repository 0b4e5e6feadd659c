import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage

import tumble as tb
from tests.draw.recordings import (
    at_rest,
    ball,
    box,
    circle,
    coasting,
    ground,
    pyramid,
    record,
    subject,
)
from tumble import InputError, draw
from tumble.draw.scene.primitives import Discs
from tumble.draw.scene.stage import Stage

TIME = np.linspace(0, 1, 11)
RED, WHITE = (255, 0, 0), (255, 255, 255)


@pytest.fixture
def ax():
    figure = Figure(figsize=(8, 6), dpi=96)
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def rendered(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3].astype(int)


def colors_at(ax, points):
    pixels = rendered(ax)
    return [tuple(pixels[int(y), int(x)]) for x, y in ax.transData.transform(points)]


def red_area(ax):
    count = (rendered(ax) == RED).all(axis=-1).sum()
    return count / np.prod(np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0))


@pytest.mark.parametrize(
    ("form", "points", "radius", "area"),
    [
        ("circle", [(0, 0)], 1, np.pi),
        ("capsule", [(-1, -1), (2, 3)], 1, 10 + np.pi),
        ("polygon", [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)], 0, 3),
    ],
)
def test_shapes_have_their_true_area(ax, form, points, radius, area):
    body = subject("body", form, points, radius, color="red", named=False)
    record(TIME, (body, at_rest(5, 5, angle=1))).plot(ax)
    assert red_area(ax) == pytest.approx(area, rel=0.04)


def test_a_box_is_turned_anticlockwise_by_its_angle(ax):
    record(TIME, (box("bar", 4, 0.5, color="red"), at_rest(angle=np.pi / 4))).plot(ax)
    assert colors_at(ax, [(1, 1), (1, -1)]) == [RED, WHITE]


def test_a_spoke_shows_a_circles_angle(ax):
    record(TIME, (circle("disc", 1, color="red"), at_rest(angle=np.pi / 2))).plot(ax)
    up, down, right = colors_at(ax, [(0, 0.5), (0, -0.5), (0.5, 0)])
    assert up != down == right == RED


@pytest.mark.parametrize(("scale", "unit"), [(1e-3, "mm"), (1, "m"), (1e3, "km")])
@pytest.mark.parametrize("view", [draw.plot, draw.strobe])
def test_axes_are_equal_and_fit_the_motion_at_any_scale(ax, view, scale, unit):
    assert view(ball(scale=scale), ax) is ax
    assert (ax.get_aspect(), ax.get_xlabel(), ax.get_ylabel()) == (1, f"x ({unit})", f"y ({unit})")
    margins = np.array(ax.axis()) / scale - (-0.1, 10.263, 0, 4.360)
    assert margins == pytest.approx([-0.4, 0.4, -0.4, 0.4], abs=0.05)


def test_the_view_takes_in_near_scenery_and_leaves_out_far_scenery(ax):
    road = subject("road", "chain", [(-500, -1), (500, -1)], kind="static")
    wall, tower = box("wall", 1, 2, kind="static"), box("tower", 1, 2, kind="static")
    puck = circle("puck", 0.1), coasting(TIME, (0, 0, 0), (4, 0, 0))
    record(TIME, puck, (road, at_rest()), (wall, at_rest(6)), (tower, at_rest(90))).plot(ax)
    left, right, bottom, _ = ax.axis()
    assert -1 < left < 0
    assert 6.5 < right < 7.5
    assert -2 < bottom < -1


def test_a_region_overrides_the_view(ax):
    assert ball().plot(ax, region=(2, -1, 4, 1)).axis() == (2, 4, -1, 1)


def test_a_body_too_small_to_see_becomes_a_dot(ax):
    shot = circle("shot", 0.01, color="red"), coasting(TIME, (0, 0, 0), (4000, 0, 0))
    assert colors_at(record(TIME, shot).strobe(ax), [(4000, 0)]) == [RED]


def test_exposures_are_evenly_timed_and_the_older_ones_fainter(ax):
    puck = circle("puck", 0.2, color="red", named=False), coasting(TIME, (0, 0, 0), (4, 0, 0))
    pixels = rendered(record(TIME, puck).strobe(ax, every=0.25))
    assert ndimage.label(pixels[..., 0] - pixels[..., 1] > 25)[1] == 5
    paleness = [green for _, green, _ in colors_at(ax, [(x, 0.1) for x in range(5)])]
    assert (np.diff([255, *paleness]) < 0).all()


def test_a_motionless_scene_has_no_ghosts(ax):
    pyramid(4).strobe(ax)
    assert (ax.collections[-1].get_facecolor()[:, 3] == 1).all()


def test_names_stay_text(ax):
    names = ["_hidden", r"$\nonsense$"]
    run = record(TIME, *[(circle(name, 1), at_rest(3 * i)) for i, name in enumerate(names)])
    rendered(run.plot(ax, title=r"$\bad$"))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == names


def test_a_crowd_has_no_legend(ax):
    run = record(TIME, *[(circle(f"named {i}", 1), at_rest(3 * i)) for i in range(30)])
    assert run.plot(ax).get_legend() is None


def comes_and_goes():
    states = coasting(TIME, (0, 1, 0), (3, 0, 0))
    states[:3] = states[8:] = np.nan
    return record(TIME, (circle("guest", 0.1), states), (circle("never", 1), np.nan))


@pytest.mark.parametrize(
    "make",
    [
        lambda: record(TIME),
        lambda: record(TIME, (ground(), at_rest(y=50))),
        lambda: record(TIME, (box("wall", 1, 1, kind="static"), at_rest())),
        lambda: record([0], (circle("ball", 1), at_rest())),
        comes_and_goes,
    ],
    ids=["empty", "ground", "scenery", "one row", "comes and goes"],
)
@pytest.mark.parametrize("view", [draw.plot, draw.strobe])
def test_sparse_recordings_can_be_drawn(ax, view, make):
    rendered(view(make(), ax))
    assert np.isfinite(ax.axis()).all()


@pytest.mark.parametrize("save", [draw.save_plot, draw.save_strobe])
def test_saving_writes_one_file_and_leaves_the_settings_alone(tmp_path, save):
    settings = dict.copy(matplotlib.rcParams)
    path = save(ball(2), tmp_path / "ball.png", title="Ball")
    assert list(tmp_path.iterdir()) == [path]
    with Image.open(path) as image:
        assert image.height > 1000
    assert dict.copy(matplotlib.rcParams) == settings


def test_only_a_picture_without_axes_goes_through_pyplot(tmp_path, request):
    code = f"""if True:
        import os, sys
        os.environ.pop("DISPLAY", None)
        from tests.draw.recordings import ball
        from tumble import draw
        draw.save_plot(ball(1), {str(tmp_path / "ball.svg")!r})
        assert "matplotlib.pyplot" not in sys.modules
        from matplotlib import pyplot
        assert ball(1).plot() is pyplot.gca()
    """
    subprocess.run([sys.executable, "-c", code], check=True, cwd=request.config.rootpath)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ball(1, color="blurple").plot(), "'ball' is 'blurple'. Give a CSS name"),
        (lambda: ball(1).plot("ball.png"), "ax is 'ball.png'"),
        (lambda: ball(1).plot(region=(1, 0, 0, 1)), "x0 < x1"),
        (lambda: ball(1).plot(region=(0, 1)), r"region is \(0, 1\)"),
        (lambda: ball(1).strobe(every=0), "every is 0"),
        (lambda: ball(1).strobe(every=1e-6), "Use every=0.00025 or more"),
        (lambda: draw.save_plot(ball(1), "ball.doc"), "End its name with .png"),
        (lambda: draw.plot("ball"), "Give the Recording"),
    ],
)
def test_bad_input_is_named_with_the_remedy(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(("kind", "shown_at"), [("dynamic", [1.9, -2.1]), ("kinematic", [1.9])])
def test_only_a_body_that_wraps_shows_on_both_sides_of_the_boundary(kind, shown_at):
    world = tb.World(gravity=0, wrap_x=(-2, 2))
    world.add_circle((1.9, 0), 0.3, kind=kind)
    discs = [one for one in Stage(world.run(0)).last_cast(0.01) if isinstance(one, Discs)]
    assert [x for one in discs for x in one.centers[:, 0]] == pytest.approx(shown_at)


@pytest.mark.parametrize("start", [-1, -5])
def test_a_bullet_does_not_set_the_flashes_for_the_block_that_it_hits(ax, start):
    world = tb.World(gravity=0)
    world.add_box((0, 0), (0.2, 0.1), mass=2)
    world.add_circle((start, 0), 0.004, mass=0.01, velocity=(300, 0), sticky=True)
    caption = world.run(2).strobe(ax).texts[-1].get_text()
    stride = float(caption.split()[-2]) * 300 * 0.01 / 2.01
    assert 0.07 < stride < 0.3  # about the block's own length
