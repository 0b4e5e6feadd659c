"""Ordinary scenes, made at random in a closed box, keep the laws that every scene must."""

import math
from itertools import pairwise

import numpy as np
import pytest

import tumble as tb
from tests.builders import ELL, G

KINDS = ("loose", "bouncy", "jointed", "motorised", "jointed", "sandy")
CELL, COLUMNS = 3.5, 4  # each body starts in a cell of its own, this many sizes wide


class RandomScene:
    """Its lengths are multiples of `size`, and its times of `beat`, in which that is fallen."""

    def __init__(self, seed, mechanics=False):
        self.random = random = np.random.default_rng(seed)
        self.kind, self.size = KINDS[seed % len(KINDS)], self.log_uniform(0.03, 3)
        self.beat, self.side = math.sqrt(self.size / G), CELL * COLUMNS * self.size
        self.dt = self.pick(1 / 144, 1 / 60, 1 / 60, 1 / 60, 1 / 30, 0.1)
        self.world = tb.World(gravity=G if self.kind == "sandy" else self.pick(0, G, G, G, G))
        corners = self.side * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        self.world.add_chain(corners, closed=True, friction=random.uniform(0, 1.5))
        self.mass_ratio, self.stops = self.pick(1, 1, 10, 100, 10_000), []
        self.strings, self.gears, self.beads = [], [], []
        self.bodies = [self.add_body(index) for index in range(random.integers(2, 13))]
        if mechanics:
            self.add_mechanics()
        elif self.kind in ("jointed", "motorised"):
            for a, b in pairwise([None, *self.bodies]):
                if random.random() < 0.75:
                    self.add_joint(a, b)
        if self.kind == "sandy":
            radius = random.uniform(0.1, 0.2) * self.size
            self.world.add_sand((0, 0, self.side, 2 * self.size), radius=radius)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def log_uniform(self, low, high):
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def add_body(self, index):
        """The cells wind down from the top, so that each is beside the one before."""
        world, uniform = self.world, self.random.uniform
        row, column = divmod(index, COLUMNS)
        cell = COLUMNS - 1 - column if row % 2 else column, COLUMNS - 1 - row
        at, size = (np.array(cell) + 0.5) * CELL * self.size, self.log_uniform(0.3, 1.4) * self.size
        bounces = (1, 0.9, uniform()) if self.kind == "bouncy" else (0, 0, uniform(0, 0.6))
        material = {
            "friction": self.pick(0, 0.5, uniform(0, 1.5)),
            "restitution": self.pick(*bounces),
            "density": 1000 * self.mass_ratio ** uniform(-0.5, 0.5),
        }
        rate = self.pick(0, 1) / self.beat
        motion = {
            "angle": uniform(0, math.tau),
            "velocity": uniform(-3, 3, 2) * self.size * rate,
            "angular_velocity": uniform(-1, 1) * rate,
        }
        options, arm = material | motion, np.array([0.55 * size, 0])
        match self.pick("circle", "box", "box", "capsule", "ell", "dumbbell"):
            case "circle":
                return world.add_circle(at, size / 2, **options)
            case "box":
                return world.add_box(at, size * uniform((0.8, 0.15), 1.3), **options)
            case "capsule":
                return world.add_capsule(at - arm, at + arm, uniform(0.08, 0.35) * size, **options)
            case "ell":
                return world.add_polygon(at + 1.2 * size * (ELL - 0.4), **options)
        bar = world.add_box(at, (1.1 * size, 0.2 * size), **material)
        ends = [world.add_circle(at + end, 0.25 * size, **material) for end in (-arm, arm)]
        return world.add_compound([bar, *ends], **motion)

    def add_joint(self, a, b):
        world, uniform, size, beat = self.world, self.random.uniform, self.size, self.beat
        start = b.position + (0, size) if a is None else a.position
        at = start + self.pick(0, 0.5, 1) * (b.position - start)
        limits = uniform(0.2, 1.2, 2) * (-1, 1)
        spring = {
            "stiffness": self.log_uniform(1, 100) * b.mass / beat**2,
            "damping": uniform(0, 2) * b.mass / beat,
        }
        motor = {}
        if self.kind == "motorised":
            torque = self.log_uniform(1, 100) * b.mass * G * size
            motor = {"motor_speed": uniform(-1, 1) / beat, "max_torque": torque}
        match self.pick(
            "hinge", "stop", "stop", "slider", "wheel", "weld", "rod", "rope", "spring"
        ):
            case "hinge":
                world.add_hinge(a, b, at, **motor)
            case "stop":
                self.stops.append((world.add_hinge(a, b, at, limits=limits, **motor), limits))
            case "slider":
                axis = uniform(-1, 1), 1
                self.stops.append((world.add_slider(a, b, axis, at, limits=size * limits), limits))
            case "wheel":
                world.add_wheel(a, b, b.position, **spring, **motor)
            case "weld":
                world.add_weld(a, b, at)
            case "rod":
                world.add_rod(a, b, start)
            case "rope":
                world.add_rope(a, b, start)
            case "spring":
                world.add_spring(a, b, start, **spring)

    def add_mechanics(self):
        """The lowest row of cells is free, for a track and for water."""
        world, uniform, side, size = self.world, self.random.uniform, self.side, self.size
        x = np.linspace(0, side, self.pick(5, 9, 30))
        match self.pick("bowl", "hills", "dome", "water"):
            case "bowl":
                world.add_arc((side / 2, 0.8 * side), 0.78 * side, 231, 309, friction=uniform())
            case "hills":
                height = size * (1.2 + np.sin(uniform(3, 15) * x / side + uniform(0, 6)))
                world.add_curve(np.c_[x, height], friction=uniform())
            case "dome":
                world.add_arc((side / 2, 0), 2.5 * size, 0, 180)
            case "water":
                world.add_water(2.5 * size)
        self.bodies[0].static_friction = self.bodies[0].friction + 0.3
        if self.kind == "sandy":  # where joints are soft
            return
        world.set_pair(self.bodies[-1], "default", sticky=self.random.random() < 0.2)
        for a, b in zip(self.bodies[::2], self.bodies[1::2], strict=False):
            if self.kind in ("jointed", "motorised") or self.random.random() < 0.3:
                self.add_linkage(a, b)

    def add_linkage(self, a, b):
        """Of two neighbours in a row."""
        world, uniform, size, beat = self.world, self.random.uniform, self.size, self.beat
        above = (a.position + b.position) / 2 + (0, 1.2 * size)
        turning = b.mass * size**2 / beat**2
        match self.pick("pulley", "peg", "drum", "gear", "rack", "bead", "torsion", "servo"):
            case "pulley":
                world.add_hinge(None, wheel := world.add_circle(above, 0.3 * size))
                self.strings.append(world.add_string(a, b, [wheel]))
            case "peg":
                wheel = world.add_circle(above, 0.2 * size, kind="static")
                self.strings.append(world.add_string(a, b, [self.pick(wheel, tuple(above))]))
            case "drum":
                world.add_string(None, b, at_a=above, drum_b=0.1 * size)
            case "gear":
                hinges = world.add_hinge(None, a), world.add_hinge(None, b)
                self.gears.append((world.add_gear(*hinges, ratio=uniform(-3, -0.3)), *hinges, 1))
            case "rack":
                hinge, slider = world.add_hinge(None, a), world.add_slider(None, b, axis=(0, 1))
                self.gears.append((world.add_gear(hinge, slider, 0.3 * size), hinge, slider, size))
            case "bead":
                wire = world.add_arc(
                    b.position - (0.6 * size, 0), 0.6 * size, -150, 90, sensor=True
                )
                self.beads.append((b, wire, 0.6 * size))
                world.add_bead(b, wire)
            case "torsion":
                world.add_hinge(a, b, stiffness=self.log_uniform(1, 100) * turning, target_angle=1)
            case "servo":
                law = {"stiffness": 100 * turning, "damping": 10 * turning * beat}
                world.add_hinge(None, b, above, target_angle=0.5, max_torque=3 * turning, **law)

    def holds_everything(self):
        places = [body.position for body in self.bodies]
        places = np.vstack([places, *(sand.position for sand in self.world.sands)])
        return places.min() >= 0 and places.max() <= self.side

    def past_stops(self):
        """In radians, or in sizes."""
        for joint, (low, high) in self.stops:
            value = joint.angle if joint.kind == "hinge" else joint.translation / self.size
            yield max(low - value, value - high)

    def openings(self):
        """In sizes."""
        for string in self.strings:
            yield (math.dist(*string.anchors) - string.length) / self.size
        for gear, first, second, unit in self.gears:
            moved = second.angle if second.kind == "hinge" else second.translation
            yield abs(moved - gear.ratio * first.angle) / unit / max(abs(gear.ratio) / unit, 1)
        for bead, wire, radius in self.beads:
            yield abs(math.dist(bead.position, wire.position) - radius) / self.size
        for joint in self.world.joints:
            if joint.kind in ("hinge", "weld"):
                yield math.dist(*joint.anchors) / self.size
            elif joint.kind in ("rod", "rope"):
                stretch = (joint.distance - joint.length) / self.size
                yield abs(stretch) if joint.kind == "rod" else stretch


