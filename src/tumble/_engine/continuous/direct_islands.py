"""Islands of the direct solver, each of whose substeps is an event among the impacts.

The members of one are a linked list from its `leader`. They have paths until their `end`.
"""

import math

from tumble._engine.breadth import add_to_cluster
from tumble._engine.collision.broad_phase import pair_up_moved
from tumble._engine.collision.proxies import cover_path
from tumble._engine.continuous.prediction import predict, predict_along_contacts
from tumble._engine.continuous.toi_queue import cancel, propose_substep
from tumble._engine.direct.substep import take_substep
from tumble._engine.dynamics.paths import catch_up, measure_path, replan_flight, straighten
from tumble._engine.dynamics.sleep import wake
from tumble._engine.following import follow_cluster
from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.plane import extent, length
from tumble._engine.policy import HEMMED_IN, crowded_until, has_effort_left
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import DYNAMIC, KINEMATIC, LINK, NONE, TERM, Body, Constraint
from tumble._engine.types.direct import FEW_BODIES, MOST_DIRECT
from tumble._engine.types.ledger import post_share
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec
from tumble._jit.memory import clear, copy
from tumble._jit.parts import part_of

_NO_TIME = 1e-9  # of a tick


@inline
def is_under_way(body: Body) -> bool:
    return body.direct and body.end < math.inf and body.leader != NONE


@kernel
def flood(sim: Sim, one: int, other: int, most_loose: int) -> bool:
    """List two bodies in `sim.cluster` with all that holds them, unless that is too much."""
    sim.cluster.count, most = 0, MOST_DIRECT + sim.in_rows
    add_to_cluster(sim, one)
    add_to_cluster(sim, other)
    for index in sim.cluster:
        body = sim.bodies[index]
        most_loose -= body.joint_count == 0
        if sim.cluster.count > most or most_loose < 0 or body.batched:
            for listed in sim.cluster:
                sim.bodies[listed].in_cluster = False
            return False
        edge = body.first_joint
        while edge != NONE:
            add_to_cluster(sim, across_joint(sim, edge))
            edge = next_joint(sim, edge)
        edge = body.first_edge
        while edge != NONE:
            if sim.contacts[edge >> 1].solved:
                add_to_cluster(sim, sim.edges[edge].body)
            edge = sim.edges[edge].next
        if is_under_way(body):
            add_to_cluster(sim, body.leader)
            add_to_cluster(sim, body.leader if body.next_member == NONE else body.next_member)
    return True


@part_of(PILES)
def is_in_crowd(sim: Sim, index: int) -> bool:
    """Whether a loose body is hemmed in by more than a few others. It then stays so for a while."""
    body = sim.bodies[index]
    if body.kind != DYNAMIC or body.joint_count or body.pair_count <= HEMMED_IN:
        return False
    if sim.time < body.crowded_until:
        return True
    sim.cluster.count = 0
    add_to_cluster(sim, index)
    for near in sim.cluster:
        edge = sim.bodies[near].first_edge
        while edge != NONE and sim.cluster.count <= FEW_BODIES:
            if not sim.bodies[sim.edges[edge].body].joint_count:
                add_to_cluster(sim, sim.edges[edge].body)
            edge = sim.edges[edge].next
    for near in sim.cluster:
        sim.bodies[near].in_cluster = False
    if sim.cluster.count > FEW_BODIES:
        body.crowded_until = crowded_until(sim, body)
    return sim.cluster.count > FEW_BODIES


@inline
def start_tick(sim: Sim, root: int) -> None:
    flood(sim, root, root, sim.bodies.count)
    for index in sim.cluster:
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            joint = sim.constraints[edge >> 1]
            joint.mean_force, joint.mean_torque = vec(0.0, 0.0), 0.0
            edge = next_joint(sim, edge)
    advance_cluster(sim, 0.0, NONE, False)


@inline
def resume(sim: Sim, leader: int, time: float) -> None:
    sim.cluster.count = 0
    while leader != NONE:
        add_to_cluster(sim, leader)
        leader = sim.bodies[leader].next_member
    advance_cluster(sim, time, NONE, False)


@inline
def finish_early(body: Body, time: float) -> None:
    """It is struck apart from its island, whose other bodies go on feeling it until their `end`.

    So that momentum is kept, it takes the rest of its own share at once.
    """
    body.velocity += (body.end - time) * body.acceleration
    body.angular_velocity += (body.end - time) * body.angular_acceleration
    body.advanced += body.acceleration
    straighten(body)


