import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

import tumble as tb
from tumble.draw.scene.live import world_primitives, world_view
from tumble.draw.scene.primitives import Lines
from tumble.draw.scene.stage import Stage


def in_window(world):
    lines = [one.points for one in world_primitives(world, 0.01) if isinstance(one, Lines)]
    return np.concatenate(lines)


def in_plot(world):
    return drawn_on(world.plot(Figure().subplots()))


def in_paths(world):
    return drawn_on(world.copy().run(0.01).plot(Figure().subplots()))


def in_strobe(world):
    return drawn_on(world.copy().run(0.01).strobe(Figure().subplots()))


def drawn_on(ax):
    layers = ax.collections
    return np.concatenate([path.vertices for layer in layers for path in layer.get_paths()])


def nearest(points, to):
    return np.hypot(*(points - to).T).min()


@pytest.mark.parametrize("drawn", [in_window, in_plot])
def test_a_rail_runs_from_limit_to_limit_and_turns_with_its_body(drawn):
    world = tb.World(gravity=0)
    base = world.add_box((0, 0), (0.2, 0.2), kind="kinematic")
    world.add_slider(base, world.add_box((1, 0), (0.2, 0.2)), axis=(3, 4), limits=(-5, 10))
    base.angle = np.pi
    assert [nearest(drawn(world), end) for end in [(2, 4), (-7, -8)]] == approx([0, 0], abs=1e-9)


def test_the_view_takes_in_the_limits():
    world = tb.World()
    world.add_slider(None, world.add_box((0, 0), (1, 1)), limits=(-1.5, 1.8))
    assert world_view(world).right > 1.8
    assert world.plot(Figure().subplots()).get_xlim()[0] < -1.5


def test_a_rail_without_limits_shows_its_axis_before_anything_moves():
    world = tb.World()
    world.add_slider(None, world.add_box((1, 2), (0.6, 0.8)), axis=(0, 1))
    (x0, y0), (x1, y1) = in_window(world)
    assert (x0, x1) == approx((1, 1))
    assert y0 < 1.6
    assert y1 > 2.4


@pytest.mark.parametrize("drawn", [in_window, in_plot, in_paths, in_strobe])
def test_an_attractor_is_marked_until_it_is_removed(drawn):
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 1)
    attractor = world.add_attractor((3, 0), strength=1)
    assert nearest(drawn(world), (3, 0)) < 0.1
    world.remove(attractor)
    assert nearest(drawn(world), (3, 0)) > 1


def test_the_view_takes_in_a_near_attractor_and_not_the_centre_of_the_earth():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 1)
    world.add_attractor((3, 0), strength=1)
    world.add_attractor((0, -6.4e6), strength=4e14)
    view = world_view(world)
    assert view.right > 3
    assert view.bottom > -2


def test_a_film_marks_an_attractor_where_it_is_at_the_time():
    world = tb.World(gravity=0)
    attractor = world.add_attractor((0.1, 0), strength=1)

    def move(_):
        if world.time < 0.55:
            attractor.position = (world.time + 0.1, 0)
        elif not attractor.removed:
            world.remove(attractor)

    stage = Stage(world.run(1, dt=0.1, on_step=move))

    def marks(time):
        return np.concatenate([one.points for one in stage.cast(stage.last_poses, time, 0.01)])

    assert marks(0.35).mean(axis=0) == approx((0.35, 0))
    assert not marks(0.8).size
