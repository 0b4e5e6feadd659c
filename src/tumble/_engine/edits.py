"""Take in the bodies that Python added, changed or removed since the last step."""

import math

from tumble._engine.collision.contact_graph import add_contact, remove_contact
from tumble._engine.collision.filters import is_one_way, may_collide, mix_materials
from tumble._engine.collision.proxies import cover_path, seek_pairs
from tumble._engine.collision.seams import renew_seams
from tumble._engine.collision.tree import drop_leaf
from tumble._engine.dynamics.gaps import note_gaps
from tumble._engine.dynamics.joints import relink_joints
from tumble._engine.dynamics.ramps import start_ramp
from tumble._engine.dynamics.shedding import shed_weights
from tumble._engine.dynamics.sleep import enlist, is_still, spread_waking, wake
from tumble._engine.ledger import book_edits
from tumble._engine.particles.sleep import wake_around
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import ANCHOR, DYNAMIC, KINEMATIC, NONE, Body
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import smaller, vec
from tumble._jit.rows import append

_has_piles = PILES.is_loaded


@inline
def note_needs(sim: Sim) -> None:
    """What the edited bodies will have the step load."""
    for index in sim.edited:
        body = sim.bodies[index]
        sim.has_quadratic_drag |= body.quadratic_drag > 0
        sim.has_kinematic |= body.kind == KINEMATIC
        sim.has_floor |= body.floor_friction + body.angular_damping > 0
        sim.has_surroundings |= sim.has_floor
        if body.first_shape != NONE and not sim.has_seams:
            sim.first_scenery = sim.first_scenery or index * (body.kind != DYNAMIC)
            second = body.kind != DYNAMIC and index != sim.first_scenery
            sim.has_seams = second or sim.shapes[body.first_shape].next != NONE


@kernel
def apply_edits(sim: Sim) -> None:
    for index in sim.edited:
        if sim.grains.count and sim.bed.tile:
            wake_around(sim, sim.bodies[index], True)  # where it was
    if sim.has_seams:
        renew_seams(sim)
    book_edits(sim)
    if _has_piles():
        shed_weights(sim)
    relinked, removed = sim.joints_changed, False
    step_begins = sim.steps_left > 0 and sim.remaining == sim.step_length and not sim.goes_on
    if relinked:
        relink_joints(sim)
    for index in sim.edited:
        body = sim.bodies[index]
        body.edited, body.placed, body.coasting, body.slack = False, True, False, 0.0
        body.calm_time = body.stay = 0.0
        body.jerked = body.joint_count > 0 and not _is_new_and_still(sim, body)
        sim.jerked |= body.jerked
        if not body.awake and index != ANCHOR:
            enlist(sim, index)
            spread_waking(sim, body.slot)
            _wake_sand_on(sim, body.slot)
        note_gaps(sim, body, relinked)
        if body.kind == KINEMATIC and step_begins and not body.disabled:
            start_ramp(sim, body)
        if body.refilter:
            _refilter(sim, body)
        removed |= body.disabled or not body.alive
    if removed:
        _remove_bodies(sim)
    sim.edited.count = 0


@inline
def _wake_sand_on(sim: Sim, first: int) -> None:
    """The bodies from that slot on. Sleeping grains stand firm, and would pin what bears them."""
    for slot in range(first, sim.awake.count if sim.grains.count and sim.bed.tile else 0):
        wake_around(sim, sim.bodies[sim.awake[slot]], True)


@inline
def _is_new_and_still(sim: Sim, body: Body) -> bool:
    return body.first_shape != NONE and not sim.proxies[body.first_shape].in_tree and is_still(body)


@inline
def _refilter(sim: Sim, body: Body) -> None:
    body.refilter, edge = False, body.first_edge
    while edge != NONE:
        index, edge = edge >> 1, sim.edges[edge].next
        contact = sim.contacts[index]
        a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
        same_kind = contact.sensor == (a.sensor or b.sensor)
        same_kind &= contact.one_way == (is_one_way(a) or is_one_way(b))
        if a.body == contact.a and b.body == contact.b and same_kind and may_collide(sim, a, b):
            mix_materials(sim, contact)
            contact.size = smaller(sim.bodies[a.body].size, sim.bodies[b.body].size)
        else:
            wake(sim, contact.a)
            wake(sim, contact.b)
            remove_contact(sim, index)
    shape = body.first_shape
    while shape != NONE:
        sim.proxies[shape].paired_box *= math.nan
        seek_pairs(sim, shape)
        shape = sim.shapes[shape].next


@inline
def _remove_bodies(sim: Sim) -> None:
    """A disabled one keeps its slot and its shapes."""
    for index in sim.edited:
        body = sim.bodies[index]
        if body.alive and not body.disabled:
            continue
        while body.first_edge != NONE:
            wake(sim, sim.edges[body.first_edge].body)
            remove_contact(sim, body.first_edge >> 1)
        shape = body.first_shape
        while shape != NONE:
            drop_leaf(sim, sim.proxies[shape])
            sim.shapes[shape].alive, sim.proxies[shape].moved = body.alive, False
            if not body.alive:
                append(sim.free_shapes, shape)
            shape = sim.shapes[shape].next
        if body.alive:
            body.step_force, body.step_torque = vec(0.0, 0.0), 0.0
        else:
            body.first_shape = NONE
            append(sim.free_bodies, index)

    kept = 0
    for index in sim.awake:
        body = sim.bodies[index]
        body.awake = not body.disabled
        if body.alive and body.awake:
            sim.awake[kept], body.slot = index, kept
            kept += 1
    sim.awake.count = kept
    kept = 0
    for index in sim.moved:
        if sim.proxies[index].moved:
            sim.moved[kept] = index
            kept += 1
    sim.moved.count = kept


@entry
def install_bodies(address: int, contacts: int) -> None:
    """Put the bodies of a new world into the broad phase, asleep, without taking a step.

    The first rows of the empty table of contacts name the shapes of those to make.
    """
    sim = open_sim(address)
    note_needs(sim)
    apply_edits(sim)
    for index in sim.awake:
        cover_path(sim, index, 0.0)
        sim.bodies[index].awake = False
    sim.awake.count = 0
    for index in range(contacts):
        add_contact(sim, sim.contacts[index].shape_a, sim.contacts[index].shape_b)
