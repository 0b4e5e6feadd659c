import copy
import math
import re

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import ELL, G, room, scatter

NAN, INF = math.nan, math.inf


def test_mass_comes_from_density_and_depth():
    world = tb.World(depth=0.5)
    disc = world.add_circle((0, 0), 2, density=10)
    box = world.add_box((9, 0), (2, 3))
    given = world.add_box((19, 0), (2, 3), mass=12)
    assert (disc.mass, disc.inertia) == approx((20 * math.pi, 40 * math.pi))
    assert (box.mass, box.inertia) == approx((3000, 3250))
    assert given.inertia == approx(13)
    assert world.add_ground().mass == INF


@pytest.mark.parametrize("points", [ELL, ELL[::-1], [*ELL, ELL[0]]])
def test_a_concave_polygon_stays_where_it_was_drawn(points):
    body = tb.World().add_polygon(np.add(points, (10, 20)))
    centroid = (0.4 * 0.5 + 0.24 * 0.2) / 0.64
    assert body.mass == approx(6.4)
    assert body.position == approx([10 + centroid, 20 + centroid])
    corners = body.outlines[0].points + body.position - (10, 20)
    assert sorted(corners.round(9).tolist()) == sorted(ELL.tolist())


def test_a_cup_holds_a_ball():
    world = tb.World()
    cup = [(-1, 0), (1, 0), (1, 2), (0.8, 2), (0.8, 0.2), (-0.8, 0.2), (-0.8, 2), (-1, 2)]
    world.add_polygon(cup, kind="static")
    ball = world.add_circle((0, 3), 0.3)
    world.run(2)
    assert ball.position == approx([0, 0.5], abs=1e-3)


def test_energy_counts_travel_spin_and_height():
    world = tb.World()
    world.add_box((0, 9), (1, 1), kind="kinematic", velocity=(1, 0))
    world.add_circle((0, 2), 1, mass=2, inertia=3, speed=5, heading_deg=30, angular_velocity=2)
    assert (world.energy.kinetic, world.energy.potential) == approx((31, 4 * G))
    assert world.energy.total == approx(31 + 4 * G)


