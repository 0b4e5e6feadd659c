"""Contacts between grains and shapes. They are few, and are solved one by one."""

import math

from tumble._engine.collision.filters import is_one_way
from tumble._engine.collision.internal_edges import is_past_seam
from tumble._engine.collision.tracks import distance_to_shape
from tumble._engine.collision.tree import box_between, first_overlap, next_overlap
from tumble._engine.constraints.impulses import normal_impulse, resisting_impulse
from tumble._engine.dynamics.handover import island_with
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_squeeze
from tumble._engine.particles.bed import pull_on
from tumble._engine.particles.contact_law import GAIN, carried, drifted, spring_force, spring_of
from tumble._engine.particles.history import recall, remember
from tumble._engine.particles.sleep import wake_at
from tumble._engine.periodic import shortest
from tumble._engine.plane import cross, dot, extent, left, length, rotate, unrotate
from tumble._engine.tolerances import ONE_WAY
from tumble._engine.types.data import ANCHOR, DYNAMIC, KINEMATIC, NONE, STATIC
from tumble._engine.types.model import EVEN_CORNERS, Shape
from tumble._engine.types.particles import WALL, ShapeContact
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import IDLE
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, larger, pack, quad, smaller, vec
from tumble._jit.memory import clear
from tumble._jit.rows import fits

# As shares of a grain's radius.
_WALL_DEPTH = 0.8  # no grain goes deeper into a static shape
_SQUEEZE_DEPTH = 0.35  # deeper into a kinematic one, it slips through
# It also does after this long under this many times the weight of the bed's depth.
_SQUEEZE_TIME, _SQUEEZE_LOAD = 0.7, 25.0


@inline
def _stops_sand(shape: Shape) -> bool:
    return not shape.sensor and not shape.ignored_layers & 1 and shape.track <= EVEN_CORNERS


@inline
def _lets_through(shape: Shape, distance: float, normal: Vec, radius: float) -> bool:
    """A one-way shape, met from an open side or from deeper than a grain could rest."""
    return is_one_way(shape) and (
        dot(shape.one_way, normal) <= ONE_WAY or distance < 0.5 * (1 - _WALL_DEPTH) * radius
    )


@inline
def _gap(sim: Sim, shape: Shape, centre: Vec, distance: float, normal: Vec, radius: float) -> float:
    """A shape is out of reach if it lets the grain through, or if the next piece bears it."""
    is_hidden = _lets_through(shape, distance, normal, radius) or (
        shape.has_internal_edges and is_past_seam(sim, shape, centre)
    )
    return 1e6 * radius if is_hidden else distance - radius


@inline
def find_shape_contacts(sim: Sim) -> bool:
    """Says whether they fit. A body that one wakes needs those with sleeping grains too."""
    while True:
        awake, fitted = sim.awake.count, _list_shape_contacts(sim)
        if awake == sim.awake.count or not fitted:
            return fitted


@kernel
def _list_shape_contacts(sim: Sim) -> bool:
    shape_contacts, count = sim.shape_contacts, 0
    for index in range(sim.grid_entries.count):
        entry = sim.grid_entries[index]
        reach, inside = 2 * entry.radius + extent(entry.travel), False
        box = box_between(entry.position - reach, entry.position + reach)
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            near = sim.nodes[leaf].shape
            leaf = next_overlap(sim, box, leaf + 1)
            shape = sim.shapes[near]
            body, grain = sim.bodies[shape.body], sim.grains[entry.grain]
            if not _stops_sand(shape) or (
                entry.asleep and not (body.awake and body.kind == DYNAMIC)
            ):
                continue
            start = entry.position - body.position
            start = shortest(sim, start) if body.kind == DYNAMIC else start
            local = unrotate(body.rotation, start)
            distance, normal = distance_to_shape(sim, shape, local)
            if grain.passing == body.serial and distance < entry.radius:
                inside = True
            elif distance < reach + extent(body.travel) + body.deviation:
                if not body.awake and distance < entry.reach + extent(entry.travel):
                    wake(sim, shape.body)
                if count < shape_contacts.capacity:
                    contact = shape_contacts[count]
                    clear(contact)
                    contact.entry, contact.shape, contact.body, contact.start = (
                        index,
                        near,
                        shape.body,
                        start,
                    )
                    contact.normal = rotate(body.rotation, normal)
                    contact.gap = _gap(sim, shape, local, distance, normal, entry.radius)
                    if body.kind == DYNAMIC:
                        pushing, rubbing, _ = recall(grain.history, WALL + near)
                        force = pushing * contact.normal + rubbing * left(contact.normal)
                        contact.weight = -dot(force, sim.gravity) / (length(sim.gravity) + 1e-300)
                count += 1
        if not (inside or entry.asleep) and entry.passing:
            sim.grains[entry.grain].passing = 0
    shape_contacts.count = count * fits(shape_contacts, count)
    return shape_contacts.count == count


