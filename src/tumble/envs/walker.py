"""Gymnasium's BipedalWalker: cross 89 m of uneven ground on two legs."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tumble._jit.compile import inline
from tumble.draw.window.camera import Camera
from tumble.envs.compiled import rule, sow, uniform
from tumble.envs.scenery import DT, HEIGHT, SCALE, WIDTH, fill_below, plant_flag, prime, turned
from tumble.envs.task import PICTURE, Outcome, Seeds, Task
from tumble.errors import InputError
from tumble.world.batch.batch import Batch
from tumble.world.batch.routine import Routine
from tumble.world.world import World

_OUTLINE = np.array([(-30, 9), (6, 9), (34, 1), (34, -8), (-30, -8)]) / SCALE
_LEG_WIDTH, _LEG_LENGTH, _HIP_DOWN = 8 / SCALE, 34 / SCALE, 8 / SCALE
_JOINTS = ("first hip", "first knee", "second hip", "second knee")
_SPEEDS, _TORQUE = (4.0, 6.0, 4.0, 6.0), 80.0
_THIGH, _KNEE, _STANDING = 0.39, -0.89, 2.4  # how it starts: two angles, and the hull's height
_ANGLES = (_THIGH + 0.05, _KNEE + 1, _THIGH - 0.05, _KNEE + 1)  # the same, as they are observed
_FIRST_PUSH = 5.0
_LEAD = DT / 2
"""Box2D moves bodies at the speeds that end a step, so its positions are this far ahead of them."""

_SPACING, _CORNERS, _LEVEL_CORNERS, _GROUND = 14 / SCALE, 200, 20, HEIGHT / 4
_START, _GOAL = 10 * _SPACING, (_CORNERS - 10) * _SPACING
_NEAR, _SLACK = 17, 2
"""A world holds only so many corners of the terrain, which move on once it is off by so many."""
_RANGE = 160 / SCALE
_BEAMS = np.array([(math.sin(0.15 * beam), -math.cos(0.15 * beam)) for beam in range(10)])

_STATE = np.dtype(
    [
        ("motor_speed", float, 4),
        ("max_torque", float, 4),
        ("position", float, 2),  # of the hull
        ("velocity", float, 2),
        ("angle", float),
        ("angular_velocity", float),
        ("joint_angle", float, 4),
        ("joint_spin", float, 4),
        ("touching", np.uint8, 3),  # the hull and the shins
        ("struck", bool),
        ("starting", bool),
        ("moves_on", bool),
        ("first_near", np.int64),
        ("shaping", float),
        ("random", np.uint64),
        ("push", float, 2),
        ("near", float, (_NEAR, 2)),
        ("heights", np.float32, _CORNERS),  # above the start
    ],
    align=True,
)


class BipedalWalker(Task):
    """The spaces, rewards and endings are those of Gymnasium's BipedalWalker-v3."""

    def __init__(self, count: int = 1, threads: int | None = None, hardcore: bool = False) -> None:
        if hardcore:
            raise InputError("hardcore is True, and only the usual terrain is here. Leave it out.")
        leg = [math.pi, 5, math.pi, 5, 5]
        high = np.array([math.pi, 5, 5, 5, *leg, *leg, *[1] * 10], np.float32)
        low = -high
        low[[8, 13]] = 0
        self.observation_space, self.action_space = spaces.Box(low, high), spaces.Box(-1, 1, (4,))

        world = _build_world()
        x, y = world["hull"].position.tolist()
        self._centre = x - _START, y - _GROUND - _STANDING
        self.batch = batch = Batch(world, count, threads)
        self._states = states = np.zeros(count, _STATE)
        self._launch, self._stride = batch.routine(), batch.routine()
        self._launch.reset(states["starting"])
        self._launch.set(batch["ground"], "points", states["near"], states["starting"])
        self._launch.apply_force(batch["hull"], states["push"], where=states["starting"])
        self._plan_step(self._launch, states["starting"])
        self._stride.set(batch["ground"], "points", states["near"], states["moves_on"])
        for column, joint in enumerate(_JOINTS):
            for name in ("motor_speed", "max_torque"):
                self._stride.set(batch.joint(joint), name, states[name][:, column])
        self._plan_step(self._stride, None)

    def reset(self, worlds: NDArray[np.intp], seeds: Seeds) -> NDArray[Any]:
        observations = np.empty((len(worlds), 24), np.float32)
        _begin(self._states, worlds, seeds)
        self._launch.play()
        _observe_start(self._states, *self._centre, worlds, observations)
        return observations

    def step(self, actions: NDArray[Any]) -> Outcome:
        states, count = self._states, len(actions)
        outcome = np.empty((count, 24), np.float32), np.empty(count), np.empty(count, bool)
        _drive(states, actions)
        self._stride.play()
        _judge(states, *self._centre, *outcome)
        return outcome

    def picture(self, index: int) -> tuple[World, Camera]:
        world, heights = self.batch.world(index), self._states["heights"][index]
        camera = Camera((world["hull"].position[0] + 0.3 * WIDTH, HEIGHT / 2), SCALE, PICTURE)
        terrain = np.column_stack([_SPACING * np.arange(_CORNERS), _GROUND + heights.astype(float)])
        seen = abs(terrain[:, 0] - np.clip(camera.center[0], 0, _GOAL)) < WIDTH / 2 + 2 * _SPACING
        world.remove(world["ground"])
        fill_below(world, terrain[seen])
        for x, y in terrain[3::17]:
            plant_flag(world, x, y)
        return world, camera

    def _plan_step(self, routine: Routine, where: Any) -> None:
        batch, states = self.batch, self._states
        routine.step(DT, where)
        for name in ("position", "velocity", "angle", "angular_velocity"):
            routine.get(batch["hull"], name, states[name], where)
        for column, joint in enumerate(map(batch.joint, _JOINTS)):
            routine.get(joint, "angle", states["joint_angle"][:, column], where)
            routine.get(joint, "speed", states["joint_spin"][:, column], where)
        routine.touching(
            batch[["hull", "first shin", "second shin"]], None, states["touching"].view(bool), where
        )
        routine.met(batch["hull"], None, states["struck"], where)


