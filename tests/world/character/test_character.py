"""A character goes where its speed and the ground's shape say, in metres and in pixels."""

import copy
import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import tumble as tb

DT = 1 / 60


class Stage:
    """Lengths are in the character's widths, with y up, whatever the world's are. It is 2 tall."""

    def __init__(self, unit, flip, form):
        self.unit, self.axes, self.form = unit, np.array([unit, flip * unit]), form
        self.world = tb.World(gravity=(0, -40 * flip * unit))

    def block(self, x0, y0, x1, y1, kind="static", **options):
        centre, size = np.array([x0 + x1, y0 + y1]) / 2, np.array([x1 - x0, y1 - y0])
        return self.world.add_box(centre * self.axes, size * self.unit, kind=kind, **options)

    def chain(self, *points, **options):
        return self.world.add_chain(points * self.axes, **options)

    def enter(self, x=0.0, y=0.0, **options):
        common = {"fixed_rotation": True, "mass": 1, "name": "hero"}
        if self.form == "box":
            body = self.block(x - 0.5, y, x + 0.5, y + 2, kind="dynamic", **common)
        else:
            ends = [(x, y + 0.5), (x, y + 1.5)] * self.axes
            body = self.world.add_capsule(*ends, 0.5 * self.unit, **common)
        self.hero = tb.Character(body, **options)

    @property
    def feet(self):
        return self.hero.body.position / self.axes - (0, 1)

    def go(self, speed, seconds=DT, jump=0, drop=False):
        """Whether it stood after each step."""
        stood = []
        for _ in range(round(seconds / DT)):
            self.hero.move(speed * self.unit, jump=jump * self.unit, drop=drop)
            self.world.step()
            stood.append(self.hero.on_ground)
        return stood


@pytest.fixture(
    params=[(0.6, 1, "capsule"), (0.6, 1, "box"), (24, -1, "capsule"), (24, -1, "box")],
    ids=lambda given: f"{given[2]} in {'metres' if given[1] > 0 else 'pixels'}",
)
def stage(request):
    return Stage(*request.param)


@pytest.mark.parametrize("one_way", [False, True])
def test_it_walks_over_tiles_at_its_speed_and_stops_at_a_wall(stage, one_way):
    stage.world.add_tiles(["#" * 12], stage.unit, (-2 * stage.unit, 0), one_way=one_way)
    stage.block(7, 0, 8, 5)
    stage.enter()
    assert all(stage.go(10, 0.5))
    assert stage.feet == approx((5, 0), abs=0.01)
    assert all(stage.go(10, 0.3))
    assert stage.feet == approx((6.5, 0), abs=0.01)


@pytest.mark.parametrize(("degrees", "speed"), [(20, 8), (45, 8), (45, 25), (30, 40)])
def test_it_keeps_to_the_ground_over_a_hill(stage, degrees, speed):
    top = 2 * math.tan(math.radians(degrees))
    stage.chain((-2, 0), (1, 0), (3, top), (4, top), (6, 0), (30, 0))
    stage.enter()
    assert all(stage.go(speed, 8 / speed))
    assert stage.feet == approx((round(8 / speed / DT) * DT * speed, 0), abs=0.05)


@pytest.mark.parametrize("speed", [15, 20, 24, 30, 50])
def test_it_keeps_to_the_ground_when_a_step_ends_exactly_on_a_crest(stage, speed):
    stage.chain((-2, 0), (1, 0), (3, 2), (9, 2))
    x = 2.5 - 2 * speed * DT
    stage.enter(x, x - 0.5)
    stage.go(0, 0.1)
    assert all(stage.go(speed, 4 * DT))


def test_it_follows_a_smooth_curve(stage):
    x = np.linspace(-2, 10, 13)
    stage.world.add_curve(np.c_[x, 0.5 * np.cos(x) - 0.5] * stage.axes)
    stage.enter()
    assert all(stage.go(4 * math.pi, 0.5))
    assert stage.feet == approx((2 * math.pi, 0), abs=0.03)


