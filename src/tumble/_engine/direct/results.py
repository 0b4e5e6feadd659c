"""What the solved rows mean for the ledger, for contacts and joints, and for events."""

import math

from tumble._engine.direct.active_set import rate_of
from tumble._engine.direct.linkages import keep_linkage_forces, report_linkages, scenery_work
from tumble._engine.dynamics.passing import let_slip
from tumble._engine.events import note_hit, note_touching
from tumble._engine.plane import dot, extent
from tumble._engine.tolerances import SLOP
from tumble._engine.types.data import ANGLE, DISTANCE, POINT, ROLLS, SLIPS
from tumble._engine.types.direct import (
    ACTIVE,
    BILATERAL,
    DAMPING,
    DRIVE,
    ELASTIC,
    FRICTION,
    ROLLING,
    STIFFENING,
    UNILATERAL,
    DirectRow,
)
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, lane_sum, larger, smaller, vec

_CRUSHING = 100.0  # × the island's momentum


@inline
def _scenery_rate(sim: Sim, row: DirectRow) -> float:
    count, a, b = sim.workspace.count, sim.members[row.a], sim.members[row.b]
    return rate_of(row, (row.a > count) * 1.0 * a.mean, (row.b > count) * 1.0 * b.mean)


@kernel
def book_work(sim: Sim, substep: float, ledger: Ledger) -> None:
    """Each impulse times its mean rate. What a rigid joint takes outside an impact is error."""
    for row in sim.rows:
        if row.impulse == 0 or row.role == STIFFENING:
            continue
        work = row.impulse * row.rate
        if max(row.a, row.b) > sim.workspace.count:
            ledger.work -= row.impulse * _scenery_rate(sim, row)
        jerked = row.role == BILATERAL and (substep == 0 or row.yields)
        if row.role == UNILATERAL or row.role == DAMPING or jerked:
            ledger.impacts -= work
        elif row.role == ELASTIC and row.high < math.inf:
            ledger.work += work
        elif row.role == ELASTIC:
            stretch, stiffness = substep * row.rate, sim.constraints[row.source].stiffness
            stored = stiffness * stretch * (row.value + 0.5 * stretch)
            ledger.damping -= (work + stored) * (row.limit > 0)
        elif row.role == DRIVE and (
            sim.constraints[row.source].speed or sim.constraints[row.source].servo
        ):
            ledger.work += work
        elif row.role != BILATERAL:
            ledger.friction -= work + row.impulse * row.speed
            ledger.work -= row.impulse * row.speed
    if sim.sums.count:
        ledger.work -= scenery_work(sim)
    for place in range(sim.workspace.count if substep else 0):
        member = sim.members[place]
        body, mean = sim.bodies[member.body], vec(member.mean.x, member.mean.y)
        if body.inverse_inertia:  # the damping of a taut chain
            ledger.impacts += (member.mass.z - 2 * body.inertia) * member.mean.z**2
        if body.drag_rate and member.bound:
            drag = body.mass * substep * body.drag_rate * (body.velocity - sim.wind)
            ledger.drag += dot(
                drag + (member.mass.x - 2 * body.mass) * (mean - body.velocity), mean
            )


@kernel
def energy_made(sim: Sim) -> float:
    """What the bodies gain beyond the work of forces, motors, springs, belts and the scenery."""
    made = scenery_work(sim) if sim.sums.count else 0.0
    for place in range(sim.workspace.count):
        member = sim.members[place]
        made += lane_sum(
            (member.mass * (member.mean - member.start) - member.applied) * member.mean
        )
    for row in sim.rows:
        # A taut joint is a spring too, which gives back a little as its tension falls.
        is_taut = row.yields and row.role <= UNILATERAL and not row.of_contact
        if row.role == DRIVE or row.role == ELASTIC or is_taut:
            made -= row.impulse * row.rate
        if row.role == ELASTIC:  # its tension works on the joints' play, which is no failure
            made -= 0.1 * sim.tolerance * sim.constraints[row.source].stiffness * row.value**2
        if row.role != STIFFENING:
            made += row.impulse * row.speed
            if max(row.a, row.b) > sim.workspace.count:
                made += row.impulse * _scenery_rate(sim, row)
    return made


@inline
def _direction(row: DirectRow) -> Vec:
    return vec(row.at_b.x, row.at_b.y)


@kernel
def report_impulses(sim: Sim) -> None:
    """A joint feels each as if spread over a tick, which is how an impact can break it."""
    if sim.sums.count:
        report_linkages(sim)
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if row.impulse and row.role < STIFFENING:
            joint, force = sim.constraints[row.source], row.impulse / sim.smoothed_dt
            joint.mean_force += force * _direction(row)
            joint.mean_torque += force * row.sign * (row.kind == ANGLE)


@inline
def _pace(sim: Sim, row: DirectRow) -> float:
    """The scale of a contact's speeds, beside which a slow closing is no landing."""
    a, b = sim.bodies[sim.members[row.a].body], sim.bodies[sim.members[row.b].body]
    return smaller(sim.workspace.stir + 2 * extent(b.velocity - a.velocity), sim.workspace.speed)


