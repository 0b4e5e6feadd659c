import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import reopened


def pieces(world, **options):
    return [
        world.add_box((0, 0), (2, 0.2), name="haft", angle=0.2, **options),
        world.add_circle((1.2, 0.3), 0.3, name="head", density=7000, **options),
        world.add_polygon([(-1, 0), (-2, 0), (-2, 1), (-1.5, 0.3), (-1, 1)], **options),
    ]


def measures(body):
    corners = [body.to_world(point) for outline in body.outlines for point in outline.points]
    return [body.mass, body.inertia, *body.position, *np.ravel(corners)]


def test_a_compound_is_the_same_however_it_was_put_together(tmp_path):
    whole = (world := tb.World()).add_compound(pieces(world))
    first, *rest = pieces(world := tb.World())
    grown = world.add_compound([first])
    assert [grown.add_part(body).index for body in rest] == [1, 2]
    extra = (world := tb.World()).add_box((4, 4), (1, 1), name="extra")
    world.add_compound([extra, *pieces(world)], name="cut")
    cut = reopened(world, tmp_path)["cut"]
    assert cut.remove_part("extra").position == approx((4, 4))
    woken = (world := tb.World()).add_compound(pieces(world, kind="static"))
    woken.kind = "dynamic"
    for body in grown, cut, woken:
        assert measures(body) == approx(measures(whole))
        assert [part.name for part in body.parts] == ["haft", "head", None]


def test_a_static_compound_has_the_position_of_one_made_anew_from_its_parts():
    whole = (world := tb.World()).add_compound(pieces(world, kind="static"))
    first, second, third = pieces(world := tb.World(), kind="static")
    wall = world.add_compound([first, second, world.add_box((9, 9), (1, 1), kind="static")])
    world.step()
    wall.add_part(third)
    world.remove(wall.remove_part(wall.parts[2]))
    assert wall.position == approx(whole.position)
    for part, same in zip(wall.parts, whole.parts, strict=True):
        assert part.position == approx(same.position)
    assert world.raycast((1.2, 5), (1.2, 0)).point == approx((1.2, 0.6))


def test_a_kinematic_compound_keeps_its_pivot_when_it_loses_a_part():
    world = tb.World()
    blades = world.add_boxes([(-1, 0), (1, 0)], (2, 0.1), kind="kinematic")
    mill = world.add_compound(blades, angular_velocity=2)
    world.remove(mill.remove_part(mill.parts[0]))
    world.run(1)
    assert mill.parts[0].position == approx((np.cos(2), np.sin(2)))


def test_recorded_events_name_the_parts_that_live_ones_do(tmp_path):
    world, live = tb.World(), []
    steps = [world.add_box((x, 0), (1, 1), kind="static") for x in (0, 2, 4)]
    steps[1].name = "middle"
    stairs = world.add_compound(steps, name="stairs")
    world.add_circles([(2, 1), (4, 2), (6, 4)], 0.1)

    def play(world):
        for event in world.events:
            if event.kind == "hit":
                live.append(event.part_of(stairs))
        if len(live) == 2 and len(stairs.parts) == 3:
            stairs.add_part(world.add_circle((6, 0), 0.5, kind="static"))
            stairs.add_part(world.add_circle((9, 0), 0.5, kind="static"))
            stairs.remove_part("middle")

    world.run(1, on_step=play).save(tmp_path / "run")
    hits = tb.Recording.load(tmp_path / "run").events_of("stairs", kind="hit")
    named = [(x.part_a, x.part_b) if x.a == "stairs" else (x.part_b, x.part_a) for x in hits]
    assert [part.name for part in live] == ["middle", None, None]
    assert named == [("middle", None), ("box#3", None), ("circle#4", None)]


