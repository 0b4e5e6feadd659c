import io
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from pytest import approx

import tumble as tb
from tumble.world.free_body import free_bodies

G = 9.81


def forces_on(world, body):
    """The forces' sizes by name, once they are known to add up to m·a with no remainder."""
    (diagram,) = free_bodies(world, [body])
    sizes = {force.name: np.hypot(*force.vector) for force in diagram.forces}
    total = sum(force.vector for force in diagram.forces)
    assert total == approx(diagram.net, abs=5e-3 * max(sizes.values()))
    assert "other" not in sizes
    return sizes


def pulled_crate(force, scale=1.0, name="crate"):
    world = tb.World()
    world.add_ground()
    crate = world.add_box((0, scale / 4), (scale, scale / 2), mass=2, force=(force, 0), name=name)
    world.run(1)
    return world, crate


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize(("pull", "friction"), [(4, 4), (15, G)])
def test_a_crate_that_holds_or_slides(scale, pull, friction):
    expected = {"weight": 2 * G, "normal": 2 * G, "applied": pull, "friction": friction}
    assert forces_on(*pulled_crate(pull, scale)) == approx(expected, rel=0.01)


def test_a_pendulum_in_air():
    world = tb.World()
    bob = world.add_circle((1, 0), 0.1, mass=2, drag=tb.QuadraticDrag(0.5))
    world.add_rod(None, bob, at_a=(0, 0))
    world.run(0.4)
    tension = 2 * (bob.speed**2 - G * bob.position[1])
    expected = {"weight": 2 * G, "rod": tension, "drag": 0.5 * bob.speed**2}
    assert forces_on(world, bob) == approx(expected, rel=0.01)


def test_attractors_fields_and_a_force_for_one_step():
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), strength=32)
    world.add_field(lambda position, velocity, mass: 0 * position + (0, 3))
    moon = world.add_circle((4, 0), 0.1, mass=2)
    moon.apply_force((1, 0))
    assert forces_on(world, moon) == approx({"attraction": 4, "field": 3, "applied": 1})


@pytest.mark.parametrize(("distance", "pull"), [(1.5, 9 / 1.5**2), (0.5, 9 * 0.5)])
def test_an_attractor_beside_or_within_a_disc_explains_all_of_its_force(distance, pull):
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), strength=9)
    disc = world.add_circle((distance, 0), 1, mass=1)
    assert forces_on(world, disc) == approx({"attraction": pull})


def test_arrows_share_a_scale_and_the_world_is_left_alone():
    world, crate = pulled_crate(15, name=r"$\nonsense$")
    before = world.time, crate.position.tolist()
    ax = world.plot(Figure().subplots(), forces=True)
    ax.figure.savefig(io.BytesIO())
    labels = [text.get_text() for text in ax.texts[1:]]
    assert labels == [
        "weight 19.6 N",
        "applied 15 N",
        "normal 19.6 N",
        "friction 9.81 N",
        "m·a 5.19 N",
    ]
    lengths = np.array([np.hypot(*np.subtract(*arrow._posA_posB)) for arrow in ax.patches])
    assert lengths / lengths[0] * 2 * G == approx([2 * G, 15, 2 * G, G, 15 - G], rel=0.01)
    assert (world.time, crate.position.tolist()) == before


def test_arrows_stay_inside_a_chosen_region():
    world, _ = pulled_crate(4)
    ax = world.plot(Figure().subplots(), forces=True, region=(-5, -1, 5, 1))
    assert np.abs([arrow._posA_posB[1][1] for arrow in ax.patches]).max() < 1


def test_a_body_without_forces_has_no_arrows():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 1)
    assert not world.plot(Figure().subplots(), forces=True).patches


def test_bad_choices_of_bodies():
    world, _ = pulled_crate(0)
    for forces in 3, world.bodies[0], pulled_crate(0)[1]:
        with pytest.raises(tb.InputError, match="dynamic bodies of this world"):
            world.plot(forces=forces)
    world.add_circles([(x, 5) for x in range(9)], 0.1)
    with pytest.raises(tb.InputError, match="Choose up to 8"):
        world.plot(forces=True)
    assert world.plot(Figure().subplots(), forces="crate").patches


def shown_by_plot(world):
    ax = world.plot(Figure().subplots())
    return np.array([ax.get_xlim(), ax.get_ylim()]).T.ravel()


@pytest.mark.parametrize("shown", [shown_by_plot, lambda world: tb.Camera.fit(world).region])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_a_lone_body_is_shown_with_the_ground_and_the_ramp_but_not_a_far_wall(shown, scale):
    world = tb.World()
    world.add_ground(-0.5 * scale)
    world.add_polygon(np.array([(-1, 0), (2, 0), (-1, 1)]) * scale, kind="static")
    world.add_box((50 * scale, 0), (scale, scale), kind="static")
    world.add_circle((0, 2 * scale), 0.1 * scale)
    left, bottom, right, top = np.divide(shown(world), scale)
    assert (left < -1, bottom < -0.5, 2 < right < 4, top > 2.1) == (True,) * 4


def test_notebook_pictures():
    flight, time = tb.throw(speed=9, angle_deg=50), np.arange(30) / 30
    noise = np.random.default_rng(0).normal(0, 0.003, (30, 2))
    fit = tb.fit(tb.Track(time, flight.at(time).position + noise, name=r"$\nonsense$"))
    sandy = tb.World()
    sandy.add_sand(region=(0, 0, 0.1, 0.1))
    for thing in tb.World(), sandy, flight, tb.throw(speed=9, angle_deg=[30, 60]), fit:
        data, size = thing._repr_png_()
        assert Image.open(io.BytesIO(data)).width // 2 == size["width"] > 200


def test_a_flight_with_no_picture_falls_back_on_text():
    assert tb.throw(speed=1, angle_deg=45, gravity=0)._repr_png_() is None
    assert tb.throw(speed=np.arange(1000), angle_deg=45)._repr_png_() is None


@pytest.mark.parametrize(("middle", "size"), [(0, 1.5e11), (0, 4e20), (1.5e11, 6e6), (1e6, 0.3)])
def test_tick_labels_keep_apart_at_any_size_and_distance(middle, size):
    from matplotlib import pyplot

    world = tb.World(gravity=0)
    ax = world.plot(region=(middle - size, -size, middle + size, size))
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    pyplot.close(ax.figure)
    assert sum(ax.bbox.x0 <= (box.x0 + box.x1) / 2 <= ax.bbox.x1 for box in boxes) >= 2
    assert all(one.x1 + 3 < other.x0 for one, other in pairwise(boxes))


def test_a_satellite_is_shown_with_what_it_orbits():
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), 4e14)
    world.add_circle((-8e6, 1.5e7), 2, mass=1000)
    ax = world.plot(Figure().add_subplot(), forces=True)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    assert left < -8e6 < 0 < right
    assert bottom < 0 < 1.5e7 < top
