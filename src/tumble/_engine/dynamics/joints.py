"""Keep track of joints: who has which, which are awake, and which break."""

from tumble._engine.constraints.joint import has_twin, measure
from tumble._engine.constraints.junctions import is_junction, note_hold
from tumble._engine.dynamics.joint_frequencies import sets_frequency
from tumble._engine.dynamics.refs import list_if_solved, note_ends
from tumble._engine.events import note_break
from tumble._engine.joint_graph import across_joint, can_break, next_joint
from tumble._engine.plane import length
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.runtime.parts import LINKAGES, MECHANISMS
from tumble._engine.types.data import (
    ANCHOR,
    ANGLE,
    DYNAMIC,
    EQUAL,
    MOTOR,
    NONE,
    POINT,
    SPAN,
    SPRING,
    TERM,
    Constraint,
)
from tumble._engine.types.scratch import (
    ANGLE_CONSTRAINT,
    AXIS_CONSTRAINT,
    POINT_CONSTRAINT,
    UNSOLVED,
    Chunk,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, vec
from tumble._jit.memory import prefetch
from tumble._jit.parts import part_of
from tumble._jit.rows import append


@kernel
def relink_joints(sim: Sim) -> None:
    """Rebuild the lists of bodies that gained or lost a joint, which all have `refilter` set."""
    for index in sim.edited:
        body = sim.bodies[index]
        if body.refilter:
            body.first_joint, body.joint_count = NONE, 0
            body.holds = body.claims = 0.0
    for index in range(sim.constraints.count):
        constraint = sim.constraints[index]
        a, b = sim.bodies[constraint.a], sim.bodies[constraint.b]
        if constraint.alive > constraint.idle and (a.refilter or b.refilter):
            sim.breakable |= can_break(constraint)
            if a.refilter:
                constraint.next_at_a, a.first_joint = a.first_joint, 2 * index
                a.joint_count += 1
            if b.refilter:
                constraint.next_at_b, b.first_joint = b.first_joint, 2 * index + 1
                b.joint_count += 1
            if (constraint.kind != ANGLE and constraint.role < MOTOR) or constraint.role == TERM:
                _note_holds(sim, constraint)
    sim.bodies[ANCHOR].first_joint = NONE
    sim.joints_changed, sim.has_new_joints = False, True


@inline
def _note_holds(sim: Sim, joint: Constraint) -> None:
    a, b = sim.bodies[joint.a], sim.bodies[joint.b]
    for side in range(2):
        body = b if side else a
        if body.refilter and body.kind == DYNAMIC:
            note_hold(joint, a, b, side == 0)
            sim.has_junctions |= is_junction(body)


@part_of(MECHANISMS)
def update_joints(sim: Sim) -> int:
    """Give each constraint its ref, after those of the contacts. Returns how many are solved."""
    first, before = sim.refs.count, sim.solved.count
    parallel_for(sim, _look_at_joints, partition(sim, 0, sim.constraints.count, 512))
    for place in range(first, first + sim.constraints.count):
        if sim.refs[place].has_twin:
            sim.refs[first + sim.constraints[place - first].sibling].kind = UNSOLVED
    for place in range(first, first + sim.constraints.count):
        list_if_solved(sim, place)
    return sim.solved.count - before


@kernel
def _look_at_joints(sim: Sim, chunk: Chunk) -> None:
    for index in range(chunk.first, chunk.end):
        prefetch(sim.constraints[min(index + 32, chunk.end - 1)], 1)
        soon = sim.constraints[min(index + 12, chunk.end - 1)]
        prefetch(sim.bodies[soon.b], 2)
        if soon.kind == ANGLE:
            prefetch(sim.bodies[soon.b], 4)
        constraint, ref = sim.constraints[index], sim.refs[sim.refs.count + index]
        a, b = sim.bodies[constraint.a], sim.bodies[constraint.b]
        ref.source, ref.a, ref.b, ref.kind = index, constraint.a, constraint.b, UNSOLVED
        ref.has_twin = False
        if (
            not (constraint.alive > constraint.idle and (a.awake or b.awake))
            or constraint.role == TERM
        ):
            continue
        kind = ANGLE_CONSTRAINT if constraint.kind == ANGLE else AXIS_CONSTRAINT
        ref.kind = POINT_CONSTRAINT if constraint.kind == POINT else kind
        note_ends(ref, a, b)
        ref.has_twin = has_twin(sim, constraint)
        ref.sets_frequency = sets_frequency(constraint, a, b) or (
            ref.has_twin and sim.constraints[constraint.sibling].load.x > 0
        )


@part_of(MECHANISMS)
def break_joints(sim: Sim) -> None:
    for owner in range(sim.constraints.count if sim.breakable else 0):
        first = sim.constraints[owner]
        if not (first.alive and first.owner == owner) or not can_break(first):
            continue
        force = mean_force = vec(0.0, 0.0)
        torque, mean_torque, index = 0.0, 0.0, owner
        while index != NONE:
            part = sim.constraints[index]
            force, mean_force = force + part.force, mean_force + part.mean_force
            torque, mean_torque, index = (
                torque + part.torque,
                mean_torque + part.mean_torque,
                part.sibling,
            )
        if (
            larger(length(force), length(mean_force)) > first.break_force
            or larger(abs(torque), abs(mean_torque)) > first.break_torque
        ):
            _snap(sim, owner)
    if sim.has_linkages and sim.joints_changed:
        _break_loose_gears(sim)


@part_of(LINKAGES)
def _break_loose_gears(sim: Sim) -> None:
    """Those whose hinge or slider has gone."""
    for term in sim.constraints:
        if term.alive > term.idle and term.role == TERM and term.kind != SPAN:
            held, edge = False, sim.bodies[term.b].first_joint
            while edge != NONE:
                other = sim.constraints[edge >> 1]
                held |= other.alive and other.role == EQUAL and across_joint(sim, edge) == term.a
                edge = next_joint(sim, edge)
            if not held:
                _snap(sim, term.owner)


@inline
def _snap(sim: Sim, owner: int) -> None:
    note_break(sim, owner)
    sim.constraints[owner].broken_at = sim.time
    before, index = spring_energy(sim), owner
    while index != NONE:
        part = sim.constraints[index]
        part.alive, index = False, part.sibling
        for side in range(2):
            end = part.b if side else part.a
            sim.bodies[end].unjoined = sim.bodies[end].refilter = True
            mark_edited(sim, end)
    sim.ledger.impacts += before - spring_energy(sim)
    sim.joints_changed = True
    sim.broken += 1


@inline
def mark_edited(sim: Sim, index: int) -> None:
    if not sim.bodies[index].edited:
        sim.bodies[index].edited = True
        append(sim.edited, index)


@kernel
def spring_energy(sim: Sim) -> float:
    energy = 0.0
    for index in range(sim.constraints.count if sim.springs else 0):
        spring = sim.constraints[index]
        if spring.alive > spring.idle and spring.role == SPRING and not spring.max_force:
            stretch = measure(spring, sim.bodies[spring.a], sim.bodies[spring.b]).value
            energy += 0.5 * spring.stiffness * stretch**2
    return energy