@kernel
def fill_shape_contacts(sim: Sim) -> None:
    for contact in sim.shape_contacts:
        entry, shape, body = (
            sim.grid_entries[contact.entry],
            sim.shapes[contact.shape],
            sim.bodies[contact.body],
        )
        contact.radius, contact.arm = entry.radius, contact.start - entry.radius * contact.normal
        contact.friction, contact.belt_speed = (
            entry.friction
            * (entry.friction if shape.yields_friction else math.sqrt(shape.friction)),
            shape.surface_speed,
        )
        contact.rolling_arm = larger(entry.rolling, shape.rolling) * entry.radius
        contact.inverse_mass = sim.particles[contact.entry].response.x
        contact.inverse_inertia = 2 * contact.inverse_mass / entry.radius**2
        moves = body.awake and body.kind != STATIC
        contact.solver_body = sim.islands[body.slot].solver_body if moves else IDLE
        contact.body_inverse_mass, contact.body_inverse_inertia = (
            body.inverse_mass * moves,
            body.inverse_inertia * moves,
        )
        contact.own_inverse_mass, contact.fixed = entry.inverse_mass, body.kind == STATIC
        normal, friction, rolling = recall(sim.grains[entry.grain].history, WALL + contact.shape)
        _find_masses(contact)
        if not sim.bed.substep:
            normal = spring_force(sim, contact.mass, contact.gap)
        unit = carried(sim, normal, contact.mass)
        contact.impulse, contact.friction_impulse, contact.rolling_impulse = (
            unit * normal,
            unit * friction,
            unit * rolling,
        )
        _push_body(sim, contact, _apply(sim, contact), 0.0)
        contact.since = sim.solver_bodies[contact.solver_body].velocity


@inline
def _find_masses(contact: ShapeContact) -> None:
    linear, turning = (
        contact.own_inverse_mass + contact.body_inverse_mass,
        contact.body_inverse_inertia,
    )
    contact.mass = 1 / (linear + turning * cross(contact.arm, contact.normal) ** 2)
    contact.friction_mass = 1 / (
        linear + 2 * contact.inverse_mass + turning * dot(contact.arm, contact.normal) ** 2
    )
    contact.rolling_mass = 1 / (contact.inverse_inertia + turning + 1e-200)


@inline
def _apply(sim: Sim, contact: ShapeContact) -> Lanes:
    """Bring what the grain has been given up to the impulses as they are. Returns the change."""
    push = contact.impulse * contact.normal + contact.friction_impulse * left(contact.normal)
    torque = contact.rolling_impulse - contact.radius * contact.friction_impulse
    total = pack(push.x, push.y, torque, cross(contact.arm, push) + contact.rolling_impulse)
    change, contact.applied = total - contact.applied, total
    particle = sim.particles[contact.entry]
    gained = particle.response * quad(change.x, change.y, change.z, change.z)
    particle.velocity += gained
    if not contact.fixed:  # a body feels it for the rest of the substep, so the grain must too
        sim.particle_kicks[contact.entry].last += gained
    return change


@inline
def _felt(contact: ShapeContact, on_grain: Lanes) -> Lanes:
    """The change of the body's velocity."""
    linear, turning = -contact.body_inverse_mass, -contact.body_inverse_inertia
    return pack(linear * on_grain.x, linear * on_grain.y, turning * on_grain.w, 0.0)