def test_it_crosses_a_hanging_bridge(stage):
    x = np.linspace(1, 7, 7)
    pins = np.c_[x, 0.06 * (x - 1) * (x - 7)] * stage.axes
    planks = [stage.world.add_capsule(*ends, 0.1 * stage.unit, mass=0.2) for ends in pairwise(pins)]
    for (a, b), pin in zip(pairwise([None, *planks, None]), pins, strict=True):
        stage.world.add_hinge(a, b, at=pin)
    stage.block(-2, -1, 0.8, 0)
    stage.block(7.2, -1, 12, 0)
    stage.enter()
    assert all(stage.go(6, 1.5))
    assert stage.feet == approx((9, 0), abs=0.3)


def test_it_stands_still_on_a_slope(stage):
    stage.chain((-9, -9), (9, 9))
    stage.enter(y=0.6)
    stage.go(0, 0.3)
    before = stage.feet
    assert all(stage.go(0, 0.5))
    assert stage.feet == approx(before, abs=1e-3)


def test_it_cannot_climb_a_steep_slope_even_by_jumping_at_it(stage):
    stage.chain((-9, 0), (1, 0), (6, 5 * math.tan(math.radians(60))))
    stage.enter()
    assert all(stage.go(10, 0.3))
    assert stage.feet[1] == approx(0, abs=0.02)
    stage.go(10, jump=12)
    highest = max((stage.go(10), stage.feet[1])[1] for _ in range(50))
    assert highest == approx(12**2 / 80, rel=0.05)
    assert stage.feet[1] == approx(0, abs=0.02)


@pytest.mark.parametrize("speed", [3, 14])
@pytest.mark.parametrize("rise", [0.2, 0.49])
def test_it_takes_stairs_both_ways_without_leaving_them(stage, rise, speed):
    for step in range(3):
        stage.block(step - 9 * (step == 0), -1, 9, step * rise)
    stage.enter(x=0.3)
    assert all(stage.go(speed, 2.8 / speed))
    assert stage.feet == approx((3.1, 2 * rise), abs=0.15)
    assert all(stage.go(-speed, 3.5 / speed))
    assert stage.feet[1] == approx(0, abs=0.01)


@pytest.mark.parametrize(("rise", "most", "climbs"), [(0.56, 0.5, 0), (0.9, 1, 1), (0.25, 0, 0)])
def test_it_climbs_no_step_that_is_too_high(stage, rise, most, climbs):
    stage.block(-9, -1, 9, 0)
    stage.block(1, 0, 9, rise)
    stage.enter(step_height=most * stage.unit)
    stage.go(6, 0.4)
    assert stage.feet[1] == approx(climbs * rise, abs=0.02)


def test_it_creeps_up_a_step(stage):
    stage.block(-9, -1, 9, 0)
    stage.block(0.5, 0, 9, 0.45)
    stage.enter()
    stage.go(0.1, 0.3)
    assert stage.feet[1] > 0.1


def test_it_falls_off_a_ledge(stage):
    stage.block(-9, -1, 1, 0)
    stage.enter()
    assert not stage.go(8, 0.6)[-1]
    assert stage.feet[0] == approx(4.8, abs=0.1)
    assert stage.feet[1] < -2


def test_a_jump_rises_by_v_squared_over_2g_and_walls_and_ceilings_are_no_ground(stage):
    stage.block(-9, -1, 9, 0)
    stage.block(0.5, 0, 1, 9)
    stage.enter()
    stood = stage.go(5, jump=16) + stage.go(5, 0.4 - DT)
    assert stage.feet == approx((0, 3.2), abs=0.01)
    stage.go(0, 0.5)
    stage.block(-9, 3, 0.5, 4)
    stood += stage.go(0, jump=16) + stage.go(0, 0.2)
    assert not any(stood)


