"""A contact at rest, or one that comes to rest, holds up to its static friction.

If that is not enough it breaks away, and the substep is solved again with the kinetic.
Many bodies that lie on the scenery share a push.
"""

from tumble._engine.collision.materials import special_value
from tumble._engine.direct.rows import friction_share, resist
from tumble._engine.runtime.parts import PILES, SURFACES
from tumble._engine.types.data import NONE, SLIPS
from tumble._engine.types.direct import ACTIVE, FRICTION, UNILATERAL, DirectRow
from tumble._engine.types.model import KINETIC_FRICTION, STATIC_FRICTION
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import lane_sum, pack
from tumble._jit.parts import part_of

_UNTRIED, _HOLDING, _BROKEN = range(3)
_AT_REST = 1e-6  # of the island's stir


@inline
def _coefficient(sim: Sim, row: DirectRow, which: int) -> float:
    contact = sim.contacts[row.source]
    return special_value(sim, sim.shapes[contact.shape_a], sim.shapes[contact.shape_b], which)


@part_of(PILES)
def share_friction(sim: Sim) -> None:
    """That between bodies gives too, since the scenery bears the same loads."""
    holds = 0
    for row in sim.rows:
        holds += _holds_to_scenery(sim, row)
    share = friction_share(sim, holds)
    for row in sim.rows:
        row.stiffness *= share if row.role == FRICTION else 1.0


@part_of(PILES)
def grip_holds(sim: Sim, precision: float) -> bool:
    """Whether all the friction with the scenery is within that share of Coulomb's.

    Beside the forces along a row, each body's share is too small to be missed.
    """
    off = grip = load = 0.0
    source = NONE
    for index in range(sim.workspace.joint_rows, sim.rows.count):
        row = sim.rows[index]
        if row.role == UNILATERAL:
            load, source = load * (row.source == source) + row.impulse, row.source
        elif _holds_to_scenery(sim, row):
            most = row.limit * load
            grip += most
            if row.state != ACTIVE or abs(row.impulse) > most:
                off += abs(most - abs(row.impulse))
    return off <= precision * grip


@inline
def _holds_to_scenery(sim: Sim, row: DirectRow) -> bool:
    return row.role == FRICTION and max(row.a, row.b) == sim.workspace.count


@inline
def _is_jolted(sim: Sim, row: DirectRow) -> bool:
    """It slips by no more than a platform has just gained. Smoothly, that would be no slip."""
    carrier = sim.bodies[sim.members[max(row.a, row.b)].body]
    gain = pack(
        carrier.steady_acceleration.x, carrier.steady_acceleration.y, carrier.steady_spin_up, 0.0
    )
    jolt = carrier.given_velocity.w * lane_sum(gain * (row.at_b if row.b > row.a else row.at_a))
    return carrier.on_ramp and abs(row.start_rate + row.speed) < 1.05 * abs(jolt)


@inline
def _catches_up(sim: Sim, row: DirectRow) -> bool:
    return _is_jolted(sim, row) and abs(row.rate + row.speed) < abs(row.start_rate + row.speed)


@part_of(SURFACES)
def start_friction(sim: Sim, substep: float) -> None:
    sim.workspace.broke_away = False
    for row in sim.rows:
        if row.role == FRICTION:
            contact, load = sim.contacts[row.source], row.high / row.limit
            slips = contact.marks & SLIPS != 0
            rests = abs(row.start_rate + row.speed) <= _AT_REST * sim.workspace.stir
            holds = rests or (contact.loaded and (not slips or _is_jolted(sim, row)))
            row.trial, row.state = _HOLDING if holds else _UNTRIED, ACTIVE
            row.limit = _coefficient(sim, row, STATIC_FRICTION if holds else KINETIC_FRICTION)
            impulse = substep * contact.friction_force
            resist(row, -row.speed, row.limit * load, impulse, slips and not holds)


@part_of(SURFACES)
def revise_friction(sim: Sim, substep: float) -> bool:
    """Once the rows are solved. Says whether any coefficient has changed."""
    changed = False
    for row in sim.rows:
        if row.role != FRICTION or row.trial == _BROKEN or not row.impulse:
            continue
        before = row.limit
        if row.state == ACTIVE:  # it holds on average, but may not to the end
            at_end = 1.5 * row.impulse - 0.5 * substep * sim.contacts[row.source].friction_force
            if abs(at_end) > row.high:
                sim.workspace.broke_away |= row.limit > _coefficient(sim, row, KINETIC_FRICTION)
        elif row.trial == _UNTRIED:
            if row.impulse * (row.start_rate + row.speed) > 0:  # it has stopped, and turned back
                row.trial, row.limit = _HOLDING, _coefficient(sim, row, STATIC_FRICTION)
        elif abs(row.rate - row.target) > _AT_REST * sim.workspace.stir and not _catches_up(
            sim, row
        ):
            row.trial, row.limit = _BROKEN, _coefficient(sim, row, KINETIC_FRICTION)
            was_still = abs(row.start_rate + row.speed) <= sim.tolerance * sim.workspace.stir
            sim.workspace.broke_away |= was_still and row.limit != before
        changed |= row.limit != before
    return changed
