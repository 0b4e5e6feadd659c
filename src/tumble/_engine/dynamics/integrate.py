"""The stages that take every awake body: planning its path, and moving it to the end of it."""

import math

from tumble._engine.collision.proxies import cover_path_in, finish_covering, prefetch_body
from tumble._engine.dynamics.islands import start_island
from tumble._engine.dynamics.paths import measure_path, move_to, plan_flight, replan_flight
from tumble._engine.dynamics.ramps import end_ramp
from tumble._engine.dynamics.sleep import note_calm
from tumble._engine.gravity import total_energy_of
from tumble._engine.periodic import wrap_round, wrap_width
from tumble._engine.plane import extent
from tumble._engine.policy import is_piled
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.data import DYNAMIC, KINEMATIC, NONE
from tumble._engine.types.ledger import post
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SAND_GROUP, SINGLE_SHIFT
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, vec
from tumble._jit.memory import prefetch

_OVERFLOW = 1e150  # its square must be finite
_BODIES = 128  # in a chunk


@kernel
def plan_flights(sim: Sim) -> bool:
    """Says whether they are all finite."""
    parallel_for(sim, _plan, partition(sim, 0, sim.awake.count, _BODIES))
    finish_covering(sim)
    sim.planned = sim.awake.count
    return _all_finite(sim)


@kernel
def _plan(sim: Sim, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch_body(sim, slot)
        index = sim.awake[slot]
        body = sim.bodies[index]
        start_island(sim, body, slot)
        plan_flight(sim, body)
        if not body.held:
            body.predicted_acceleration = body.acceleration
        turn = body.angle + sim.tick * (body.angular_velocity + body.angular_acceleration)
        motion = measure_path(body, sim.tick)
        if motion + extent(body.position) + abs(turn) < _OVERFLOW:
            sim.islands[slot].spare = cover_path_in(sim, chunk, index, motion)
        else:
            chunk.culprit = index


@inline
def _all_finite(sim: Sim) -> bool:
    for chunk in sim.chunks:
        if chunk.culprit:
            sim.culprit = chunk.culprit
            return False
    return True


@inline
def replan_flights(sim: Sim, first: int) -> None:
    for slot in range(first, sim.awake.count):
        replan_flight(sim, sim.bodies[sim.awake[slot]])


@kernel
def settle_paths(sim: Sim) -> None:
    """After the solve: measure each path as it now is, and see that the boxes still hold it."""
    parallel_for(sim, _settle, partition(sim, 0, sim.awake.count, _BODIES))
    sim.farthest = 0.0
    for chunk in sim.chunks:
        sim.farthest = larger(sim.farthest, chunk.farthest)
    finish_covering(sim)


@kernel
def _settle(sim: Sim, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch(sim.bodies[sim.awake[min(slot + 14, chunk.end - 1)]], 4)
        body, member = sim.bodies[sim.awake[slot]], sim.islands[slot]
        body.held, body.substep_group = member.pushed, member.substep_group
        if member.substep_group == SAND_GROUP:
            body.substep_group = max(sim.bed.body_rank, 0)
        body.jammed = body.unjoined = body.placed = False
        island = sim.islands[member.parent]
        body.direct, body.batched = island.direct, member.block != NONE and body.kind == DYNAMIC
        body.coasting &= island.coasts
        body.piled = body.batched and is_piled(body, island)
        if island.direct:  # it has no path until its first substep
            body.held, body.end, body.leader = True, 0.0, NONE
            continue
        member.rounded = body.batched and sim.blocks[member.block].shift == SINGLE_SHIFT
        body.jerked = False
        if not body.held:
            body.predicted_acceleration = body.acceleration
        planned, deviation = body.travel, body.deviation
        motion = measure_path(body, sim.tick)
        chunk.farthest = larger(chunk.farthest, motion)
        if not extent(body.travel - planned) + body.deviation - deviation < member.spare:
            cover_path_in(sim, chunk, sim.awake[slot], motion)


@kernel
def move_bodies(sim: Sim) -> bool:
    """Says whether they are all finite."""
    parallel_for(sim, _move, partition(sim, 0, sim.awake.count, _BODIES))
    for chunk in sim.chunks:
        post(chunk.ledger, sim.ledger)
    return _all_finite(sim)


@kernel
def _move(sim: Sim, chunk: Chunk) -> None:
    for slot in range(chunk.first, chunk.end):
        prefetch(sim.bodies[sim.awake[min(slot + 10, chunk.end - 1)]], 6)
        body = sim.bodies[sim.awake[slot]]
        body.slack -= extent(body.travel) + body.deviation
        move_to(sim, body, sim.tick, chunk.ledger)
        if wrap_width(sim) and body.kind == DYNAMIC and not body.joint_count:
            body.slack *= sim.wrap.x <= body.position.x < sim.wrap.y
            weighing = body.mass * (1 - body.buoyancy)
            body.position = wrap_round(sim, body.position, weighing, chunk.ledger)
        body.booked_energy = total_energy_of(sim, body)
        if body.direct:
            body.end = math.inf
        if body.version:  # or its losses are none, and in a cache line that need not be loaded
            body.losses = 0.0
        body.clock, body.rounds, body.version = 0.0, 0, 0
        if sim.remaining == sim.tick:
            body.step_force, body.step_torque = vec(0.0, 0.0), 0.0
            if body.kind == KINEMATIC and not sim.to_come:
                end_ramp(body)
        if slot < sim.islands.count:
            note_calm(sim, body, sim.islands[slot])
        if not extent(body.position) + extent(body.velocity) + abs(body.angle) < _OVERFLOW:
            chunk.culprit = sim.awake[slot]