@inline
def _push_body(sim: Sim, contact: ShapeContact, on_grain: Lanes, at_once: float) -> None:
    """It takes a change as a steady force through its own substeps, and a share `at_once` too."""
    contact.given += at_once * on_grain
    if contact.body_inverse_mass:
        change, body = _felt(contact, on_grain), sim.solver_bodies[contact.solver_body]
        body.kick += change * (GAIN / sim.bed.timing.body_substeps)
        body.velocity += at_once * change
        body.coasting += at_once * change


@inline
def _ease(sim: Sim, contact: ShapeContact, kept: float) -> None:
    """The grain's kick has been eased already."""
    _push_body(sim, contact, (kept - 1) * contact.applied, 0.0)
    contact.applied, contact.impulse = kept * contact.applied, kept * contact.impulse
    contact.friction_impulse, contact.rolling_impulse = (
        kept * contact.friction_impulse,
        kept * contact.rolling_impulse,
    )


@inline
def _solve(sim: Sim, contact: ShapeContact, impulse: float, ahead: float, share: float) -> None:
    """For the velocities that they will have this share of the bed's substep `ahead`.

    It stops a `share` of their closing, slipping and rolling.
    """
    solver_body, timing = sim.solver_bodies[contact.solver_body], sim.bed.timing
    grain = sim.particles[contact.entry].velocity
    body = solver_body.velocity + ahead * timing.body_substeps * solver_body.kick
    relative = vec(grain.x - body.x, grain.y - body.y) - body.z * left(contact.arm)
    parting = dot(relative, contact.normal) + larger(contact.gap, 0.0) * (1 / timing.substep)
    if contact.released or (contact.impulse + impulse == 0 and parting >= 0):
        return
    contact.pushed = True
    contact.impulse = load = normal_impulse(impulse, share * contact.mass, parting, 1.0)
    old, limit, turning = contact.rolling_impulse, contact.rolling_arm * load, grain.z - body.z
    contact.rolling_impulse = resisting_impulse(old, share * contact.rolling_mass, turning, limit)
    rim = contact.radius * (grain.z + contact.inverse_inertia * (contact.rolling_impulse - old))
    slip = dot(relative, left(contact.normal)) - rim + contact.belt_speed
    rubbed, limit = contact.friction_impulse, contact.friction * load
    contact.friction_impulse = resisting_impulse(rubbed, share * contact.friction_mass, slip, limit)
    if not ahead:  # only a relax pass books it
        slip += (contact.friction_impulse - rubbed) / contact.friction_mass
        turning += (contact.rolling_impulse - old) / contact.rolling_mass
        contact.rubbed = contact.friction_impulse * slip + contact.rolling_impulse * turning
    _push_body(sim, contact, _apply(sim, contact), 1 - ahead * GAIN)


@kernel
def solve_shape_contacts(sim: Sim) -> None:
    spring = spring_of(sim)
    for contact in sim.shape_contacts:
        if spring.kept < 1 and contact.impulse > 0:
            _ease(sim, contact, spring.kept)
    for contact in sim.shape_contacts:
        _solve(sim, contact, drifted(spring, contact.impulse, contact.mass, contact.gap), 0.5, 1.0)
    # The solver yields, but a wall does not: a grain that would go too deep waits this substep.
    for contact in sim.shape_contacts:
        particle = sim.particles[contact.entry]
        approach = sim.bed.timing.substep * dot(
            vec(particle.velocity.x, particle.velocity.y), contact.normal
        )
        if (
            contact.fixed
            and approach < 0
            and contact.gap + approach < -_WALL_DEPTH * contact.radius
        ):
            stopped = quad(particle.velocity.x, particle.velocity.y, 0.0, 0.0)
            particle.velocity -= stopped
            sim.particle_kicks[contact.entry].offset += stopped


@inline
def _carry_along(sim: Sim, contact: ShapeContact, shift: Vec) -> None:
    """Keep angular momentum as the grain shifts against the body.

    The body has felt the push on the lever that it had at the start of the substep, which is too
    early by half. The next pass gives it the lever's whole change at once, which is too much.
    """
    torque = (0.5 * GAIN - 1) * cross(shift, vec(contact.applied.x, contact.applied.y))
    on_grain, body = pack(0.0, 0.0, 0.0, torque), sim.solver_bodies[contact.solver_body]
    contact.given += on_grain
    change = _felt(contact, on_grain)
    body.velocity += change
    body.coasting += change


