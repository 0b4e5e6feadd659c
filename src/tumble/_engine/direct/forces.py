"""The forces in contacts and joints at this instant. A substep only knows their means."""

import math

from tumble._engine.direct.active_set import settle
from tumble._engine.direct.contacts import add_resting_contacts, find_near
from tumble._engine.direct.geometry import linearise, place_members
from tumble._engine.direct.joint_rows import add_joints
from tumble._engine.direct.newton import bounds_hold, warm_up
from tumble._engine.direct.results import keep_forces
from tumble._engine.direct.rows import start_members
from tumble._engine.direct.self_stress import drop_self_stress
from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.runtime.parts import DIRECT
from tumble._engine.tolerances import SLOP, TOUCH
from tumble._engine.types.data import ANCHOR, NONE
from tumble._engine.types.direct import (
    ACTIVE,
    AT_LOW,
    BILATERAL,
    DRIVE,
    FEW_BODIES,
    FRICTION,
    ROLLING,
    UNILATERAL,
    DirectRow,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import smaller, vec
from tumble._jit.parts import part_of

_INSTANT = 2e-3  # of the island's substep
_ROUNDS = 8
_RINGING = 0.01  # of the speed: on a track, no more is not a parting


@inline
def is_as_left(sim: Sim) -> bool:
    """Whether nothing in or beside `sim.cluster` has been edited since the last step."""
    edited = False
    for index in sim.cluster:
        edited |= sim.bodies[index].edited
        edge = sim.bodies[index].first_joint
        while edge != NONE:
            other, edge = across_joint(sim, edge), next_joint(sim, edge)
            edited |= other != ANCHOR and sim.bodies[other].edited
        edge = sim.bodies[index].first_edge
        while edge != NONE:
            edited |= sim.bodies[sim.edges[edge].body].edited
            edge = sim.edges[edge].next
    return not edited


@part_of(DIRECT)
def measure_island(sim: Sim) -> None:
    """Solve an instant of `sim.cluster`, in which whatever holds has no acceleration.

    This sets their accelerations, and changes their contacts and constraints as a substep would.
    """
    substep, jerked = sim.smoothed_dt, sim.bodies[sim.cluster[0]].jerked
    for index in sim.cluster:
        body = sim.bodies[index]
        substep = min(substep, body.substep) if body.substep else substep
        _swap_step_forces(sim, index)
    sim.workspace.usual_substep = substep
    substep, sim.hurried = _INSTANT * substep, True
    find_near(sim, 0.0, substep, NONE)
    start_members(sim, substep)
    add_joints(sim, substep, math.inf)
    add_resting_contacts(sim, substep, NONE)
    for row in sim.rows:
        _keep_rate(sim, row)
    # What is too small to matter goes by the instant's changes of speed, and rounding by the speed.
    sim.workspace.speed *= _INSTANT
    sim.workspace.stir = smaller(sim.workspace.stir, sim.workspace.speed)
    sim.workspace.rounding /= _INSTANT
    for _ in range(_ROUNDS):
        place_members(sim, substep)
        linearise(sim, substep)
        bounds_hold(sim, 0.0)
        settle(sim)
        warm_up(sim)
    drop_self_stress(sim, substep)
    sim.bodies[sim.cluster[0]].jerked = jerked
    keep_forces(sim, substep, substep, False)
    for index in sim.near:  # as one that has just taken over from the last section of a track
        sim.contacts[index].touching |= sim.contacts[index].loaded
    for place in range(sim.cluster.count):
        gain = (2 / substep) * (sim.members[place].mean - sim.members[place].start)
        body = sim.bodies[sim.cluster[place]]
        body.acceleration, body.angular_acceleration = vec(gain.x, gain.y), gain.z
        _swap_step_forces(sim, sim.cluster[place])
    sim.workspace.solves = 0


@inline
def _only_jitters(sim: Sim, row: DirectRow) -> bool:
    """Among many bodies, a substep leaves slips too slow to last. Each would take full friction."""
    fall = sim.typical_gravity * sim.workspace.usual_substep
    return sim.workspace.count > FEW_BODIES and 2 * abs(row.target - row.start_rate) < 0.1 * fall


@inline
def _keep_rate(sim: Sim, row: DirectRow) -> None:
    if row.role == UNILATERAL:
        row.target = row.start_rate
        if not (row.impulse > 0 and row.value < SLOP * row.size):
            row.state, row.impulse = AT_LOW, 0.0
            leaves = row.start_rate > row.rides * _RINGING * sim.workspace.motion
            row.high = 0.0 if row.value > 2 * TOUCH * row.size or leaves else row.high
    elif row.role == FRICTION and _only_jitters(sim, row):
        row.target, row.state = row.start_rate, ACTIVE
    elif row.role == BILATERAL or (DRIVE <= row.role <= ROLLING and row.state == ACTIVE):
        row.target = row.start_rate


@inline
def _swap_step_forces(sim: Sim, index: int) -> None:
    """Those of the last step count, and not those that wait for the next."""
    body = sim.bodies[index]
    body.step_force, body.last_step_force = body.last_step_force, body.step_force
    body.step_torque, body.last_step_torque = body.last_step_torque, body.step_torque
