"""Solve the rows: Newton's method for their geometry, around the active set.

Friction's bounds and the Jacobians change only once the set has settled, or it would cycle.
"""

import math

from tumble._engine.direct.active_set import renew_rates, settle
from tumble._engine.direct.friction_disc import floor_holds
from tumble._engine.direct.geometry import linearise, mismatch, place_members
from tumble._engine.direct.results import energy_made
from tumble._engine.direct.rows import damp_levers, is_rope
from tumble._engine.direct.static_friction import grip_holds, revise_friction, share_friction
from tumble._engine.policy import makes_energy
from tumble._engine.types.data import NONE, POINT
from tumble._engine.types.direct import (
    ACTIVE,
    AT_HIGH,
    AT_LOW,
    BILATERAL,
    DRIVE,
    ELASTIC,
    FEW_BODIES,
    FRICTION,
    ROLLING,
    RUBBING,
    STIFFENING,
    UNILATERAL,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller

_ROUNDS, _FRICTION_ROUNDS = 14, 8
_FIRM = 0.2
_NO_SLIP = 1e-9  # of the island's speed
_EXACT_ROUNDS, _EXACT = 30, 1e-11


@kernel
def solve_substep(sim: Sim, substep: float, gap: float, friction: float) -> bool:
    """From the members' guess of their mean velocities. Says whether it converged.

    A row may be off by `gap` sizes, and a bound on friction by that share of itself.
    """
    firm, off, halved = _firmness(sim, substep), math.inf, False
    if sim.workspace.count > FEW_BODIES:
        share_friction(sim)
    place_members(sim, substep)
    linearise(sim, substep)
    for done in range(_ROUNDS):
        if not settle(sim):
            return False
        if done >= _FRICTION_ROUNDS or (_friction_holds(sim, friction) and _residual(sim) <= firm):
            if (
                sim.has_special_surfaces
                and done < _FRICTION_ROUNDS
                and revise_friction(sim, substep)
            ):
                bounds_hold(sim, 0.0)
            else:
                before, off = off, mismatch(sim, substep)
                if off <= gap or (done > 3 and off > before and halved):
                    return off <= gap
                halved |= off > before
                if halved:
                    _go_halfway(sim, substep)
                linearise(sim, substep)
        warm_up(sim)
    return False


@kernel
def solve_safely(sim: Sim, substep: float) -> bool:
    """The last resort, for fresh rows: a backward Euler step, which can only lose energy.

    Says whether to trust it. Rows of a floor that have not settled would take any momentum.
    """
    standing = 0.0  # the work of the joints' loads as their ringing is stopped
    place_members(sim, 0.0)
    linearise(sim, substep)
    for member in sim.members:
        member.stiffening = 0.0
    for row in sim.rows:
        if row.role == BILATERAL:
            row.target = 0.5 * row.start_rate
            standing += abs(row.warm * row.target)
            if row.kind == POINT and not row.yields:  # one that yields is damped already
                damp_levers(sim, row, substep)
        elif is_rope(row):
            row.target = smaller(row.target, 0.5 * row.start_rate)
            standing += abs(row.warm * row.target)
        elif row.role == STIFFENING:
            row.stiffness, row.target = 2 * row.stiffness, 0.0
    if sim.workspace.floor_rows:  # which have no bounds until their directions are known
        settle(sim)
        floor_holds(sim, 0.0)
    settled = settle(sim)
    if not settled:  # then weld whatever is pushing
        for row in sim.rows:
            if row.role == UNILATERAL and row.state == ACTIVE:
                row.target, row.low = 0.5 * row.start_rate, -math.inf
            elif row.state != ACTIVE:
                row.low = row.high = row.impulse = 0.0
            elif row.role != ELASTIC and row.role != DRIVE and row.role != RUBBING:
                row.low, row.high = -math.inf, math.inf
        settled = settle(sim)
    mismatch(sim, substep)
    trusted = settled or sim.workspace.floor_rows == 0
    return trusted and not makes_energy(sim, energy_made(sim) - standing)


@inline
def give_way(sim: Sim, substep: float) -> None:
    """Even that has failed, so move as one, at the mean velocity, or stop on the scenery."""
    space, momentum = sim.workspace, pack(0.0, 0.0, 0.0, 0.0)
    stops = space.supported and space.floor_rows == 0  # a floor alone would let it slide
    for index in range(sim.rows.count - space.floor_rows):
        stops |= max(sim.rows[index].a, sim.rows[index].b) >= space.count and space.supported
    for place in range(space.count * (not stops)):
        member = sim.members[place]
        momentum += pack(0.5, 0.5, 0.0, 0.0) * (member.mass * member.start + member.applied)
    for place in range(space.count):
        member = sim.members[place]
        member.mean = 0.5 * member.start + (0.5 / space.mass) * momentum
    for row in sim.rows:
        row.impulse = 0.0
    renew_rates(sim)
    mismatch(sim, substep)


@kernel
def solve_instant(sim: Sim) -> None:
    """For Jacobians that do not change, to rounding."""
    sim.workspace.factored, exact = False, _EXACT
    for row in sim.rows:  # the rest of a jointed island's motion is no more exact
        exact = exact if row.of_contact else sim.tolerance**2
    for _ in range(_EXACT_ROUNDS):
        settle(sim)
        change = total = 0.0
        for row in sim.rows:
            if row.state == ACTIVE and row.role != ELASTIC and row.role < STIFFENING:
                change += abs(row.impulse - row.warm) / row.stiffness
            total += abs(row.start_rate) + abs(row.rate)
        if change <= exact * total and bounds_hold(sim, 1e3 * exact):
            return
        if change > exact * total:
            bounds_hold(sim, 0.0)
        warm_up(sim)
    settle(sim)  # friction has not converged, but the velocities must follow from the impulses


@inline
def _go_halfway(sim: Sim, substep: float) -> None:
    """A light body under a great load can overshoot, to and fro."""
    for member in sim.members:
        member.mean = 0.5 * (member.mean + member.guess)
    place_members(sim, substep)


@inline
def _friction_holds(sim: Sim, precision: float) -> bool:
    on_floor = sim.workspace.floor_rows == 0 or floor_holds(sim, precision)
    if sim.workspace.count > FEW_BODIES and not grip_holds(sim, precision):
        precision = 0.0
    return bounds_hold(sim, precision) and on_floor


@inline
def _firmness(sim: Sim, substep: float) -> float:
    """The speed at which a rigid row may give way."""
    space = sim.workspace
    scale = space.stir * (1.0 if space.motion else 1e-7)  # or what stands would sink
    rounding = 1e-16 * sim.bodies[sim.cluster[0]].size / substep
    return larger(_FIRM * sim.tolerance * scale / space.leverage**2, rounding)


@inline
def _residual(sim: Sim) -> float:
    """The most that a rigid row has given way, since its impulse was not yet known."""
    worst = 0.0
    for row in sim.rows:
        if row.state == ACTIVE and row.role != ELASTIC and row.role < STIFFENING and not row.yields:
            worst = larger(worst, abs(row.impulse - row.warm) / row.stiffness)
    return worst


@inline
def warm_up(sim: Sim) -> None:
    for row in sim.rows:
        if row.role != ELASTIC and row.role < STIFFENING and not (row.yields and row.play):
            row.warm = row.impulse


@kernel
def bounds_hold(sim: Sim, precision: float) -> bool:
    """Whether friction obeys Coulomb's law for the loads as they are. If not, renew its bounds."""
    holds, total, first = True, 0.0, sim.workspace.joint_rows
    for index in range(first, sim.rows.count):
        total += sim.rows[index].impulse if sim.rows[index].role == UNILATERAL else 0.0
    for renew in range(2):
        load, source = 0.0, NONE
        for index in range(first, sim.rows.count):
            row = sim.rows[index]
            if row.role == UNILATERAL:
                load, source = load * (row.source == source) + row.impulse, row.source
            elif row.role == FRICTION or row.role == ROLLING:
                most = row.limit * load
                if renew:
                    _set_bound(sim, index, most)
                elif row.state != ACTIVE or abs(row.impulse) > most:
                    noise = (
                        sim.workspace.rounding
                        * smaller(row.stiffness, sim.workspace.stiffness)
                        * sim.workspace.speed
                        * row.limit
                    )
                    holds &= abs(most - abs(row.impulse)) <= precision * row.limit * total + noise
        if holds:
            break
    return holds


@inline
def _set_bound(sim: Sim, index: int, most: float) -> None:
    row = sim.rows[index]
    state, change = row.state, most - row.high
    if row.revision and smaller(most, row.high) > 0:
        # A load and its friction change each other. Aitken's method finds where they agree.
        share = row.haste * row.revision / (row.revision - change)
        row.haste = smaller(larger(share, 0.25), 1.5) if share > 0 else 1.0
        most = larger(row.high + row.haste * change, 0.5 * most)
    row.revision = change
    if row.high == 0 or most == 0:
        row.state = AT_HIGH if row.rate < row.target else AT_LOW
        still = abs(row.rate - row.target) <= _NO_SLIP * sim.workspace.stir
        if most and still and sim.workspace.count > FEW_BODIES:
            row.state = ACTIVE  # a push either way would stay locked in, all along a row
    if row.state != ACTIVE:
        row.impulse = most if row.state == AT_HIGH else -most
    row.low, row.high, row.impulse = -most, most, smaller(larger(row.impulse, -most), most)
    sim.workspace.factored &= (state == ACTIVE) == (row.state == ACTIVE)