def test_a_jump_past_a_ledge_does_not_hang_on_its_corner(stage):
    stage.block(-9, -1, 9, 0)
    stage.block(0.5, 0, 9, 2)
    stage.enter()
    start = stage.world.copy()
    for steered in range(6, 14):
        stage.world.restore(start)
        stage.go(0, jump=16)
        top = 0
        for frame in range(25):
            stage.go(12 * (frame < steered))
            top = max(top, stage.feet[1])
        assert top == approx(16**2 / 80, abs=0.1)


@pytest.mark.parametrize("velocity", [(3, 0), (0, 5), (-2, -9)])
def test_it_rides_a_platform(stage, velocity):
    platform = stage.block(-1, -1, 1, 0, kind="kinematic", velocity=velocity * stage.axes)
    stage.enter()
    stage.hero.body.velocity = platform.velocity
    assert all(stage.go(0, 0.3))
    platform.velocity = -platform.velocity * 0.3
    stage.go(0, 0.2)
    assert stage.hero.ground.body == platform
    assert stage.feet == approx(platform.position / stage.axes + (0, 0.5), abs=0.02)


def test_a_belt_carries_it(stage):
    stage.block(-9, -1, 9, 0, surface_speed=3 * stage.unit)
    stage.enter()
    stage.go(1, 0.5)
    assert stage.feet == approx((2, 0), abs=0.01)


@pytest.mark.parametrize("thin", [False, True])
def test_it_jumps_up_through_a_platform_and_drops_through_it(stage, thin):
    stage.block(-9, -1, 9, 0)
    if thin:
        stage.chain((-2, 2.5), (0.1, 2.5), (2, 2.5), one_way=True)
    else:
        stage.world.add_tiles(["####"], stage.unit, (-2, 2.5) * stage.axes, one_way=True)
    stage.enter()
    stage.go(0, jump=17)
    stage.go(0, 0.8)
    assert stage.feet == approx((0, 2.5), abs=0.02)
    stage.go(0, 0.6, drop=True)
    assert stage.feet == approx((0, 0), abs=0.02)


@pytest.mark.parametrize("speed", [0, 20])
@pytest.mark.parametrize("thin", [False, True])
def test_a_jump_through_a_platform_keeps_its_height_and_lands_if_it_clears_it(stage, thin, speed):
    stage.block(-9, -1, 40, 0)
    if thin:
        stage.chain((-9, 1.2), (40, 1.2), one_way=True)
    else:
        stage.block(-9, 0.7, 40, 1.2, one_way=True)
    stage.enter()
    for height in 1.12, 1.17, 1.24, 1.3, 1.45, 1.6, 1.9:
        stage.hero.body.position, stage.hero.body.velocity = (0, 1) * stage.axes, (0, 0)
        stage.go(0, 2 * DT)
        jump = math.sqrt(2 * 40 * height)
        stood = stage.go(speed, jump=jump) + stage.go(speed, jump / 40 - 2 * DT)
        assert not any(stood)
        assert stage.feet[1] == approx(height, abs=0.02)
        stood = stage.go(speed, 0.15)
        assert height > 1.2 or not any(stood)
        assert stage.go(speed, 0.2)[-1]
        assert stage.feet[1] == approx(1.2 * (height > 1.2), abs=0.02)


def test_it_keeps_to_a_one_way_lift_that_turns_back(stage):
    lift = stage.block(-2, -0.3, 2, 0, kind="kinematic", one_way=True)
    stage.enter()
    for speed in 0, 3, -3:
        lift.velocity = (0, speed) * stage.axes
        assert all(stage.go(0, 0.2))
    assert stage.feet == approx((0, 0), abs=0.02)


