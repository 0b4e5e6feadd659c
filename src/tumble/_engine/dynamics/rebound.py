"""Take back the speed with which a pile's soft contacts and joints would spring apart.

Rigid ones would add no energy to free flight but the work of motors, springs, belts and kinematic
bodies. Soft ones give back what a blow has stored, and fling bodies as they undo an overlap. So the
bodies go where the solver puts them, but are then slowed until rigid ones could have left them so.
Each is slowed only along the way that it was pushed, by no more than that push, and relative to
what its island rests on.
"""

import math

from tumble._engine.constraints.linkage import mass_lanes, velocity_lanes
from tumble._engine.gravity import total_energy_of
from tumble._engine.periodic import shortest
from tumble._engine.plane import dot
from tumble._engine.policy import BEND_COSINE, WHIP_SHARE, settling_speed
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import Body
from tumble._engine.types.scratch import Island, Rebound
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of

_ROUNDING = 1e-10  # of a square, in single precision


@inline
def note_rebound(sim: Sim, body: Body, free: Lanes, solved: Lanes) -> None:
    """Its velocities at the end of the tick, in free flight and as the solver leaves it."""
    own, mass = sim.rebounds[body.slot], mass_lanes(body)
    along = mass * solved
    own.given = solved - free
    own.momenta = pack(along.x, along.y, body.mass * free.x, body.mass * free.y)
    ahead = larger(lane_sum(along * own.given), 0.0)
    own.turning = smaller(ahead, (1 - BEND_COSINE) * lane_sum(along * solved))
    own.energies = pack(
        lane_sum(along * solved), lane_sum(along * free), lane_sum(mass * free * free), body.mass
    )


@part_of(PILES)
def take_back_rebounds(sim: Sim) -> None:
    islands, rebounds, found = sim.islands, sim.rebounds, False
    for slot in range(islands.count):  # a root comes before its members
        member, own = islands[slot], rebounds[slot]
        if member.parent == slot and not member.pushed:
            clear(own)
        elif member.parent != slot and member.pushed:
            root, total = islands[member.parent], rebounds[member.parent]
            total.momenta, total.energies = (
                total.momenta + own.momenta,
                total.energies + own.energies,
            )
            total.turning += own.turning
            root.scenery_work += member.scenery_work
            root.drive_work += member.drive_work
    for slot in range(islands.count):
        if islands[slot].parent == slot:
            rebounds[slot].found = _find_excess(sim, islands[slot], rebounds[slot])
            found |= rebounds[slot].found
    if found:
        _weigh_spins(sim)
        _split_velocities(sim)
        _take_back(sim)


@inline
def _find_excess(sim: Sim, island: Island, total: Rebound) -> bool:
    own, along, free, mass = total.energies.x, total.energies.y, total.energies.z, total.energies.w
    mends = island.jointed and sim.ticks < sim.mends_until
    if not (mass and island.contacts) or mends:  # joints alone keep energy
        return False
    solved, falling = vec(total.momenta.x, total.momenta.y), vec(total.momenta.z, total.momenta.w)
    reference, impulse = solved * (1 / mass), solved - falling
    total.floats = not (island.supports and dot(impulse, impulse) > _ROUNDING * mass * own)
    support = vec(0.0, 0.0) if island.supports else reference  # its velocity, along the impulse
    if not total.floats:
        support = impulse * (island.scenery_work / dot(impulse, impulse))
        reference += support - impulse * (dot(reference, impulse) / dot(impulse, impulse))
    passing = own + mass * dot(support, support) - 2 * dot(support, solved)
    travel = mass * dot(reference, reference)
    own, free = (
        own + travel - 2 * dot(reference, solved),
        free + travel - 2 * dot(reference, falling),
    )
    along += travel - dot(reference, solved + falling)
    least = island.bodies * island.lightest * settling_speed(sim, island) ** 2
    if not own > larger(least, 1e-6 * total.energies.x):  # or rounding
        return False
    turning = smaller(total.turning, (1 - BEND_COSINE) * passing)
    total.excess = own - free * (1 + island.jointed * WHIP_SHARE) - 2 * island.drive_work
    total.reversal = own - along - turning - 2 * abs(island.drive_work)
    total.reference, total.outward = (
        pack(reference.x, reference.y, 0.0, 0.0),
        pack(0.0, 0.0, 0.0, 0.0),
    )
    total.moving = total.square = total.torque = total.spurious = 0.0
    total.moments = pack(0.0, 0.0, 0.0, 0.0)
    return total.excess > 0 or total.reversal > 0


@inline
def _lever(sim: Sim, slot: int) -> Vec:
    """At the end of the tick, from where its island's root began it."""
    body, root = sim.bodies[sim.awake[slot]], sim.bodies[sim.awake[sim.islands[slot].parent]]
    return shortest(sim, body.position - root.position) + sim.tick * (body.velocity + body.drift)


