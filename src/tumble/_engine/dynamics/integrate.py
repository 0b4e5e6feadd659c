"""The stages that take every awake body: planning its path, and moving it to the end of it."""

from tumble._engine.collision.proxies import cover_path_in, finish_covering, prefetch_body
from tumble._engine.dynamics.islands import start_island
from tumble._engine.dynamics.paths import measure_path, move_to, plan_flight
from tumble._engine.dynamics.sleep import note_calm
from tumble._engine.gravity import total_energy_of
from tumble._engine.periodic import wrap_round, wrap_width
from tumble._engine.plane import extent
from tumble._engine.policy import SAND_GROUP
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.ledger import post
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.state import DYNAMIC, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, vec
from tumble._jit.memory import prefetch

_OVERFLOW = 1e150  # its square must be finite
_BODIES = 128  # in a chunk


@kernel
def plan_flights(state: State) -> bool:
    """Says whether they are all finite."""
    parallel_for(state, _plan, partition(state, 0, state.awake.count, _BODIES))
    finish_covering(state)
    state.planned = state.awake.count
    return _all_finite(state)


@kernel
def _plan(state: State, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch_body(state, slot)
        index = state.awake[slot]
        body = state.bodies[index]
        start_island(state, body, slot)
        plan_flight(state, body)
        if not body.held:
            body.predicted_acceleration = body.acceleration
        turn = body.angle + state.tick * (body.angular_velocity + body.angular_acceleration)
        motion = measure_path(body, state.tick)
        if motion + extent(body.position) + abs(turn) < _OVERFLOW:
            state.islands[slot].spare = cover_path_in(state, chunk, index, motion)
        else:
            chunk.culprit = index


@inline
def _all_finite(state: State) -> bool:
    for chunk in state.chunks:
        if chunk.culprit:
            state.culprit = chunk.culprit
            return False
    return True


@inline
def replan_flights(state: State, first: int) -> None:
    for slot in range(first, state.awake.count):
        plan_flight(state, state.bodies[state.awake[slot]])


@kernel
def settle_paths(state: State) -> None:
    """After the solve: measure each path as it now is, and see that the boxes still hold it."""
    parallel_for(state, _settle, partition(state, 0, state.awake.count, _BODIES))
    state.farthest = 0.0
    for chunk in state.chunks:
        state.farthest = larger(state.farthest, chunk.farthest)
    finish_covering(state)


@kernel
def _settle(state: State, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch(state.bodies[state.awake[min(slot + 14, chunk.end - 1)]], 4)
        body, member = state.bodies[state.awake[slot]], state.islands[slot]
        body.held, body.substep_group = (
            member.pushed,
            0 if member.substep_group == SAND_GROUP else member.substep_group,
        )
        body.jammed = body.unjoined = False
        if not body.held:
            body.predicted_acceleration = body.acceleration
        planned, deviation = body.travel, body.deviation
        motion = measure_path(body, state.tick)
        chunk.farthest = larger(chunk.farthest, motion)
        if not extent(body.travel - planned) + body.deviation - deviation < member.spare:
            cover_path_in(state, chunk, state.awake[slot], motion)


@kernel
def move_bodies(state: State) -> bool:
    """Says whether they are all finite."""
    parallel_for(state, _move, partition(state, 0, state.awake.count, _BODIES))
    for chunk in state.chunks:
        post(chunk.ledger, state.ledger)
    return _all_finite(state)


@kernel
def _move(state: State, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch(state.bodies[state.awake[min(slot + 10, chunk.end - 1)]], 6)
        body = state.bodies[state.awake[slot]]
        body.slack -= extent(body.travel) + body.deviation
        move_to(state, body, state.tick, chunk.ledger)
        if wrap_width(state) and body.kind == DYNAMIC and not body.joint_count:
            body.slack *= state.wrap.x <= body.position.x < state.wrap.y
            weighing = body.mass * (1 - body.buoyancy)
            body.position = wrap_round(state, body.position, weighing, chunk.ledger)
        body.booked_energy = total_energy_of(state, body)
        body.clock, body.rounds, body.losses, body.version = 0.0, 0, 0, 0
        if state.remaining == state.tick:
            body.step_force, body.step_torque = vec(0.0, 0.0), 0.0
        if slot < state.islands.count:
            note_calm(state, body, state.islands[slot])
        if not extent(body.position) + extent(body.velocity) + abs(body.angle) < _OVERFLOW:
            chunk.culprit = state.awake[slot]