@kernel
def follow_shape_contacts(sim: Sim) -> None:
    """Find each contact afresh, where the grain and the body are now."""
    for contact in sim.shape_contacts:
        moved, shifted = (
            sim.particle_moves[contact.entry].moved,
            sim.solver_bodies[contact.solver_body].moved,
        )
        turned, body = sim.solver_bodies[contact.solver_body].turned, sim.bodies[contact.body]
        rotation = rotate(vec(turned.x, turned.y), body.rotation)
        centre = contact.start + vec(moved.x - shifted.x, moved.y - shifted.y)
        if contact.body_inverse_inertia:
            _carry_along(sim, contact, centre - contact.arm - contact.radius * contact.normal)
        shape, local = sim.shapes[contact.shape], unrotate(rotation, centre)
        distance, normal = distance_to_shape(sim, shape, local)
        contact.normal = rotate(rotation, normal)
        contact.gap = _gap(sim, shape, local, distance, normal, contact.radius)
        contact.arm = centre - contact.radius * contact.normal
        if contact.body_inverse_inertia:
            _find_masses(contact)
        if (
            body.kind == KINEMATIC
            and contact.gap < -_SQUEEZE_DEPTH * contact.radius
            and not contact.released
        ):
            contact.released = True
            contact.impulse = contact.friction_impulse = contact.rolling_impulse = 0.0
            _push_body(sim, contact, _apply(sim, contact), 1.0)


@inline
def _power_on_shape(sim: Sim, contact: ShapeContact) -> float:
    on_body = _work_on_body(contact.applied, sim.solver_bodies[contact.solver_body].velocity)
    return on_body + contact.friction_impulse * contact.belt_speed


@inline
def _power_of_lag(sim: Sim, contact: ShapeContact) -> float:
    """A push that lags behind a turning wall by half a substep only seems to do work."""
    inwards = -dot(contact.arm, vec(contact.applied.x, contact.applied.y))
    spin = sim.solver_bodies[contact.solver_body].velocity.z
    return 0.5 * sim.bed.timing.substep * spin * spin * inwards


@kernel
def relax_shape_contacts(sim: Sim) -> None:
    """And book the substep's friction and belts."""
    bed = sim.bed
    weight = pull_on(bed) * bed.timing.substep / GAIN  # about what a resting body is given
    for contact in sim.shape_contacts:
        # For the impulse that the grain has just moved with, or a shared speed would not cancel.
        bed.power += _power_on_shape(sim, contact) - _power_of_lag(sim, contact)
        _solve(sim, contact, contact.impulse, 0.0, 1.0)
        if contact.impulse > 0:
            belt = -contact.friction_impulse * contact.belt_speed
            contact.work -= GAIN * _power_on_shape(sim, contact)
            bed.impulse_energy += contact.impulse * weight * (contact.body_inverse_mass > 0)
            sim.ledger.work += GAIN * belt
            sim.ledger.impacts += GAIN * (belt + contact.rubbed)
            sim.ledger.friction -= GAIN * contact.rubbed


@kernel
def brace_shape_contacts(sim: Sim, ahead: float, from_the_end: bool) -> None:
    """Between a body's own substeps, when grains are this share of the bed's `ahead` of it.

    A light body that is held would shiver under sand if it met the grains only in their passes.
    It also would if it met them in one order, as each moves only those after it. So this goes there
    and back, does half each way, and starts from each end in turn.
    """
    count = sim.shape_contacts.count
    for done in range(2 * count):
        index = min(done, 2 * count - 1 - done)
        contact = sim.shape_contacts[count - 1 - index if from_the_end else index]
        if contact.body_inverse_mass and contact.impulse > 0:
            particle, kicks = sim.particles[contact.entry], sim.particle_kicks[contact.entry]
            lead = ahead * GAIN * (particle.velocity + kicks.offset)
            particle.velocity = before = particle.velocity - lead
            share = 0.5 / (1 + contact.own_inverse_mass / contact.body_inverse_mass)
            _solve(sim, contact, contact.impulse, 0.0, share)
            gained = ahead * GAIN * (particle.velocity - before)  # or momentum would be lost
            particle.velocity += lead + gained
            kicks.offset -= gained


