"""The solver's passes over the contacts."""

from tumble._engine.bounce import closing_speed
from tumble._engine.events import note_hit, note_touching
from tumble._engine.solver.contact_row import (
    Motion,
    parting1,
    parting2,
    prepare,
    push,
    roll,
    rub,
    solve_friction,
    solve_normal,
    solve_rolling,
)
from tumble._engine.solver.gather import displacements, ends, set_velocities, velocities
from tumble._engine.solver.rows import Batch
from tumble._engine.solver.timing import (
    BLOW_ENDS,
    SETTLED_SPEED,
    Timing,
    lasting_force,
    push_speed,
    take_stock,
)
from tumble._engine.state import NONE, Contact, State
from tumble._engine.tolerances import TOUCH
from tumble._engine.wrapping import bring_near
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH, Lanes, larger, pack
from tumble._jit.rows import lane, prefetch


@kernel
def fill_contacts(state: State, substep: float) -> None:
    links, special = state.links, False
    for index in range(links.count):
        link, soon = links[index], links[min(index + 8, links.count - 1)]
        if link.group == NONE:
            continue
        prefetch(state.bodies[soon.a], 2)
        prefetch(state.bodies[soon.b], 2)
        prefetch(state.contacts[soon.source], 3)
        if soon.group != NONE and soon.place % WIDTH == 0:
            _prefetch_batch(state.batches[soon.place // WIDTH], soon.two_points)
        row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
        contact = state.contacts[link.source]
        a, b = state.bodies[link.a], state.bodies[link.b]
        home = bring_near(state, a, b)
        prepare(row, a, b, contact.manifold, contact.friction, contact.ahead)
        b.position = home
        row.a, row.b, row.push_speed = link.mover_a, link.mover_b, push_speed(state, contact.size)
        row.impulse1, row.sum1 = substep * contact.force1, 0.0
        row.friction_impulse, row.friction_sum = substep * contact.friction_force, 0.0
        if link.two_points:
            row.impulse2, row.sum2 = substep * contact.force2, 0.0
        special |= contact.rolling_arm + abs(contact.belt_speed) > 0
    state.rolls_or_conveys = special
    if special:
        for link in links:
            if link.group != NONE:
                row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
                contact = state.contacts[link.source]
                row.belt_speed, row.rolling_arm = contact.belt_speed, contact.rolling_arm
                row.rolling_impulse, row.rolling_sum = substep * contact.rolling_torque, 0.0


@kernel
def keep_contact_forces(state: State, timing: Timing) -> None:
    """Save each contact's force to start the next solve from, and mark the bodies it held."""
    links = state.links
    for index in range(links.count):
        link = links[index]
        if link.group == NONE:
            continue
        prefetch(state.contacts[links[min(index + 12, links.count - 1)].source], 3)
        row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
        contact = state.contacts[link.source]
        contact.force1 = lasting_force(timing, contact.force1, row.impulse1)
        contact.friction_force = lasting_force(timing, contact.friction_force, row.friction_impulse)
        if link.two_points:
            contact.force2 = lasting_force(timing, contact.force2, row.impulse2)
        if state.rolls_or_conveys:
            contact.rolling_torque = lasting_force(
                timing, contact.rolling_torque, row.rolling_impulse
            )
        # A very short tick may see no impulse where a load lasts.
        loaded = row.total_impulse > 0 or (
            contact.loaded and timing.substep < 0.5 * timing.full_substep
        )
        # Undoing an overlap moves bodies, though its impulse is taken back.
        if loaded or contact.manifold.separation < -TOUCH * contact.size:
            state.seats[link.mover_a].pushed = state.seats[link.mover_b].pushed = True
        if loaded and not contact.loaded:
            _note_landing(state, contact, row.total_impulse, row.push_speed)
        contact.loaded = loaded


@kernel
def _note_landing(state: State, contact: Contact, impulse: float, speed_scale: float) -> None:
    manifold, a, b = contact.manifold, state.bodies[contact.a], state.bodies[contact.b]
    point = (
        manifold.point2
        if manifold.count == 2 and manifold.gap2 < manifold.gap1
        else manifold.point1
    )
    note_touching(state, contact, True)
    home = bring_near(state, a, b)
    speed, b.position = closing_speed(a, b, point, manifold.normal), home
    if speed > SETTLED_SPEED * speed_scale:
        note_hit(state, contact.a, contact.b, point, manifold.normal, speed, impulse)


@kernel
def warm_start_contacts(state: State) -> None:
    for group in state.groups:
        for index in range(group.first, group.end):
            batch = state.batches[index]
            at_a, at_b = ends(state.movers, batch)
            a, b = rub(batch, velocities(at_a), velocities(at_b), batch.friction_impulse)
            a, b = push(batch, group.two_points, a, b, batch.impulse1, batch.impulse2)
            if state.rolls_or_conveys:
                a, b = roll(batch, a, b, batch.rolling_impulse)
            set_velocities(at_a, a)
            set_velocities(at_b, b)


@inline
def _solve_surfaces(
    batch: Batch, special: bool, a: Motion, b: Motion, load: Lanes
) -> tuple[Motion, Motion]:
    belt = pack(0.0, 0.0, 0.0, 0.0)
    if special:
        a, b = solve_rolling(batch, a, b, load)
        belt = batch.belt_speed
    return solve_friction(batch, a, b, load, belt)


@kernel
def soft_contact_pass(state: State, timing: Timing) -> None:
    """An open gap may close within the substep, and an overlap is eased apart.

    It runs backwards, to start on the batches that the pass before left in the processor's cache.
    """
    per_substep, (push_rate, firmness), special = (
        1 / timing.substep,
        timing.contacts,
        state.rolls_or_conveys,
    )
    for listed in range(state.groups.count - 1, -1, -1):
        group = state.groups[listed]
        two_points = group.two_points
        for index in range(group.end - 1, group.first - 1, -1):
            batch = state.batches[index]
            _prefetch_batch(state.batches[max(index - 3, 0)], two_points)
            at_a, at_b = ends(state.movers, batch)
            gap, least = batch.gap1, -batch.push_speed
            bias1 = bias2 = larger(larger(per_substep * gap, push_rate * gap), least)
            if two_points:
                bias2 = larger(larger(per_substep * batch.gap2, push_rate * batch.gap2), least)
            a, b = velocities(at_a), velocities(at_b)
            a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, firmness)
            a, b = _solve_surfaces(batch, special, a, b, load)
            set_velocities(at_a, a)
            set_velocities(at_b, b)


@kernel
def rigid_contact_pass(state: State, per_substep: float, measure: bool) -> Lanes:
    """Returns the largest changes of speed that it made, over the contact's push speed."""
    change, special = pack(0.0, 0.0, 0.0, 0.0), state.rolls_or_conveys
    for group in state.groups:
        two_points = group.two_points
        for index in range(group.first, group.end):
            batch = state.batches[index]
            _prefetch_batch(state.batches[min(index + 3, state.batches.count - 1)], two_points)
            at_a, at_b = ends(state.movers, batch)
            a, b = displacements(at_a), displacements(at_b)
            batch.gap1 = batch.start_gap1 + parting1(batch, a, b)
            bias1 = bias2 = per_substep * larger(batch.gap1, 0.0)
            if two_points:
                batch.gap2 = batch.start_gap2 + parting2(batch, a, b)
                bias2 = per_substep * larger(batch.gap2, 0.0)
            before = _load(batch, two_points)
            a, b = velocities(at_a), velocities(at_b)
            a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, 1.0)
            a, b = _solve_surfaces(batch, special, a, b, load)
            set_velocities(at_a, a)
            set_velocities(at_b, b)
            if measure:  # an empty lane gives NaN, which `larger` drops
                change = larger(abs(load - before) / (batch.mass1 * batch.push_speed), change)
            else:
                _add_to_sums(batch, two_points, special)
    return change


