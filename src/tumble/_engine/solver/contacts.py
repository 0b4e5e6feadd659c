"""The solver's passes over the contacts."""

from tumble._engine.collision.filters import pair_belt_speed, pair_rolling_arm
from tumble._engine.constraints.coloring import lane_of, open_lane
from tumble._engine.constraints.contact import (
    Motion,
    Rows,
    find_masses,
    inverse,
    parting1,
    parting2,
    push,
    response,
    roll,
    rub,
    set_geometry,
    solve_friction,
    solve_normal,
    solve_rolling,
)
from tumble._engine.constraints.gather import (
    displacements,
    ends,
    kicks,
    set_kicks,
    set_velocities,
    velocities,
)
from tumble._engine.constraints.impulses import contact_bias
from tumble._engine.constraints.softness import (
    SETTLED_SPEED,
    last_impulse,
    lasting_force,
    push_speed,
)
from tumble._engine.dynamics.bounce import closing_speed, deepest_point
from tumble._engine.dynamics.pallets import share_pallets
from tumble._engine.events import note_hit, note_touching
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.solver.tracks import bend_of
from tumble._engine.solver.wraps import find_wraps
from tumble._engine.tolerances import SLOP
from tumble._engine.types.data import Contact
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SINGLE_SHIFT, Block, ContactBatch, Timing
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, smaller
from tumble._jit.memory import prefetch
from tumble._jit.rows import lane


@kernel
def fill_contacts(sim: Sim, block: Block) -> None:
    refs, substep, special = block.contact_refs, block.timing.substep, False
    for index in range(refs.count):
        ref, soon = refs[index], refs[min(index + 16, refs.count - 1)]
        prefetch(sim.contacts[soon.source], 3)
        if soon.lane == 0:
            _prefetch_batch(block.batches[soon.batch], soon.variant)
        row, contact = open_lane(block.batches, ref), sim.contacts[ref.source]
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        home = bring_near(sim, a, b)
        set_geometry(row, a, b, contact.manifold, contact.ahead)
        put_back(sim, b, home)
        # Sizes and forces for now: the next loop converts them, a batch at a time.
        row.points, row.push_speed, row.friction = (1 + ref.variant, contact.size, contact.friction)
        row.impulse1, row.friction_impulse = contact.force1, contact.friction_force
        if ref.variant:
            row.impulse2 = contact.force2
        special |= contact.rolls_or_conveys
    if block.wraps:
        find_wraps(sim, block)
    for batch in block.batches:
        find_masses(batch, _has_two_points(batch))
        batch.push_speed, batch.gap1 = push_speed(sim, batch.push_speed), batch.start_gap1
        batch.impulse1, batch.sum1 = substep * batch.impulse1, 0.0
        batch.friction_impulse, batch.friction_sum = substep * batch.friction_impulse, 0.0
        if _has_two_points(batch):
            batch.impulse2, batch.sum2, batch.gap2 = substep * batch.impulse2, 0.0, batch.start_gap2
        _bear_load(block.timing, batch)
    if sim.any_pallets:
        share_pallets(sim, block)
        for batch in block.batches:
            _bear_load(block.timing, batch)
    if block.timing.excess_kept:
        _ease_excess(block)
    block.rolls_or_conveys, block.bends = special, False
    if special or block.has_moving_scenery:
        for batch in block.batches:
            batch.work = 0.0
    if sim.has_tracks:
        _fill_bends(sim, block)
    if special:
        for ref in refs:
            row, contact = lane_of(block.batches, ref), sim.contacts[ref.source]
            one, other = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
            row.belt_speed, row.rolling_arm = (
                pair_belt_speed(one, other),
                pair_rolling_arm(one, other),
            )
            row.rolling_impulse, row.rolling_sum = substep * contact.rolling_torque, 0.0


@inline
def _bear_load(timing: Timing, batch: ContactBatch) -> None:
    """The push speed also bounds the force, so a great load would sink on and on."""
    load = batch.impulse1 + batch.impulse2 if _has_two_points(batch) else batch.impulse1
    closing = (2 * timing.contacts.bias_rate * timing.give) * load * inverse(batch.mass1)
    batch.push_speed = larger(batch.push_speed, closing)


