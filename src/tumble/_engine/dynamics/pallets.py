"""A light body with many others along one side of it, where it is the vector solver's.

Solved one after another, each contact would pass its body's velocity to the next, through the
pallet, and the load would shake without end. So they share the pallet's mass, and each takes only
that share of its impulse in a pass. After the mass splitting of Tonge, Benevolenski and Voroshilov.
"""

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.dynamics.handover import island_with
from tumble._engine.plane import cross, dot, length, unrotate
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import Body, Contact
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, largest_lane, pack, smaller
from tumble._jit.memory import clear
from tumble._jit.parts import part_of

_MOST_CLAIMS = 1.0  # on a body's mass, from one side, with which a load still comes to rest


@inline
def _radius(body: Body) -> float:
    return larger(body.reach, 0.5 * body.size)


@inline
def is_on_pallet(a: Body, b: Body) -> bool:
    """Whether one has room for several of the other, and is light beside so many."""
    one, other = _radius(a), _radius(b)
    if larger(one, other) <= 2.5 * smaller(one, other) or a.kind != b.kind:
        return False
    return (
        (a.mass * other < 2 * b.mass * one) if one > other else (b.mass * one < 2 * a.mass * other)
    )


@inline
def _pallet_of(sim: Sim, contact: Contact) -> Body:
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    return a if _radius(a) > _radius(b) else b


@inline
def _outwards(sim: Sim, contact: Contact) -> Vec:
    """From the pallet."""
    from_a = _radius(sim.bodies[contact.a]) > _radius(sim.bodies[contact.b])
    return (1.0 if from_a else -1.0) * contact.manifold.normal


@inline
def _sides(sim: Sim, contact: Contact) -> Lanes:
    """How far the contact counts for each of the pallet's four."""
    pallet, out = _pallet_of(sim, contact), _outwards(sim, contact)
    out = unrotate(pallet.rotation, out) if pallet.reach else out
    sides = larger(pack(out.x, -out.x, out.y, -out.y), 0.0)
    return sides * sides


@inline
def _response(body: Body, contact: Contact) -> float:
    arm = cross(contact.manifold.point1 - body.position, contact.manifold.normal)
    return body.inverse_mass + body.inverse_inertia * arm * arm


@inline
def _note_burden(sim: Sim, body: Body) -> None:
    """Not from the forces, since substeps that followed them would pump the load."""
    pallet, island = sim.pallets[body.slot], island_with(sim, body)
    depth = island.bodies / max(island.supports, 1)
    borne = smaller(depth * largest_lane(pallet.masses), island.mass)
    weakest = smaller(pallet.feet, body.mass) if pallet.feet else body.mass
    island.burden = larger(island.burden, borne / weakest)


@part_of(PILES)
def find_pallets(sim: Sim) -> bool:
    """Once the islands are added up. Says whether there is any."""
    found, steep = False, 0.7 * length(sim.gravity)
    for place in sim.on_pallets:
        clear(sim.pallets[_pallet_of(sim, sim.contacts[sim.refs[place].source]).slot])
    for place in sim.on_pallets:
        contact = sim.contacts[sim.refs[place].source]
        body, sides = _pallet_of(sim, contact), _sides(sim, contact)
        a, b, pallet = sim.bodies[contact.a], sim.bodies[contact.b], sim.pallets[body.slot]
        give = _response(a, contact) + _response(b, contact)
        pallet.claims += (_response(body, contact) / give) * sides
        other = a.mass + b.mass - body.mass
        pallet.masses += other * sides
        pallet.feet += other * (dot(_outwards(sim, contact), sim.gravity) > steep)
    for place in sim.on_pallets:
        body = _pallet_of(sim, sim.contacts[sim.refs[place].source])
        if largest_lane(sim.pallets[body.slot].claims) > _MOST_CLAIMS:
            found = True
            _note_burden(sim, body)
    return found


@inline
def share_pallets(sim: Sim, block: Block) -> None:
    for ref in block.contact_refs:
        if is_on_pallet(sim.bodies[ref.a], sim.bodies[ref.b]):
            row, contact = lane_of(block.batches, ref), sim.contacts[ref.source]
            claims = sim.pallets[_pallet_of(sim, contact).slot].claims
            share = smaller(_MOST_CLAIMS / lane_sum(claims * _sides(sim, contact)), 1.0)
            row.mass1, row.friction_mass = share * row.mass1, share * row.friction_mass
            if ref.variant:
                row.mass2 *= share
