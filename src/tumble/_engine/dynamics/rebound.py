"""Take back the speed with which a pile's soft contacts and joints would spring apart.

Rigid ones would only take something from the velocities of free flight. Soft ones give back what a
blow has stored, and fling bodies as they undo an overlap. So the bodies go where the solver puts
them, but an island that nothing drives is then slowed until rigid ones could have left it so.
"""

import math

from tumble._engine.gravity import total_energy_of
from tumble._engine.plane import dot
from tumble._engine.policy import settling_speed
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import Body
from tumble._engine.types.scratch import Island, Rebound
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.parts import part_of

_TURN = 0.9  # the cosine by which bends and joints may turn its whole motion in a tick
_WHIP = 1.03  # a whip's soft joints store and return a little of its speed in every tick


@inline
def note_rebound(sim: Sim, body: Body, free: Lanes, solved: Lanes) -> None:
    """Its velocities at the end of the tick, in free flight and as the solver leaves it."""
    own, mass = sim.rebounds[body.slot], pack(body.mass, body.mass, body.inertia, 0.0)
    along = mass * solved
    own.braking = body.floor_friction if sim.has_floor else 0.0
    own.momenta = pack(along.x, along.y, body.mass * free.x, body.mass * free.y)
    own.energies = pack(
        lane_sum(along * solved), lane_sum(along * free), lane_sum(mass * free * free), body.mass
    )


@inline
def _is_driven(sim: Sim, island: Island) -> bool:
    mends = island.jointed and sim.ticks < sim.mends_until
    return island.powered or island.conveyed or island.restless or island.sandy or mends


@inline
def _frame(island: Island, total: Rebound) -> Vec:
    """What rests on nothing keeps its momentum."""
    return ((island.supports == 0) / total.energies.w) * vec(total.momenta.x, total.momenta.y)


@inline
def _excess(sim: Sim, island: Island, total: Rebound) -> float:
    """The share of its velocities that must go."""
    own, along, free, mass = total.energies.x, total.energies.y, total.energies.z, total.energies.w
    if not (mass and island.contacts) or _is_driven(sim, island):  # joints alone keep energy
        return 0.0
    if island.supports == 0:
        frame, falling = _frame(island, total), vec(total.momenta.z, total.momenta.w)
        own, along = own - mass * dot(frame, frame), along - dot(frame, falling)
        free -= dot(falling, falling) / mass
    if not own > 1e-6 * total.energies.x:  # rounding
        return 0.0
    most = math.sqrt(larger(free, 0.0) / own) * (_WHIP if island.jointed else 1.0)
    kept = smaller(most, larger(along, 0.0) / (_TURN * own))
    speed = math.sqrt(own / mass)
    kept += sim.tick * total.braking / speed
    return 1 - smaller(larger(kept, settling_speed(sim, island) / speed), 1.0)


@part_of(PILES)
def take_back_rebounds(sim: Sim) -> None:
    islands, rebounds = sim.islands, sim.rebounds
    for slot in range(islands.count):  # a root comes before its members
        member, own = islands[slot], rebounds[slot]
        if member.parent == slot and not member.pushed:
            clear(own)
        elif member.parent != slot and member.pushed:
            total = rebounds[member.parent]
            total.momenta, total.energies = (
                total.momenta + own.momenta,
                total.energies + own.energies,
            )
            total.braking = larger(total.braking, own.braking)
    for slot in range(islands.count):
        member = islands[slot]
        if member.parent == slot:
            rebounds[slot].excess = _excess(sim, member, rebounds[slot])
        total = rebounds[member.parent]
        if member.pushed and total.excess > 0:
            frame = _frame(islands[member.parent], total)
            _slow(sim, sim.bodies[sim.awake[slot]], frame, total.excess)


@inline
def _slow(sim: Sim, body: Body, frame: Vec, share: float) -> None:
    before, lost = total_energy_of(sim, body), share * (body.velocity - frame)
    body.velocity, body.drift = body.velocity - lost, body.drift + lost
    body.angular_drift += share * body.angular_velocity
    body.angular_velocity *= 1 - share
    sim.ledger.impacts += before - total_energy_of(sim, body)