def _build_world() -> World:
    world, origin = World(depth=1, sleep=False), np.array([_START, _GROUND + _STANDING])
    corners = [0, *range(_LEVEL_CORNERS, _LEVEL_CORNERS + _NEAR - 1)]
    level = [(_SPACING * corner, _GROUND) for corner in corners]
    world.add_chain(level, friction=2.5, name="ground")
    hull = world.add_polygon(
        origin + _OUTLINE, density=5, friction=0.1, group="walker", name="hull", color="#9061d4"
    )
    for leg, offset, color in (("first", 0.05, "#e066a6"), ("second", -0.05, "#ee5a36")):
        above, top = hull, origin - (0, _HIP_DOWN)
        for part, joint, width, angle, low, high in (
            ("thigh", "hip", 1.0, _THIGH, -0.8 - _THIGH - offset, 1.1 - _THIGH - offset),
            ("shin", "knee", 0.8, _THIGH + _KNEE, -1.6 - _KNEE, -0.1 - _KNEE),
        ):
            half = turned(0, -_LEG_LENGTH / 2, angle)
            limb = world.add_box(
                top + half,
                (width * _LEG_WIDTH, _LEG_LENGTH),
                angle=angle,
                density=1,
                friction=0.2,
                group="walker",
                name=f"{leg} {part}",
                color=color,
            )
            world.add_hinge(
                above, limb, top, limits=(low, high), max_torque=0, name=f"{leg} {joint}"
            )
            above, top = limb, top + 2 * half
    return prime(world, 10)


@inline
def _make_terrain(state: Any) -> None:
    """The slope wanders, and is drawn back to the start's level. Every few corners it rests."""
    height = slope = 0.0
    next_rest = _LEVEL_CORNERS
    for corner in range(_CORNERS):
        if corner == next_rest:
            next_rest += math.floor(uniform(state, 5, 10))
        elif corner > _LEVEL_CORNERS:
            slope = 0.8 * slope - 0.01 * np.sign(height) + uniform(state, -1, 1) / SCALE
            height += slope
        state.heights[corner] = height