def test_sixty_steps_make_a_second():
    world = tb.World()
    for _ in range(60):
        world.step(1 / 60)
    assert world.time == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add_circle((0, NAN), 1), "position[1] is nan"),
        (lambda w: w.add_circle((0, 0, 0), 1), "position is (0, 0, 0). Give a pair"),
        (lambda w: w.add_circle((0, 0), 0), "radius is 0. Give a finite number above 0"),
        (lambda w: w.add_circle((0, 0), "1"), "radius is the text '1'"),
        (lambda w: w.add_circle((0, 0), True), "radius is True"),
        (lambda w: w.add_circle((0, 0), 1e200), "radius is 1e+200"),
        (lambda w: w.add_circle((0, 0), 1, mass=-2), "mass is -2"),
        (lambda w: w.add_circle((0, 0), 1, inertia=INF), "inertia is inf"),
        (lambda w: w.add_circle((0, 0), 1, mass=1, density=2), "only one"),
        (lambda w: w.add_circle((0, 0), 1, restitution=1.5), "restitution is 1.5"),
        (lambda w: w.add_circle((0, 0), 1, friction=-1), "friction is -1"),
        (lambda w: w.add_circle((0, 0), 1, fricton=1), "Did you mean 'friction'"),
        (lambda w: w.add_circle((0, 0), 1, kind="Static"), "Did you mean 'static'"),
        (lambda w: w.add_circle((0, 0), 1, kind="static", speed=1), "kind='kinematic'"),
        (lambda w: w.add_circle((0, 0), 1, velocity=(1, 0), speed=1), "only one"),
        (lambda w: w.add_circle((0, 0), 1, heading_deg=5), "Give a speed"),
        (lambda w: w.add_circle((0, 0), 1, drag=0.2), "drag is 0.2"),
        (lambda w: w.add_circle((0, 0), 1, color="bleu"), "color is 'bleu'"),
        (lambda w: w.add_circle((0, 0), 1, name="ball"), "already a body named 'ball'"),
        (lambda w: w.add_circle((0, 0), 1, name="circle#7"), "Drop the #"),
        (lambda w: w.add_circle((0, 0), 1, name=3), "name is 3"),
        (lambda w: w.add_box((0, 0), (1, -1)), "size[1] is -1"),
        (lambda w: w.add_capsule((1, 1), (1, 1), 1), "add_circle"),
        (lambda w: w.add_polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "cross"),
        (lambda w: w.add_chain([(1, 1), (1, 1)]), "two or more"),
        (lambda w: w.add_chain([(0, 0), (1, 1)], kind="dynamic"), "kind is 'dynamic'"),
        (lambda w: w.add_circles([(0, 0), (1, 1)], [1, NAN]), "radius[1] is nan"),
        (lambda w: w.add_circles([(0, 0), (1, 1)], [1, 2, 3]), "there are 2 bodies"),
        (lambda w: w.add_circles([(0, 0), (1, 1)], 1, name=["a", "a"]), "named 'a'"),
        (lambda w: w.add_boxes([(0, 0), (1,)], (1, 1)), "rows of equal length"),
        (lambda w: w.step(-1), "dt is -1"),
        (lambda w: w.step(1e30), "shorter step"),
        (lambda w: w.run(-1), "duration is -1"),
        (lambda w: w.run(1, record_every=NAN), "record_every is nan"),
        (lambda w: w.run(1e30), "Shorten it"),
        (lambda w: w.run(1, on_step=3), "on_step is 3"),
        (lambda w: w["bal"], "Did you mean 'ball'"),
        (lambda w: w.remove(tb.World().add_ground()), "not of this world"),
        (lambda w: setattr(w, "gravity", INF), "gravity is inf"),
        (lambda w: setattr(w["ball"], "velocity", (INF, 0)), "velocity[0] is inf"),
        (lambda w: setattr(w["ball"], "mass", 0), "mass is 0"),
        (lambda w: w["ball"].apply_impulse((1, 0), at=(NAN, 0)), "at[0] is nan"),
        (lambda w: w["ball"].apply_impulse((1e308, 0), at=(0, -1e308)), "overflow"),
        (lambda w: tb.World(threads=0), "threads is 0"),
        (lambda w: tb.World(depth=0), "depth is 0"),
        (lambda w: tb.LinearDrag(-1), "b is -1"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    world = tb.World()
    ball = world.add_circle((0, 5), 1, name="ball")
    with pytest.raises(ValueError, match=re.escape(message)) as caught:
        call(world)
    assert isinstance(caught.value, tb.TumbleError)
    assert list(world.bodies) == [ball]
    world.step(1)
    assert (world.time, *ball.position) == approx((1, 0, 5 - G / 2))


def test_a_step_that_overflows_names_the_body_and_can_be_mended():
    world = tb.World()
    calm = world.add_circle((0, 0), 1)
    rocket = world.add_circle((5, 0), 1, mass=1e-9, force=(1e308, 0), name="rocket")
    with pytest.raises(tb.SimulationError, match="'rocket'"):
        world.step()
    world.remove(rocket)
    world.step(1)
    assert calm.velocity[1] == approx(-G)


def test_a_deep_copy_goes_on_alone_with_the_same_bits():
    world = tb.World()
    room(world)
    scatter(world, 1, restitution=0.3)
    world.run(1.5)
    twin = copy.deepcopy(world)
    assert np.array_equal(world.run(2).frames, twin.run(2).frames)


def test_adding_and_removing_for_ever_does_not_grow_the_tables():
    world = tb.World()
    world.add_ground()
    keeper = world.add_polygon(np.add(ELL, (20, 0)))
    start, sizes = keeper.position, []
    for _ in range(400):
        bodies = world.add_boxes([(0, 0.5), (0, 1.5)], (1, 1))
        world.step()
        world.remove(bodies)
        sizes.append([len(world._storage.tables[name]) for name in ("bodies", "contacts")])
    assert sizes[-1] == sizes[2]
    assert len(world._storage.tables["vertices"]) < 99
    assert keeper.position == approx(start, abs=1e-3)


def test_the_profile_times_each_stage_of_the_steps_in_its_block():
    world = tb.World()
    room(world)
    scatter(world, 1)
    world.add_boxes(np.argwhere(np.ones((6, 4))) + (100, 0.5), (1, 1))  # for the vector solver
    world.add_box((103, -0.5), (10, 1), kind="static")
    with world.profile() as seconds:
        world.run(1)
    assert {"pairs", "contacts", "solve", "impacts"} <= set(seconds)
    assert min(seconds.values()) > 0


def test_a_misspelt_setting_raises():
    with pytest.raises(AttributeError):
        tb.World().gravty = 0


def test_too_many_bodies_are_refused_and_so_is_a_heap_in_one_place():
    world = tb.World()
    with pytest.raises(tb.InputError, match="1,000,001 bodies"):
        world.add_circles(np.zeros((1_000_001, 2)), 1)
    discs = world.add_circles(np.zeros((3000, 2)), 1)
    with pytest.raises(tb.SimulationError, match="on top of each other"):
        world.step()
    world.remove(discs[1:])
    world.step(1)
    assert discs[0].position == approx((0, -9.81 / 2))


def test_another_engines_word_for_restitution_is_pointed_to_ours():
    with pytest.raises(tb.InputError, match="Did you mean 'restitution'"):
        tb.World().add_circle((0, 0), 1, elasticity=0.9)