@inline
def _weigh_spins(sim: Sim) -> None:
    """Of the islands that float, and so must keep their angular momentum."""
    for slot in range(sim.islands.count):
        total = sim.rebounds[sim.islands[slot].parent]
        if sim.islands[slot].pushed and total.found and total.floats:
            body, end = sim.bodies[sim.awake[slot]], _lever(sim, slot)
            mass, solved = mass_lanes(body), velocity_lanes(body) - total.reference
            start = end - sim.tick * (vec(solved.x, solved.y) + body.drift)
            given = sim.rebounds[slot].given
            free = lane_sum(mass * _about(start) * (solved - given))
            total.moments += pack(
                body.mass * end.x, body.mass * end.y, body.mass * dot(end, end), free
            )
            total.spurious += lane_sum(mass * _about(end) * solved) - free + mass.z * given.z


@inline
def _about(lever: Vec) -> Lanes:
    """A centre's motion in going a radian round a point. A smooth ball's spin has no part in it."""
    return pack(-lever.y, lever.x, 0.0, 0.0)


@inline
def _turning(sim: Sim, slot: int, total: Rebound) -> tuple[Lanes, float]:
    """A body's motion as its island turns by a radian, and one over the island's inertia."""
    centre = vec(total.moments.x, total.moments.y) * (1 / total.energies.w)
    inertia = total.moments.z - total.energies.w * dot(centre, centre)
    if not inertia > _ROUNDING * total.moments.z:
        return pack(0.0, 0.0, 0.0, 0.0), 0.0
    return _about(_lever(sim, slot) - centre), 1 / inertia


@inline
def _split_velocities(sim: Sim) -> None:
    """Put in place of what each body was given the most that it may lose."""
    for slot in range(sim.islands.count):
        member, own = sim.islands[slot], sim.rebounds[slot]
        total = sim.rebounds[member.parent]
        if member.pushed and total.found:
            body = sim.bodies[sim.awake[slot]]
            turning, per_inertia = _turning(sim, slot, total)
            turning += pack(0.0, 0.0, 1.0, 0.0)  # as part of a rigid whole, it would spin too
            velocity = velocity_lanes(body) - (total.moments.w * per_inertia) * turning
            impulse = mass_lanes(body) * own.given
            ahead = lane_sum(impulse * (velocity - total.reference))
            given = lane_sum(impulse * own.given)
            share = smaller(larger(ahead / (given + 1e-300), -1.0), 1.0)
            own.given = share * own.given
            total.outward += share * pack(impulse.x, impulse.y, ahead, given)
            total.square += share * share * given
            total.torque += share * lane_sum(impulse * turning)
            total.moving += abs(share) * math.sqrt(body.mass * given)


@inline
def _share_to_take(sim: Sim, island: Island, total: Rebound) -> float:
    ahead, given, square = total.outward.z, total.outward.w, total.square
    if not square > 0:
        return 0.0
    # A rebound holds no more energy than the pushes do work on it, less that of settling.
    settling = settling_speed(sim, island) * total.moving
    surplus = larger(total.excess, smaller(total.reversal, given) - settling)
    share = _share_that_undoes(surplus, ahead, square)
    return larger(smaller(share, smaller((ahead - settling) / square, 1.0)), 0.0)


@inline
def _share_that_undoes(surplus: float, half_slope: float, square: float) -> float:
    """Or comes nearest: a share s leaves surplus − 2s × half_slope + s² × square."""
    return (half_slope - math.sqrt(larger(half_slope**2 - square * surplus, 0.0))) / square


@inline
def _unsupported(total: Rebound) -> Lanes:
    """The part of the momentum to be taken that its supports did not give, which it must keep."""
    taken, momenta = vec(total.outward.x, total.outward.y), total.momenta
    impulse = vec(momenta.x - momenta.z, momenta.y - momenta.w)
    if not total.floats:
        taken -= impulse * (dot(taken, impulse) / dot(impulse, impulse))
    return pack(taken.x, taken.y, 0.0, 0.0)


@inline
def _take_back(sim: Sim) -> None:
    for slot in range(sim.islands.count):
        member = sim.islands[slot]
        root, total = sim.islands[member.parent], sim.rebounds[member.parent]
        if not total.found:
            continue
        if member.parent == slot:
            total.share = _share_to_take(sim, root, total)
            total.outward = _unsupported(total) * (1 / total.energies.w)
            wanted = total.spurious / (total.share * total.torque)
            total.torque *= 1 - smaller(wanted, 1.0) if wanted > 0 else 1.0
        if member.pushed:
            turning, per_inertia = _turning(sim, slot, total)
            lost = sim.rebounds[slot].given - total.outward - (total.torque * per_inertia) * turning
            _slow(sim, sim.bodies[sim.awake[slot]], total.share * lost, total.reference)


@inline
def _slow(sim: Sim, body: Body, lost: Lanes, reference: Lanes) -> None:
    before, linear = total_energy_of(sim, body), vec(lost.x, lost.y)
    body.velocity, body.drift = body.velocity - linear, body.drift + linear
    body.angular_velocity -= lost.z
    body.angular_drift += lost.z
    undone = body.mass * lane_sum(lost * reference)  # of the supports' work
    sim.ledger.work -= undone
    sim.ledger.impacts += before - total_energy_of(sim, body) - undone