@inline
def _prefetch_batch(batch: Batch, two_points: bool) -> None:
    if two_points:
        prefetch(batch, 17)
    else:
        prefetch(batch, 12)


@inline
def _load(batch: Batch, two_points: bool) -> Lanes:
    return batch.impulse1 + batch.impulse2 if two_points else batch.impulse1


@inline
def _add_to_sums(batch: Batch, two_points: bool, special: bool) -> None:
    batch.sum1 += batch.impulse1
    batch.friction_sum += batch.friction_impulse
    if two_points:
        batch.sum2 += batch.impulse2
    if special:
        batch.rolling_sum += batch.rolling_impulse


@kernel
def take_stock_of_contacts(state: State, moment: int) -> None:
    for group in state.groups:
        for index in range(group.first, group.end):
            batch = state.batches[index]
            if moment >= BLOW_ENDS:  # a measured pass leaves this undone
                _add_to_sums(batch, group.two_points, state.rolls_or_conveys)
            load, least = _load(batch, group.two_points), batch.mass1 * batch.push_speed
            share, batch.earlier_load = take_stock(moment, load, batch.earlier_load, least)
            if moment == BLOW_ENDS:
                batch.impulse1, batch.impulse2 = share * batch.impulse1, share * batch.impulse2
                batch.friction_impulse *= share
                batch.rolling_impulse *= share