@inline
def _work_on_body(on_grain: Lanes, velocity: Lanes) -> float:
    return -(on_grain.x * velocity.x + on_grain.y * velocity.y + on_grain.w * velocity.z)


@inline
def open_shape_accounts(sim: Sim) -> None:
    """With the impulses that the bodies' next substep is to give."""
    share = GAIN / sim.bed.timing.body_substeps
    for contact in sim.shape_contacts:
        contact.given += share * contact.applied


@kernel
def account_for_shape_contacts(sim: Sim) -> None:
    """The work on bodies in their last substep."""
    share = GAIN / sim.bed.timing.body_substeps
    for contact in sim.shape_contacts:
        if not contact.fixed:
            now = sim.solver_bodies[contact.solver_body].velocity
            work = _work_on_body(contact.given, 0.5 * (now + contact.since))
            sim.ledger.work -= work * (contact.body_inverse_mass == 0)
            sim.ledger.impacts -= work
            sim.body_refs[contact.solver_body].pushed |= work != 0 or contact.impulse > 0
            if contact.body_inverse_mass:
                sim.rebounds[sim.bodies[contact.body].slot].from_sand += _felt(
                    contact, contact.given
                )
            contact.given, contact.since = share * contact.applied, now


@inline
def _is_motored(sim: Sim, contact: ShapeContact) -> bool:
    return contact.body_inverse_mass > 0 and island_with(sim, sim.bodies[contact.body]).motored


@kernel
def keep_shape_contacts(sim: Sim) -> None:
    per_second, bed = GAIN / sim.bed.timing.substep, sim.bed
    crushing = _SQUEEZE_LOAD * pull_on(bed) * larger(bed.depth, 10.0)
    for contact in sim.shape_contacts:
        entry, body = sim.grid_entries[contact.entry], sim.bodies[contact.body]
        grain = sim.grains[entry.grain]
        if (
            body.kind == KINEMATIC
            and contact.impulse * per_second * entry.inverse_mass > crushing
            and not entry.pinched
        ):
            entry.pinched, grain.pinched = True, grain.pinched + sim.tick
            contact.released = grain.pinched**2 * bed.gravity > _SQUEEZE_TIME**2 * bed.size
        if contact.released or (entry.pinched and body.kind == KINEMATIC):
            bed.crushing_speed = length(body.velocity) + abs(body.angular_velocity) * length(
                contact.arm
            )
        if contact.released and grain.passing != body.serial:
            grain.passing = body.serial
            note_squeeze(sim, contact.body, ANCHOR, entry.position)
        elif contact.impulse > 0:
            entry.touched = True
            if contact.belt_speed or _is_motored(sim, contact):  # however slowly
                wake_at(sim, entry.position)
            force, rubbing = per_second * contact.impulse, per_second * contact.friction_impulse
            remember(
                grain.history,
                WALL + contact.shape,
                force,
                rubbing,
                per_second * contact.rolling_impulse,
            )
        if contact.gap < 0:
            sim.body_refs[contact.solver_body].pushed = True


@kernel
def stop_at_walls(sim: Sim, start: Vec, moved: Vec, radius: float) -> float:
    """The share of an unforeseen move that stays clear of static shapes."""
    box, share = (
        box_between(start + smaller(moved, 0.0) - radius, start + larger(moved, 0.0) + radius),
        1.0,
    )
    leaf = first_overlap(sim, box)
    while leaf != NONE:
        shape = sim.shapes[sim.nodes[leaf].shape]
        body, done = sim.bodies[shape.body], 0.0
        for _ in range(64 if body.kind == STATIC and _stops_sand(shape) else 0):
            point = unrotate(body.rotation, start + done * moved - body.position)
            distance, normal = distance_to_shape(sim, shape, point)
            closing, room = (
                -dot(normal, unrotate(body.rotation, moved)),
                distance - (1 - _WALL_DEPTH) * radius,
            )
            if shape.track and (closing > 0 or room > 0.01 * radius):  # it may curve across the way
                closing = length(moved)
            if (
                closing <= 0
                or done + room / closing >= share
                or _lets_through(shape, distance, normal, radius)
            ):
                break
            if room < 0.01 * radius:
                share = done
                break
            done += room / closing
        leaf = next_overlap(sim, box, leaf + 1)
    return share