def test_its_options_can_be_read_and_set(stage):
    stage.block(-9, -1, 9, 0)
    stage.block(1, 0, 9, 0.8)
    stage.enter(max_slope_deg=30)
    hero, usual = stage.hero, approx(0.5 * stage.unit)
    assert (hero.max_slope_deg, hero.step_height, hero.snap, hero.push) == (30, usual, usual, None)
    stage.go(5, 0.3)
    assert stage.feet[1] == approx(0, abs=0.02)
    hero.step_height = stage.unit
    stage.go(5, 0.3)
    assert stage.feet[1] == approx(0.8, abs=0.02)
    for name in "max_slope_deg", "step_height", "snap", "push":
        setattr(hero, name, 7)
        with pytest.raises(tb.InputError, match=name):
            setattr(hero, name, -1)
        assert getattr(hero, name) == 7
    hero.snap = None
    assert hero.snap == usual


@pytest.mark.parametrize(("mass", "moves"), [(1, True), (3, False)])
def test_it_pushes_a_crate_whose_friction_is_less_than_its_weight(stage, mass, moves):
    stage.block(-9, -1, 19, 0)
    crate = stage.block(0.5, 0, 2.5, 1.2, kind="dynamic", mass=mass)
    stage.enter()
    assert all(stage.go(4, 0.8))
    assert crate.velocity[0] / stage.unit == approx(4 * moves, abs=0.4 if moves else 1e-3)


def test_its_weight_rests_on_what_it_stands_on(stage):
    plank = stage.block(-2, -0.3, 2, 0, kind="dynamic", mass=0.5)
    rail = stage.world.add_weld(None, plank)
    stage.enter()
    stage.go(0, 0.3)
    assert abs(rail.force[1]) == approx(1.5 * 40 * stage.unit, rel=0.01)


def test_it_trips_sensors_and_passes_what_it_ignores(stage):
    stage.block(-9, -1, 9, 0)
    coin = stage.block(1, 0, 1.3, 0.3, sensor=True)
    stage.block(2, 0, 3, 0.3, ignores="default")
    stage.enter()
    seen = []
    for _ in range(24):
        stage.go(10)
        seen += [event.kind for event in stage.world.events if coin in event]
        assert stage.feet[1] == approx(0, abs=0.01)
    assert seen == ["begin", "end"]


def test_it_can_jump_out_of_a_wedge(stage):
    stage.chain((-2, 4), (0, -1), (2, 4))
    stage.enter(y=1)
    assert stage.go(0, 0.5)[-1]


def test_its_own_gravity_scale_does_not_pull_it_down_a_slope(stage):
    stage.chain((-9, -4.5), (9, 4.5))
    stage.enter(y=0.3)
    stage.hero.body.gravity_scale = 2
    stage.go(0, 0.2)
    before = stage.feet
    assert all(stage.go(0, 0.3))
    assert stage.feet == approx(before, abs=1e-3)


@pytest.mark.parametrize("depth", [0.2, 0.35])
def test_it_does_not_snap_through_shallow_sand(depth):
    world = tb.World()
    world.add_chain([(-1, 3), (-1, 0), (1, 0), (1, 3)])
    world.add_sand(region=(-1, 0, 1, depth), radius=0.02)
    body = world.add_box((0, depth + 0.83), (0.5, 1.6), fixed_rotation=True)
    hero = tb.Character(body)
    for _ in range(60):
        hero.move(0, 1 / 60)
        world.step(1 / 60)
    assert body.position[1] - 0.8 > 0.6 * depth
    assert hero.on_ground


def test_it_stands_on_sand():
    stage = Stage(24, -1, "capsule")
    stage.chain((-1.5, 3), (-1.5, -1), (1.5, -1), (1.5, 3))
    stage.world.add_sand((-36, 0, 36, 24), radius=2, density=0.3, drag=None)
    stage.enter(y=1)
    stood = stage.go(0, 0.7)
    assert not stood[3]
    assert all(stood[-10:])
    assert stage.hero.ground is None