def test_parts_come_and_go_with_momentum_kept_and_no_energy_brought_in():
    world = tb.World(gravity=0)
    hammer = world.add_compound(pieces(world), velocity=(1, 2), angular_velocity=3)
    world.step(0.4)
    before, energy = [*world.momentum, world.angular_momentum], world.energy
    at = hammer.parts[1].position
    velocity = hammer.velocity_at(at)
    head = hammer.remove_part("head")
    assert (head.name, *head.position, *head.velocity) == ("head", *map(approx, (*at, *velocity)))
    assert (world.energy.total, world.energy.added) == approx((energy.total, energy.added))
    head.group = hammer.group = 1
    world.step(0.1)
    hammer.add_part(head)
    world.step(0.1)
    assert [*world.momentum, world.angular_momentum] == approx(before)
    assert (world.energy.added, world.energy.error) == approx((energy.added, 0), abs=1e-9)


def test_a_hinge_stays_where_it_was_when_the_centre_of_mass_moves(tmp_path):
    world = tb.World()
    hammer = world.add_compound(pieces(world))
    world.add_hinge(None, hammer, at=(-0.5, -0.1))
    world.run(0.2)
    world.remove(hammer.remove_part("head"))
    for one in world, reopened(world, tmp_path):
        assert one.joints[0].anchors == approx(np.array([(-0.5, -0.1)] * 2), abs=1e-6)
        one.run(0.5)
        assert one.energy.error == approx(0, abs=0.05)


def test_events_and_contacts_name_the_part():
    world = tb.World()
    ground = world.add_ground()
    foot = world.add_box((0, 0.6), (1, 1), name="foot")
    feeler = world.add_circle((2, 0.2), 0.15, sensor=True, name="feeler")
    hat = world.add_box((0, 1.2), (0.2, 0.2), name="hat")
    body = world.add_compound([hat, foot, feeler])
    world.step(0.3)
    met = {(event.kind, event.part_of(body).name) for event in world.events}
    assert met == {("begin", "feeler"), ("begin", "foot"), ("hit", "foot")}
    (contact,) = world.contacts_of(body)
    assert (contact.part_of(body), contact.part_of(ground)) == (body.parts[1], None)

    foot = body.parts[1]
    world.remove(body.remove_part(foot))
    world.step()
    assert [(event.kind, event.other(ground), foot in event) for event in world.events] == [
        ("end", body, True)
    ]
    world.run(1)
    assert (foot.removed, body.position[1]) == (True, approx(0.1, abs=1e-3))


def test_a_part_has_its_own_materials():
    hammer = (world := tb.World()).add_compound(pieces(world))
    hammer.parts[2].restitution, hammer.parts[1].layer = 0.5, "sharp"
    assert [part.restitution for part in hammer.parts] == [0, 0, 0.5]
    assert world.raycast((-5, 0.3), (5, 0.3), layers="sharp").point == approx((0.9, 0.3))


def test_refusals_leave_the_compound_as_it_was():
    world = tb.World()
    lone = world.add_compound([world.add_circle((0, 0), 1)])
    tied, wall = world.add_circle((3, 0), 1), world.add_circle((6, 0), 1, kind="static")
    world.add_hinge(None, tied)
    for call, message in [
        (lambda: lone.remove_part(lone.parts[0]), "only one part"),
        (lambda: lone.remove_part("head"), "The parts of"),
        (lambda: lone.add_part(lone), "twice"),
        (lambda: lone.add_part(tied), "has a joint"),
        (lambda: lone.add_part(wall), "same kind"),
        (lambda: tied.add_part(lone), "add_compound"),
    ]:
        with pytest.raises(tb.InputError, match=message):
            call()
    assert (len(world.bodies), len(lone.parts)) == (3, 1)


def test_a_compound_slides_as_far_as_its_parts_friction_lets_it():
    world = tb.World(gravity=0)
    light = world.add_box((0, 0), (1, 1), mass=1, floor_friction=1)
    heavy = world.add_box((1, 0), (1, 1), mass=3, floor_friction=5)
    pair = world.add_compound([light, heavy], velocity=(4, 0))
    world.run(2)
    assert pair.position[0] - 0.75 == pytest.approx(4**2 / (2 * 4), rel=1e-3)
