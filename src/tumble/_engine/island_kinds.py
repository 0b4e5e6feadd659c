"""What kind of thing an island is, as told from its counts. policy.py chooses effort by that."""

import math

from tumble._engine.types.direct import FEW_BODIES, MOST_DIRECT
from tumble._engine.types.scratch import Island
from tumble._jit.compile import inline


@inline
def is_one_mechanism(island: Island) -> bool:
    return island.jointed and island.links + 2 > island.jointed_bodies


@inline
def is_span(island: Island) -> bool:
    """Such as a bridge, which hangs from a few points."""
    stands_on = island.contacts - island.inner_contacts
    return island.jointed and 0 < island.supports <= 4 and 2 * stands_on <= island.supports


@inline
def is_stretched_span(island: Island) -> bool:
    """Its joints are soft, and have opened under its load."""
    return is_span(island) and island.substep_group > 0


@inline
def stands_free(island: Island) -> bool:
    """On a narrow base, and by its contacts."""
    narrow = 0 < 2 * island.supports**2 < 3 * island.bodies
    return narrow and 2 * island.jointed_bodies < island.bodies


@inline
def is_poised(island: Island) -> bool:
    """Then the width of its base matters, as that of a pedestal."""
    on_contacts = island.supports == island.contacts - island.inner_contacts
    return stands_free(island) and on_contacts and 10 * island.rushing < island.bodies


@inline
def is_slender(island: Island) -> bool:
    return island.bodies > 2 * island.supports**2 > 0


@inline
def is_sparse(island: Island) -> bool:
    return island.inner_contacts < island.bodies + FEW_BODIES


@inline
def is_queue(island: Island) -> bool:
    """Each body presses on the next, with far more than its weight."""
    return island.pressed == 2 and island.load > 8 * island.contacts


@inline
def is_pushed(island: Island) -> bool:
    """By a force or by a kinematic body."""
    return island.shoved or (island.restless and island.pressed > 0)


@inline
def is_heaped(island: Island) -> bool:
    """Its jointed bodies lie on each other, as those of a chain that has been dropped."""
    return min(island.heaps, 2 * island.links) > (2 if island.crowded else 5) * FEW_BODIES


@inline
def has_weld_loops(island: Island) -> bool:
    """Which are slow to factor."""
    return island.welds > island.bodies + FEW_BODIES


@inline
def is_braced_frame(island: Island) -> bool:
    """A large one, with joints enough to keep its shape, beside any cars that stand on it.

    Bodies that are each hinged to four others are meant as a cloth.
    """
    frame = island.jointed_bodies
    freedoms = 3 * frame - 2 * island.pins - island.welds - island.rods
    stiff = freedoms <= min(FEW_BODIES // 2 + 4 * island.inner_contacts, frame // 3)
    cloth = 4 * island.pins > 7 * frame and 2 * island.welds < frame
    return is_large_mechanism(island) and ((stiff and not cloth) or island.rods > 2 * frame)


@inline
def is_levered(island: Island) -> bool:
    """A welded frame that one weld or one driven hinge holds up, and bears all its moment."""
    by_joints = island.contacts == island.inner_contacts
    return by_joints and 2 <= island.supports <= 3 and 2 * island.welds > island.jointed_bodies


@inline
def is_girder(island: Island) -> bool:
    """A braced frame that reaches far from its supports, as dynamics/girders.py has measured."""
    free = 1.0 if 8 * island.supports < island.jointed_bodies else island.overhang
    return free * island.aspect >= 2 or (island.aspect > 0 and is_levered(island))


@inline
def is_meshed(island: Island) -> bool:
    """Its joints form many loops, as in a net or a truss."""
    return island.links > island.bodies + FEW_BODIES


@inline
def is_loaded_net(island: Island) -> bool:
    """Wider than a ladder. Its loops go taut and slack in turn, as they do while it flails."""
    wide = is_meshed(island) and 2 * island.links > 3 * island.bodies
    flails = island.crowded and 2 * island.rushing > island.bodies
    return wide and (island.inner_contacts > 0 or flails)


@inline
def is_held_mesh(island: Island) -> bool:
    many = island.bodies > FEW_BODIES
    return many and is_meshed(island) and island.supports > 0 and is_one_mechanism(island)


@inline
def is_large_mechanism(island: Island) -> bool:
    return island.jointed_bodies > MOST_DIRECT // 4


@inline
def keeps_its_shape(island: Island) -> bool:
    """It has few freedoms, once dynamics/structures.py has counted them."""
    freedoms = 3 * island.jointed_bodies - island.restraints
    few = freedoms <= max(FEW_BODIES // 2, island.jointed_bodies // 4)
    # A net has one for each of its lines, which its pins do not really take away.
    unpinned = freedoms + 2 * (island.supports - island.contacts + island.inner_contacts)
    floppy = unpinned > 3 + math.sqrt(island.bodies)
    # With far too many joints, loads that balance each other would pass for a weight.
    locked = -2 * unpinned > island.bodies and is_large_mechanism(island)
    return is_girder(island) or (few and not (is_meshed(island) and (floppy or locked)))