def test_seen_from_above_it_slides_along_walls_and_pushes_with_its_strength():
    stage = Stage(24, -1, "capsule")
    stage.world.gravity = 0
    stage.block(-9, 2, 19, 3)
    crate = stage.block(3.5, 0.1, 4.5, 1.9, kind="dynamic", mass=3)
    stage.enter(push=48)
    stage.go(np.array([6, -6]), 0.4)
    assert stage.feet == approx((2.4, 0), abs=0.01)
    stage.go(np.array([6, 0]), 0.3)
    before = crate.velocity[0]
    assert not any(stage.go(np.array([6, 0]), 0.5))
    assert crate.velocity[0] - before == approx(48 / 4 * 0.5, rel=0.02)


def test_it_goes_on_bit_for_bit_after_a_rewind_a_copy_or_a_file(stage, tmp_path):
    for step in range(4):
        stage.block(-9, -3, step + 0.2, -0.4 * step)
    stage.enter()
    stage.go(7, 0.1)
    snapshot, twin = stage.world.copy(), copy.deepcopy(stage)
    stage.world.save(tmp_path / "game.tumble")
    expected = stage.go(7, 0.3), *stage.feet
    stage.world.restore(snapshot)
    assert (stage.go(7, 0.3), *stage.feet) == (twin.go(7, 0.3), *twin.feet) == expected
    stage.world = tb.World.load(tmp_path / "game.tumble")
    stage.hero = tb.Character(stage.world["hero"])
    assert (stage.go(7, 0.3), *stage.feet) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, b: tb.Character("hero"), "Give one body"),
        (lambda w, b: tb.Character(w.add_circle((5, 0), 1)), "fixed_rotation=True"),
        (lambda w, b: tb.Character(w.add_ground()), "dynamic"),
        (lambda w, b: tb.Character(b, max_slope_deg=90), "max_slope_deg is 90"),
        (lambda w, b: tb.Character(b, snap=-1), "snap is -1"),
        (lambda w, b: tb.Character(b).move(math.nan), "velocity is nan"),
        (lambda w, b: tb.Character(b).move(1, jump=-500), "jump is -500"),
        (lambda w, b: tb.Character(b).move(1, dt=-1), "dt is -1"),
        (lambda w, b: tb.Character(b).move((1, 0), jump=5), "cannot jump"),
    ],
)
def test_bad_input_is_named(call, message):
    world = tb.World()
    with pytest.raises(tb.InputError, match=message):
        call(world, world.add_circle((0, 0), 1, fixed_rotation=True))


@pytest.mark.parametrize("dt", [1 / 30, 1 / 60])
def test_a_capsule_lands_on_tiles_at_its_speed(dt):
    for x, height, speed in np.random.default_rng(0).integers(
        (60, 10, 50), (92, 120, 500), (80, 3)
    ):
        world = tb.World(gravity=(0, 1800))
        world.add_tiles(["#" * 20], size=32, origin=(0, 400))
        body = world.add_capsule((x, 372 - height), (x, 388 - height), 12, fixed_rotation=True)
        hero = tb.Character(body)
        for _ in range(round(0.5 / dt)):
            hero.move(speed, dt=dt)
            world.step(dt)
            assert body.velocity[0] == approx(speed, rel=0.01)


def test_it_keeps_to_a_wall_of_tiles_as_it_jumps(stage):
    stage.block(-5, -1, 5, 0)
    for row in range(6):
        stage.block(0.5, row, 1.5, row + 1)
    stage.enter()
    stage.go(10, jump=15)
    assert [(stage.go(10), stage.feet[0])[1] for _ in range(45)] == approx([0] * 45, abs=0.005)


def test_a_box_climbs_a_step_at_thirty_frames_a_second():
    for height, speed in np.random.default_rng(0).uniform((0.05, 0.5), (0.4, 4), (40, 2)):
        world = tb.World()
        world.add_ground()
        world.add_box((1.5, height / 2), (1, height), kind="static")
        hero = tb.Character(world.add_box((0.4, 0.85), (0.6, 1.7), fixed_rotation=True))
        while hero.body.position[0] < 1.2:
            hero.move(speed, dt=1 / 30)
            world.step(1 / 30)
            assert hero.on_ground
