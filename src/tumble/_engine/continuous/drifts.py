"""Jointed bodies in a pile keep their drift through an impact, or their joints would open."""

from tumble._engine.constraints.linkage import velocity_lanes
from tumble._engine.continuous.impact_solver import compress, open_accounts
from tumble._engine.runtime.parts import JOINTS
from tumble._engine.types.data import Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import pack, vec
from tumble._jit.parts import part_of


@inline
def has_drift_to_keep(body: Body) -> bool:
    return body.batched and body.held and body.joint_count > 0


@inline
def note_drift(sim: Sim, body: Body) -> None:
    """As it joins `sim.cluster`."""
    drift = pack(body.drift.x, body.drift.y, body.angular_drift, 0.0)
    sim.members[sim.cluster.count].pull = (1.0 * has_drift_to_keep(body)) * drift


@part_of(JOINTS)
def restore_drifts(sim: Sim) -> None:
    """Less what would close the impact's contacts. That is solved for as if it were speed."""
    for place in range(sim.cluster.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        member.start = velocity_lanes(body)
        body.velocity += body.drift + vec(member.pull.x, member.pull.y)
        body.angular_velocity += body.angular_drift + member.pull.z
    open_accounts(sim)
    for impact in sim.impact_constraints:
        impact.slack = -impact.start1 if impact.two_way else impact.slack
    compress(sim)
    for place in range(sim.cluster.count):
        start, body = sim.members[place].start, sim.bodies[sim.cluster[place]]
        body.drift, body.velocity = body.velocity - vec(start.x, start.y), vec(start.x, start.y)
        body.angular_drift, body.angular_velocity = body.angular_velocity - start.z, start.z
