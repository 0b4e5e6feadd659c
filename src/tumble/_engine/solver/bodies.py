"""The solver's passes over the bodies."""

from tumble._engine.air.drag import coast
from tumble._engine.constraints.linkage import velocity_lanes
from tumble._engine.dynamics.moments import note_felt
from tumble._engine.dynamics.paths import (
    applied_acceleration,
    applied_angular_acceleration,
    straighten,
)
from tumble._engine.dynamics.rebound import note_rebound
from tumble._engine.plane import dot, rotate
from tumble._engine.types.data import DYNAMIC
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import IDLE, Block, SolverBody
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, pack, vec
from tumble._jit.memory import clear, prefetch


@kernel
def start_bodies(sim: Sim, block: Block) -> None:
    zero, unturned = pack(0.0, 0.0, 0.0, 0.0), pack(1.0, 0.0, 0.0, 0.0)
    substep, last = block.timing.substep, block.bodies.count - 1
    clear(block.bodies[IDLE])
    clear(block.extras[IDLE])
    block.bodies[IDLE].turned = unturned
    for index in range(1, last + 1):
        prefetch(sim.bodies[block.body_refs[min(index + 10, last)].body], 5)
        solver_body, extra, body_ref = (
            block.bodies[index],
            block.extras[index],
            block.body_refs[index],
        )
        body = sim.bodies[body_ref.body]
        linear, angular = body.acceleration, body.angular_acceleration
        if body.kind == DYNAMIC:
            linear = applied_acceleration(sim, body, sim.tick)
            angular = applied_angular_acceleration(sim, body)
        applied = pack(linear.x, linear.y, angular, 0.0)
        velocity = velocity_lanes(body)
        if sim.any_whirls:
            inwards = sim.moments[body.slot].inwards
            velocity, applied = velocity + (0.5 * sim.tick) * inwards, applied - inwards
        solver_body.velocity = extra.since = velocity
        extra.applied = applied
        if block.with_sand:
            sim.rebounds[body.slot].from_sand, sim.rebounds[body.slot].calmed = zero, False
        block.has_drag |= body.drag_rate > 0
        gained = coast(body.drag_rate, 0.5 * substep)[0]
        decay, weight = larger(1 - body.drag_rate * gained, 0.0), gained / substep
        solver_body.decay, solver_body.weight = (
            pack(decay, decay, 1.0, 0.0),
            pack(weight, weight, 0.5, 0.0),
        )
        solver_body.moved, solver_body.turned, body_ref.pushed = zero, unturned, False


@inline
def restart_kicks(block: Block) -> None:
    substep = block.timing.substep
    for index in range(block.bodies.count):
        solver_body = block.bodies[index]
        solver_body.kick, solver_body.coasting = (
            substep * block.extras[index].applied,
            solver_body.velocity,
        )


@inline
def _half_kick(solver_body: SolverBody) -> Lanes:
    return solver_body.decay * solver_body.velocity + solver_body.weight * solver_body.kick


@kernel
def first_half_kick(_sim: Sim, block: Block) -> None:
    """What the last pass changed becomes part of the kick."""
    for solver_body in block.bodies:
        solver_body.kick += solver_body.velocity - solver_body.coasting
        solver_body.velocity = solver_body.coasting = _half_kick(solver_body)


@inline
def prefetch_bodies(block: Block) -> None:
    for solver_body in block.bodies:
        prefetch(solver_body, 2)


@kernel
def move_and_kick(block: Block, turning: bool) -> None:
    substep = block.timing.substep
    for solver_body in block.bodies:
        solver_body.moved += substep * solver_body.velocity
        if turning:
            _turn(solver_body, 0.5 * substep * solver_body.velocity.z)
        correction = solver_body.velocity - solver_body.coasting
        solver_body.velocity = solver_body.coasting = _half_kick(solver_body)
        solver_body.kick += correction


@inline
def _turn(solver_body: SolverBody, half: float) -> None:
    tangent = half * (1 + half * half * (1 / 3 + half * half * (2 / 15)))
    step = vec(1 - tangent * tangent, 2 * tangent) * (1 / (1 + tangent * tangent))
    turned = rotate(step, vec(solver_body.turned.x, solver_body.turned.y))
    solver_body.turned = pack(turned.x, turned.y, 0.0, 0.0)


@kernel
def finish_bodies(sim: Sim, block: Block) -> None:
    per_second, last = 1 / sim.tick, block.bodies.count - 1
    for index in range(1, last + 1):
        prefetch(sim.bodies[block.body_refs[min(index + 10, last)].body], 4)
        solver_body, body_ref = block.bodies[index], block.body_refs[index]
        body = sim.bodies[body_ref.body]
        if body_ref.pushed and body.kind == DYNAMIC:
            applied, left = block.extras[index].applied, solver_body.velocity  # maybe singles
            free = velocity_lanes(body) + sim.tick * pack(applied.x, applied.y, applied.z, 0.0)
            end = pack(left.x, left.y, left.z, 0.0)
            if sim.any_whirls:
                turned = sim.tick * sim.moments[body.slot].inwards
                free, end = free + turned, end + 0.5 * turned
            if block.on_floor and body.floor_friction:  # which was only a guess
                give = pack(body.inverse_mass, body.inverse_mass, body.inverse_inertia, 0.0)
                free -= sim.tick * give * (body.floor_load if body.held else body.floor_force)
                rubbed = block.extras[index].rubbed
                free += pack(rubbed.x, rubbed.y, rubbed.z, 0.0)
            if block.with_sand:
                free += sim.rebounds[body.slot].from_sand
            if sim.active.count:
                note_rebound(sim, body, free, end)
            straighten(body)
            velocity = vec(end.x, end.y)
            mean = per_second * vec(solver_body.moved.x, solver_body.moved.y)
            member = sim.islands[body.slot]
            member.pushed = True
            if member.measured:
                note_felt(sim, body, member, end - free)
            body.predicted_acceleration = (velocity - body.velocity) * per_second
            body.velocity, body.angular_velocity = velocity, solver_body.velocity.z
            body.drift = mean - velocity
            body.angular_drift = per_second * solver_body.moved.z - solver_body.velocity.z
            if block.has_drag:
                power = dot(mean - sim.wind, mean)
                block.ledger.drag += body.mass * body.drag_rate * power * sim.tick