@inline
def _lay_ground(state: Any, first: int) -> None:
    """The level start is one segment."""
    state.first_near = first
    for corner in range(first, first + _NEAR):
        state.near[corner - first, 0] = _SPACING * corner * (corner >= _LEVEL_CORNERS)
        state.near[corner - first, 1] = _GROUND + state.heights[corner]


@rule
def _begin(states: Any, worlds: Any, seeds: Any) -> None:
    for index in range(len(worlds)):
        state = states[worlds[index]]
        sow(state, seeds[index])
        _make_terrain(state)
        _lay_ground(state, _LEVEL_CORNERS - 1)
        state.starting = True
        state.push[0] = uniform(state, -_FIRST_PUSH, _FIRST_PUSH)


@rule
def _drive(states: Any, actions: Any) -> None:
    for world in range(len(states)):
        state = states[world]
        for joint in range(4):
            state.motor_speed[joint] = _SPEEDS[joint] * np.sign(actions[world, joint])
            state.max_torque[joint] = _TORQUE * min(abs(actions[world, joint]), 1.0)
        first = min(
            max(round(state.position[0] / _SPACING) - _NEAR // 2, _LEVEL_CORNERS - 1),
            _CORNERS - _NEAR,
        )
        state.moves_on = abs(first - state.first_near) >= _SLACK
        if state.moves_on:
            _lay_ground(state, first)


@inline
def _lidar(state: Any, x: float, y: float, beam: int) -> float:
    """The share of its range that a beam goes. All point down, and none backwards."""
    across, up = _RANGE * _BEAMS[beam, 0], _RANGE * _BEAMS[beam, 1]
    last = min(math.floor((x + across) / _SPACING), _CORNERS - 2)
    for corner in range(max(math.floor(x / _SPACING), 0), last + 1):
        left, height = _SPACING * corner - x, _GROUND + state.heights[corner] - y
        rise = np.float64(state.heights[corner + 1]) - state.heights[corner]
        if across * (height + rise) >= up * (left + _SPACING):  # that corner is not below it
            share = (height * _SPACING - left * rise) / (up * _SPACING - across * rise)
            return share if 0 <= share < 1 else 1.0
    return 1.0


@inline
def _observe(state: Any, centre_x: float, centre_y: float, observations: Any, row: int) -> float:
    """Returns the x of the hull's origin."""
    angle = state.angle + _LEAD * state.angular_velocity
    sine, cosine = math.sin(angle), math.cos(angle)
    x = state.position[0] + _LEAD * state.velocity[0] - cosine * centre_x + sine * centre_y
    y = state.position[1] + _LEAD * state.velocity[1] - sine * centre_x - cosine * centre_y
    observations[row, 0], observations[row, 1] = angle, 2 * DT * state.angular_velocity
    observations[row, 2] = 0.3 * DT * WIDTH * state.velocity[0]
    observations[row, 3] = 0.3 * DT * HEIGHT * state.velocity[1]
    for joint in range(4):
        column, spin = 4 + 2 * joint + joint // 2, state.joint_spin[joint]
        observations[row, column] = state.joint_angle[joint] + _LEAD * spin + _ANGLES[joint]
        observations[row, column + 1] = spin / _SPEEDS[joint]
    observations[row, 8], observations[row, 13] = state.touching[1], state.touching[2]
    for beam in range(len(_BEAMS)):
        observations[row, 14 + beam] = _lidar(state, x, y, beam)
    state.shaping = 130 * x / SCALE - 5 * abs(angle)
    return x


@rule
def _observe_start(
    states: Any, centre_x: float, centre_y: float, worlds: Any, observations: Any
) -> None:
    for index in range(len(worlds)):
        states[worlds[index]].starting = False
        _observe(states[worlds[index]], centre_x, centre_y, observations, index)


@rule
def _judge(
    states: Any, centre_x: float, centre_y: float, observations: Any, rewards: Any, ended: Any
) -> None:
    for world in range(len(states)):
        state, before = states[world], states[world].shaping
        x = _observe(state, centre_x, centre_y, observations, world)
        reward = state.shaping - before
        for joint in range(4):
            reward -= 0.00035 * state.max_torque[joint]
        fallen = state.touching[0] or state.struck or x < 0
        rewards[world], ended[world] = -100.0 if fallen else reward, fallen or x > _GOAL
