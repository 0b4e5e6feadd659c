"""Put aside what measuring the forces changes, so that reading one never alters the next step.

`spare` is the address of room for every contact, and after them for two Vec of every constraint.
"""

from tumble._engine.runtime.parts import missing_parts
from tumble._engine.types.data import Contact
from tumble._engine.types.sim import open_sim
from tumble._jit.addresses import pair_at
from tumble._jit.memory import copy, swap
from tumble._jit.quick import Quick
from tumble._jit.rows import opener

CONTACT_BYTES, CONSTRAINT_BYTES = Contact.dtype.itemsize, 32
_contact_at = opener(Contact)


@Quick
def bytes_to_put_aside(address: int) -> int:
    """Or -1 if there is nothing to measure."""
    sim, is_direct = open_sim(address), False
    for index in sim.awake:
        is_direct |= sim.bodies[index].direct
    if not is_direct:
        return -1
    return sim.contacts.count * CONTACT_BYTES + sim.constraints.count * CONSTRAINT_BYTES


@Quick
def parts_lacking(address: int) -> int:
    return missing_parts(open_sim(address))


@Quick
def put_aside(address: int, spare: int) -> None:
    sim = open_sim(address)
    for contact in sim.contacts:
        copy(contact, _contact_at(spare))
        spare += CONTACT_BYTES
    for part in sim.constraints:
        pair_at(spare).value, pair_at(spare + 16).value = part.load, part.slip
        spare += CONSTRAINT_BYTES


@Quick
def take_back(address: int, spare: int) -> None:
    """This leaves the measured contacts in `spare`."""
    sim = open_sim(address)
    for contact in sim.contacts:
        swap(contact, _contact_at(spare))
        spare += CONTACT_BYTES
    for part in sim.constraints:
        part.load, part.slip = pair_at(spare).value, pair_at(spare + 16).value
        spare += CONSTRAINT_BYTES