@kernel
def note_hits(sim: Sim, least_share: float, even_loaded: bool) -> None:
    """One for each contact that was closing, by that share of its pace, and now pushes."""
    impulse = closing = 0.0
    weighted = vec(0.0, 0.0)
    for index in range(sim.workspace.joint_rows, sim.rows.count):
        row = sim.rows[index]
        if row.role != UNILATERAL:
            continue
        contact = sim.contacts[row.source]
        impulse, closing = impulse + row.impulse, larger(closing, -row.start_rate)
        weighted += row.impulse * (contact.manifold.point2 if row.part else contact.manifold.point1)
        following = sim.rows[min(index + 1, sim.rows.count - 1)]
        if (
            index + 1 < sim.rows.count
            and following.role == UNILATERAL
            and following.source == row.source
        ):
            continue
        if impulse > 0 and (even_loaded or not contact.loaded):
            # A lift whose speed is set step by step does not strike what rides on it.
            frame = smaller(sim.step_length, 4 * sim.smoothed_dt)
            jolt = abs(dot(sim.gravity, contact.manifold.normal)) * frame
            only_jolted = contact.touching and row.limit == 0 and closing < jolt
            note_touching(sim, contact, True)
            pace = larger(_pace(sim, row), even_loaded * sim.typical_gravity * sim.smoothed_dt)
            if closing > least_share * pace and not only_jolted:
                note_hit(
                    sim,
                    contact.shape_a,
                    contact.shape_b,
                    weighted / impulse,
                    contact.manifold.normal,
                    closing,
                    impulse,
                )
        impulse, closing, weighted = 0.0, 0.0, vec(0.0, 0.0)


@kernel
def keep_forces(sim: Sim, substep: float, usual: float, forgets_landings: bool) -> bool:
    """For the next substep to start from. Says whether anything began or ended sliding.

    A substep far shorter than the `usual` says little, and dividing by it would amplify noise.
    """
    per_second, switched = 1 / larger(substep, 0.25 * usual), False
    kept = larger(1 - substep * per_second, 0.0)
    for index in sim.near:
        contact = sim.contacts[index]
        share = kept * contact.solved
        contact.loaded &= share > 0.5
        contact.force1, contact.force2 = share * contact.force1, share * contact.force2
        contact.friction_force, contact.rolling_torque = (
            share * contact.friction_force,
            share * contact.rolling_torque,
        )
    for row in sim.rows:
        force, slips = per_second * row.impulse, row.state != ACTIVE and row.impulse != 0
        if row.of_contact:
            contact = sim.contacts[row.source]
            if row.role == UNILATERAL:
                if forgets_landings and row.start_rate < -0.03 * _pace(sim, row):
                    force *= 0.01  # that impulse will not be needed again
                contact.force1 += force * (row.part == 0)
                contact.force2 += force * (row.part == 1)
                contact.loaded |= force > 0
                contact.manifold.last_rate = row.start_rate
                continue
            bit = SLIPS if row.role == FRICTION else ROLLS
            switched |= slips != (contact.marks & bit != 0) and not contact.manifold.curved
            contact.marks = contact.marks & ~bit | bit * slips
            contact.friction_force += force * (row.role == FRICTION)
            contact.rolling_torque += force * (row.role == ROLLING)
        elif row.role < STIFFENING:
            joint = sim.constraints[row.source]
            if row.role == DRIVE or row.role == ELASTIC:
                switched |= slips != (abs(joint.load.x) > (1 - 1e-9) * joint.max_force > 0)
                force = row.impulse / substep
            else:
                force += kept * (joint.load.y if row.part else joint.load.x)
            if row.part:
                joint.load, joint.slip = vec(joint.load.x, force), vec(joint.slip.x, row.start_rate)
            else:
                load = force * (row.role != ELASTIC)
                joint.load, joint.slip = vec(load, joint.load.y), vec(row.start_rate, joint.slip.y)
            joint.compliance = 0.0
            set_joint_force(sim, row, force)
    if sim.sums.count:
        keep_linkage_forces(sim)
    return switched


@inline
def set_joint_force(sim: Sim, row: DirectRow, force: float) -> None:
    joint = sim.constraints[row.source]
    if row.kind == POINT and row.part:
        joint.force += force * _direction(row)
    else:
        joint.force, joint.torque = force * _direction(row), force * row.sign * (row.kind == ANGLE)
    if row.kind == DISTANCE:
        joint.tension = -force * row.sign


@kernel
def release_squeezed(sim: Sim) -> bool:
    """A body with nowhere to go slips through the kinematic one crushing it. Says if any did."""
    space, released = sim.workspace, False
    for index in range(space.joint_rows, sim.rows.count):
        row = sim.rows[index]
        if row.yields and row.of_contact and row.impulse > 0:
            pushing = -_scenery_rate(sim, row)
            crushes = row.impulse > _CRUSHING * space.mass * larger(space.speed, pushing) * (
                space.stiffness / space.mass / 1e5
            )
            contact = sim.contacts[row.source]
            crushes &= contact.manifold.separation <= SLOP * contact.size  # or it would not last
            if crushes and 0 < 0.1 * pushing < row.target - row.rate and not contact.passing:
                pusher, crushed = sim.members[max(row.a, row.b)], sim.members[min(row.a, row.b)]
                let_slip(sim, contact, pusher.body, crushed.body)
                released = True
    return released