@inline
def _ease_excess(block: Block) -> None:
    """An overlap that its load does not explain, as when a pile has just been made stiffer."""
    timing = block.timing
    for batch in block.batches:
        first, give = batch.impulse1, timing.give
        if _has_two_points(batch):
            first += batch.coupling1 * batch.impulse2
            sag = give * (batch.impulse2 + batch.coupling2 * batch.impulse1) * inverse(batch.mass2)
            batch.start_gap2 -= timing.excess_kept * smaller(
                batch.start_gap2 + larger(sag, 0.0), 0.0
            )
            batch.gap2 = batch.start_gap2
        sag = give * first * inverse(batch.mass1)
        batch.start_gap1 -= timing.excess_kept * smaller(batch.start_gap1 + larger(sag, 0.0), 0.0)
        batch.gap1 = batch.start_gap1


@inline
def _fill_bends(sim: Sim, block: Block) -> None:
    for batch in block.batches:
        batch.bend = 0.0
    for ref in block.contact_refs:
        if sim.contacts[ref.source].manifold.curved:
            row = lane_of(block.batches, ref)
            row.bend = bend_of(sim, sim.contacts[ref.source])
            row.gap1 = row.start_gap1 = row.start_gap1 - 0.125 * row.bend * sim.tick**2
            block.bends |= row.bend != 0


@inline
def _to_middle(block: Block, done: float) -> float:
    """The time from so many substeps to the middle of the tick."""
    return (0.5 * block.timing.substeps - done) * block.timing.substep


@kernel
def keep_contact_forces(sim: Sim, block: Block) -> None:
    """Save each contact's force to start the next solve from, and mark the bodies it held."""
    refs, timing = block.contact_refs, block.timing
    for index in range(refs.count):
        prefetch(sim.contacts[refs[min(index + 32, refs.count - 1)].source], 1)
        ref = refs[index]
        row, contact = lane_of(block.batches, ref), sim.contacts[ref.source]
        if timing.in_sand:
            _take_mean(timing, row, ref.variant != 0)
        contact.force1 = lasting_force(timing, contact.force1, row.impulse1)
        contact.friction_force = lasting_force(timing, contact.friction_force, row.friction_impulse)
        if ref.variant:
            contact.force2 = lasting_force(timing, contact.force2, row.impulse2)
        if block.rolls_or_conveys:
            contact.rolling_torque = lasting_force(
                timing, contact.rolling_torque, row.rolling_impulse
            )
        # A very short tick may see no impulse where a load lasts.
        loaded = (row.total_impulse > 0) | (
            contact.loaded & (timing.substep < 0.5 * timing.full_substep)
        )
        # Undoing an overlap moves bodies, though its impulse is taken back.
        if loaded | contact.sunk:
            block.body_refs[ref.index_a].pushed = block.body_refs[ref.index_b].pushed = True
        ref.landed, contact.loaded = loaded & ~contact.loaded, loaded
        block.landings += ref.landed


@inline
def _take_mean(timing: Timing, row: Rows, two_points: bool) -> None:
    last = row.impulse1 + row.impulse2 if two_points else row.impulse1
    mean = last_impulse(timing, last, row.total_impulse)
    row.impulse1 = mean * (row.impulse1 / last if last else 0.5 if two_points else 1.0)
    row.impulse2 = mean - row.impulse1


@kernel
def note_landings(sim: Sim, block: Block) -> None:
    """While the bodies still have their velocities from before the solve."""
    for index in range(block.contact_refs.count if block.landings else 0):
        ref = block.contact_refs[index]
        if ref.landed:
            row, contact = lane_of(block.batches, ref), sim.contacts[ref.source]
            manifold, a, b = contact.manifold, sim.bodies[ref.a], sim.bodies[ref.b]
            point = deepest_point(contact)
            note_touching(sim, contact, True)
            home = bring_near(sim, a, b)
            speed = closing_speed(a, b, point, manifold.normal)
            put_back(sim, b, home)
            if speed > SETTLED_SPEED * row.push_speed:
                note_hit(
                    sim,
                    contact.shape_a,
                    contact.shape_b,
                    point,
                    manifold.normal,
                    speed,
                    larger(row.total_impulse, speed * _mass_met(row, contact)),
                )


