"""Angular damping, and friction with the floor of a world that is seen from above."""

import math

from tumble._engine.air.drag import coast
from tumble._engine.plane import length
from tumble._engine.runtime.parts import FLOOR
from tumble._engine.types.data import DYNAMIC, Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller, vec
from tumble._jit.parts import part_of

_LEVER = 2 * math.sqrt(2) / 3  # the mean lever of the friction under a disc, in radii of gyration


@part_of(FLOOR)
def rub_all(sim: Sim) -> None:
    for index in sim.awake:
        body = sim.bodies[index]
        if body.kind == DYNAMIC:
            _damp_spin(sim, body)
            rub(sim, body, sim.tick)


@part_of(FLOOR)
def rub_cluster(sim: Sim) -> None:
    """Anew, after an impact has changed the bodies' velocities."""
    for index in sim.cluster:
        body = sim.bodies[index]
        if body.clock < sim.tick:
            rub(sim, body, sim.tick - body.clock)


@inline
def most_twist(body: Body) -> float:
    return _LEVER * body.floor_friction * math.sqrt(body.mass * body.inertia)


@inline
def _torque(body: Body) -> float:
    return (body.torque + body.step_torque) * (body.inverse_inertia > 0)


@inline
def _damp_spin(sim: Sim, body: Body) -> None:
    faded = coast(body.angular_damping, sim.tick)[0] / sim.tick
    slowing = body.angular_damping * body.inertia * body.angular_velocity
    damping = (_torque(body) - slowing) * faded - _torque(body)
    body.drag = pack(0.0, 0.0, damping, 0.0) + (1.0 * sim.has_water) * body.drag


@kernel
def rub(sim: Sim, body: Body, time: float) -> None:
    """The force that would leave it at rest after that `time`, as far as Coulomb's law allows."""
    pull = (1 - body.buoyancy) * sim.gravity + (body.force + body.step_force) / body.mass
    if body.held and body.batched:  # what pushed it in the pile's last tick will again
        pull = body.predicted_acceleration - vec(body.floor_force.x, body.floor_force.y) / body.mass
    stopping = -(body.velocity / time + pull)
    if length(stopping) > body.floor_friction:  # it slides on, so against its mean velocity
        stopping -= body.velocity / time
    stopping *= smaller(body.floor_friction / (length(stopping) + 1e-300), 1.0)
    most = most_twist(body)
    turning = body.inertia * body.angular_velocity / time + _torque(body) + body.drag.z
    twist = larger(smaller(-turning, most), -most)
    body.floor_force = pack(body.mass * stopping.x, body.mass * stopping.y, twist, 0.0)