@inline
def cut_short(sim: Sim, leader: int, time: float) -> None:
    """Take back from the ledger and the joints the part of a substep that will not happen."""
    body = sim.bodies[leader]
    if time < body.end and body.clock < body.end:
        left = (body.end - time) / (body.end - body.clock)
        post_share(sim.accounts[leader], -left, sim.ledger)
        sim.ledger.impacts += left * (1 - left) * body.early_loss
        if sim.constraints.count:
            _take_back_impulses(sim, leader, (body.end - time) / sim.smoothed_dt)


@inline
def _take_back_impulse(sim: Sim, joint: Constraint, share: float) -> None:
    if joint.role != LINK and joint.role != TERM:
        joint.mean_force -= share * joint.force
        joint.mean_torque -= share * joint.torque
    elif joint.role == TERM and joint.sibling == NONE:  # a linkage's head keeps only the sizes
        head = sim.constraints[joint.owner]
        head.mean_force -= vec(share * length(joint.force), 0.0)
        head.mean_torque -= share * abs(joint.torque)


@inline
def _take_back_impulses(sim: Sim, member: int, share: float) -> None:
    """Or the next substep would count a standing load again, and might break its joint."""
    while member != NONE:
        edge = sim.bodies[member].first_joint
        while edge != NONE:
            if edge & 1 or sim.bodies[across_joint(sim, edge)].kind != DYNAMIC:  # once for each
                _take_back_impulse(sim, sim.constraints[edge >> 1], share)
            edge = next_joint(sim, edge)
        member = sim.bodies[member].next_member


@inline
def _take_from_all(sim: Sim, momentum: Vec) -> None:
    """That of a substep which was finished early, and is now cut short.

    The body that had it has passed it on, and might only be flung if it alone gave it back.
    """
    mass = 0.0
    for index in sim.cluster:
        mass += sim.bodies[index].mass
    for index in sim.cluster:
        sim.bodies[index].velocity -= momentum * (1 / mass)


@kernel
def advance_cluster(sim: Sim, time: float, contact: int, struck: bool) -> None:
    """Bring the bodies in `sim.cluster` to `time`, and give them their next substep's paths."""
    until, rounds, unearned = math.inf, 0.0, vec(0.0, 0.0)
    for index in sim.cluster:
        body = sim.bodies[index]
        wake(sim, index)
        body.coasting = False
        if is_under_way(body) and body.leader == index:
            cut_short(sim, index, time)
        if body.clock < time:
            body.slack = 0.0
            catch_up(sim, body, time)
        if is_under_way(body):
            unearned += (body.mass * larger(body.end - time, 0.0)) * body.advanced
        edge = body.first_joint
        while edge != NONE:
            other = sim.bodies[across_joint(sim, edge)]
            if other.kind == KINEMATIC and other.awake and other.clock < time:
                catch_up(sim, other, time)
            edge = next_joint(sim, edge)
        cancel(sim, index)
        until, rounds = smaller(until, sim.tick), larger(rounds, body.rounds)
    if extent(unearned):
        _take_from_all(sim, unearned)
    sim.hurried = not has_effort_left(sim, rounds, sim.cluster.count)
    account, end = sim.accounts[sim.cluster[0]], until
    goes_on = until - time > _NO_TIME * sim.smoothed_dt
    if goes_on:
        follow_cluster(sim)
        substep = take_substep(sim, time, until - time, contact, struck, account)
        follow_cluster(sim)
        end = until if substep == until - time else time + substep
    _hand_out_paths(sim, time, end, goes_on)
    paired = pair_up_moved(sim)
    for index in sim.cluster:
        if not goes_on:  # the next tick starts with it
            break
        if paired and sim.bodies[index].direct:
            predict_along_contacts(sim, index, time)
        else:
            predict(sim, index, time)
    for index in sim.cluster:
        sim.bodies[index].in_cluster = False
        propose_substep(sim, index)


@inline
def _hand_out_paths(sim: Sim, time: float, end: float, solved: bool) -> None:
    """A body that nothing held goes back to free flight."""
    leader = last = NONE
    for place in range(sim.cluster.count):
        index = sim.cluster[place]
        body = sim.bodies[index]
        body.direct = body.held = sim.members[place].bound or not solved
        body.version += 1
        body.end = math.inf
        if body.direct:
            if not solved:
                straighten(body)
                body.early_loss = 0.0
                clear(sim.accounts[index])
            if leader == NONE:
                leader = index
                copy(sim.accounts[sim.cluster[0]], sim.accounts[leader])
            else:
                sim.bodies[last].next_member = index
            body.leader, body.next_member, body.end, last = leader, NONE, end, index
            body.advanced = vec(0.0, 0.0)
            body.last_step_force, body.last_step_torque = body.step_force, body.step_torque
        else:
            replan_flight(sim, body)
            body.predicted_acceleration = body.acceleration
        motion = measure_path(body, end if body.direct else sim.tick)
        if not motion < body.slack:
            cover_path(sim, index, motion)
