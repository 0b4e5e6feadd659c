import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import tumble as tb
from tumble.draw.scene.stage import Stage


@pytest.fixture
def ax():
    figure = Figure(figsize=(8, 6), dpi=96)
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def colors_at(ax, points):
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3].astype(int)
    return np.array([pixels[int(y), int(x)] for x, y in ax.transData.transform(points)])


def add_grains(world, positions, velocity=(0, 0), radius=0.05, **options):
    radii = np.full(len(positions), radius)
    sand = world.add_sand(positions=positions, radius=radii, drag=None, **options)
    sand.velocity = np.broadcast_to(velocity, (len(positions), 2))
    return sand


@pytest.mark.parametrize("view", ["plot", "strobe"])
def test_each_sand_has_its_colour_and_the_first_is_tan(ax, view):
    world = tb.World(sleep=False, gravity=0)
    add_grains(world, [(0, 0)])
    add_grains(world, [(1, 0)], color="blue", name="wet")
    getattr(world.run(0.1), view)(ax, background="#00ff00")
    tan, blue, between = colors_at(ax, [(0, 0), (1, 0), (0.5, 0)])
    assert 255 > tan[0] > tan[1] > tan[2] > 50
    assert blue[2] > 200
    assert blue[:2].max() < 60
    assert between.tolist() == [0, 255, 0]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["wet"]


def test_between_rows_a_grain_keeps_its_own_path_when_another_is_drained():
    world = tb.World(sleep=False, gravity=0)
    add_grains(world, [(0, 0), (0, 1)], velocity=(1, 0))
    world.add_drain((0.2, -0.2, 0.6, 0.2))
    (sand,) = Stage(world.run(1, record_every=1)).sands
    assert sand.at(0.5).position == pytest.approx(np.array([(0, 0), (0.5, 1)]), abs=1e-4)
    assert sand.at(1).position == pytest.approx(np.array([(1, 1)]), abs=1e-4)


@pytest.fixture(scope="module")
def crossing():
    """A grain and a ball that each go from x = 0.7 over the boundary to x = -0.7."""
    world = tb.World(sleep=False, gravity=0, wrap_x=(-1, 1))
    add_grains(world, [(0.7, 0)], velocity=(0.6, 0))
    world.add_circle(position=(0.7, 0.4), radius=0.05, velocity=(0.6, 0))
    return world.run(1, record_every=1)


@pytest.mark.parametrize(("time", "x"), [(0.25, 0.85), (0.75, -0.85)])
def test_grains_and_bodies_cross_the_boundary_the_short_way(crossing, time, x):
    stage = Stage(crossing)
    assert (stage.view.left, stage.view.right) == (-1, 1)
    assert stage.sands[0].at(time).position[0, 0] == pytest.approx(x, abs=1e-4)
    assert stage.poses_at(np.array([time]))[0, 0, 0] == pytest.approx(x)


@pytest.mark.parametrize("view", ["plot", "strobe"])
def test_nothing_streaks_across_a_wrapped_world(ax, crossing, view):
    getattr(crossing, view)(ax, background="white")
    assert (colors_at(ax, [(0, y) for y in np.linspace(-0.05, 0.45, 500)]) == 255).all()


def test_what_lies_on_the_boundary_shows_on_both_sides(ax):
    world = tb.World(sleep=False, gravity=0, wrap_x=(-1, 1))
    add_grains(world, [(0.99, 0)], color="red")
    world.add_circle(position=(-0.99, 0.4), radius=0.05, color="red")
    world.run(0.1).plot(ax)
    assert (colors_at(ax, [(-0.98, 0), (0.98, 0.42)])[:, 1] < 100).all()


def test_a_runaway_grain_does_not_shrink_the_picture():
    world = tb.World(sleep=False, gravity=0)
    row = [(x, 0) for x in np.linspace(0, 3, 200)]
    add_grains(world, [*row, (0, -1)], [(0, 0)] * 200 + [(0, -30)], radius=0.005)
    view = Stage(world.run(1)).view
    assert view.left < 0 < 3 < view.right < 3.5
    assert view.bottom > -2


def test_a_sand_that_runs_out_is_filmed_to_the_end(tmp_path):
    world = tb.World()
    add_grains(world, [(0, 1)], color="red")
    world.add_drain((-1, -1, 1, 0.5))
    with Image.open(world.run(0.5).animate(tmp_path / "fall.gif")) as gif:
        reds = []
        for frame in 0, gif.n_frames - 1:
            gif.seek(frame)
            red, green, _ = np.asarray(gif.convert("RGB"), int).T
            reds.append((red - green > 150).any())
    assert reds == [True, False]


def test_a_background_that_is_no_colour_is_refused(ax, crossing):
    with pytest.raises(tb.InputError, match="background is 'skye'"):
        crossing.plot(ax, background="skye")