@inline
def _mass_met(row: Rows, contact: Contact) -> float:
    """A tick may end as a landing begins. Its hit has at least what stops the two bodies alone."""
    manifold = contact.manifold
    if manifold.count < 2:
        return 1 / response(row, row.arm1_a**2, row.arm1_b**2)
    flat = abs(manifold.gap1 - manifold.gap2) < SLOP * contact.size
    second = 0.5 if flat else 1.0 * (manifold.gap2 < manifold.gap1)
    arm_a = row.arm1_a + second * (row.arm2_a - row.arm1_a)
    arm_b = row.arm1_b + second * (row.arm2_b - row.arm1_b)
    return 1 / response(row, arm_a**2, arm_b**2)


@inline
def _has_two_points(batch: ContactBatch) -> bool:
    return lane(batch, 0).points == 2


@kernel
def warm_start_contacts(block: Block) -> None:
    for batch in block.batches:
        at_a, at_b = ends(block.bodies, batch)
        a, b = rub(batch, kicks(at_a), kicks(at_b), batch.friction_impulse)
        a, b = push(batch, _has_two_points(batch), a, b, batch.impulse1, batch.impulse2)
        if block.rolls_or_conveys:
            a, b = roll(batch, a, b, batch.rolling_impulse)
        set_kicks(at_a, a)
        set_kicks(at_b, b)


@inline
def _solve_surfaces(
    batch: ContactBatch, special: bool, a: Motion, b: Motion, load: Lanes
) -> tuple[Motion, Motion]:
    if special:
        a, b = solve_rolling(batch, a, b, load)
        return solve_friction(batch, a, b, load, batch.belt_speed)
    return solve_friction(batch, a, b, load, -0.0)  # adding this zero costs nothing


@kernel
def solve_contacts(block: Block) -> None:
    """It runs against the relax pass, so that neither end of a stack is favoured."""
    per_substep, special = 1 / block.timing.substep, block.rolls_or_conveys
    bias_rate, mass_scale = block.timing.contacts.bias_rate, block.timing.contacts.mass_scale
    for index in range(block.batches.count - 1, -1, -1):
        batch = block.batches[index]
        two_points = _has_two_points(batch)
        if block.shift == SINGLE_SHIFT:
            _prefetch_batch(block.batches[max(index - 4, 0)], two_points)
        at_a, at_b = ends(block.bodies, batch)
        bias1 = bias2 = contact_bias(batch.gap1, per_substep, bias_rate, batch.push_speed)
        if two_points:
            bias2 = contact_bias(batch.gap2, per_substep, bias_rate, batch.push_speed)
        elif block.bends:
            bias1 += _to_middle(block, block.done + 0.5) * batch.bend
        a, b = velocities(at_a), velocities(at_b)
        a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, mass_scale)
        a, b = _solve_surfaces(batch, special, a, b, load)
        set_velocities(at_a, a)
        set_velocities(at_b, b)


@kernel
def relax_contacts(block: Block) -> None:
    special = block.rolls_or_conveys
    per_substep = 1 / block.timing.substep
    for batch in block.batches:
        (at_a, at_b), two_points = ends(block.bodies, batch), _has_two_points(batch)
        a, b = displacements(at_a), displacements(at_b)
        batch.gap1 = batch.start_gap1 + parting1(batch, a, b)
        bias1 = bias2 = per_substep * larger(batch.gap1, 0.0)
        if two_points:
            batch.gap2 = batch.start_gap2 + parting2(batch, a, b)
            bias2 = per_substep * larger(batch.gap2, 0.0)
        elif block.bends:
            left = _to_middle(block, block.done)
            batch.gap1 += 0.5 * (_to_middle(block, 0.0) ** 2 - left**2) * batch.bend
            bias1 = per_substep * larger(batch.gap1, 0.0) + left * batch.bend
        a, b = velocities(at_a), velocities(at_b)
        a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, 1.0)
        a, b = _solve_surfaces(batch, special, a, b, load)
        set_velocities(at_a, a)
        set_velocities(at_b, b)
        _add_to_sums(batch, two_points, special)


@inline
def _prefetch_batch(batch: ContactBatch, two_points: bool) -> None:
    if two_points:
        prefetch(batch, 17)
    else:
        prefetch(batch, 12)


@inline
def _add_to_sums(batch: ContactBatch, two_points: bool, special: bool) -> None:
    batch.sum1 += batch.impulse1
    batch.friction_sum += batch.friction_impulse
    if two_points:
        batch.sum2 += batch.impulse2
    if special:
        batch.rolling_sum += batch.rolling_impulse