@pytest.mark.parametrize("seed", range(60), ids=lambda seed: f"{seed}-{KINDS[seed % len(KINDS)]}")
@pytest.mark.parametrize("mechanics", [False, True], ids=["plain", "mechanics"])
def test_a_random_scene_keeps_the_laws(seed, mechanics):
    check_laws(RandomScene(seed, mechanics))


@pytest.mark.parametrize(
    "seed",
    [13010, 13112, 13200],
    ids=["a string wedges a body at a wall", "a string whips a light body", "a disc in a wedge"],
)
def test_closing_a_gap_makes_no_energy(seed):
    check_laws(RandomScene(seed, mechanics=True))


def check_laws(scene):
    world, least = scene.world, math.inf
    in_play = 0.1 * G * scene.size * sum(body.mass for body in scene.bodies)
    while world.time < 60 * scene.beat:
        energy = world.energy
        in_play = max(in_play, energy.total, abs(energy.work))
        least = min(least, energy.total - energy.work)
        assert scene.holds_everything(), "something escaped"
        assert (energy.total - energy.work - least) / in_play <= 0.01, "energy rose"
        assert abs(energy.error) / in_play <= 0.05, "the ledger does not balance"
        assert max(scene.openings(), default=0) <= 0.01, "a joint opened"
        assert max(scene.past_stops(), default=0) <= 0.02, "a limit was passed"
        world.step(scene.dt)
