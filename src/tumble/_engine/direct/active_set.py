"""Find which rows push, and the velocities that follow, for Jacobians and bounds as they are.

An active row is a stiff spring about its last impulse (an augmented Lagrangian), so rows that
repeat or contradict each other need no care.
"""

import math

from tumble._engine.direct.interior_point import (
    enter_cones,
    leave_cones,
    soften_rows,
    step_in_cones,
)
from tumble._engine.direct.linkages import push_linkages, rate_linkages
from tumble._engine.direct.matrix import add_row, factor, is_full, start_matrix, substitute
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import ANGLE
from tumble._engine.types.direct import (
    ACTIVE,
    AT_HIGH,
    AT_LOW,
    ELASTIC,
    FEW_BODIES,
    DirectRow,
    Member,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, pack, smaller
from tumble._jit.parts import part_of

_BOLD_PIVOTS, _MOST_PIVOTS = 5, 40
_WORTH_A_LEAP, _MOST_STEPS = 24, 80  # solves
_NOISE = 1e-9  # of the island's speed, or its momentum


@inline
def rate_of(row: DirectRow, a: Lanes, b: Lanes) -> float:
    return lane_sum(row.at_b * b - row.at_a * a)


@inline
def _rate(row: DirectRow, a: Lanes, b: Lanes) -> float:
    """Quicker for an angle, which most of a ragdoll's rows are."""
    return row.at_b.z * (b.z - a.z) if row.kind == ANGLE else rate_of(row, a, b)


@kernel
def settle(sim: Sim) -> bool:
    """Move the members' mean velocities to the solution. Says whether it was found."""
    space, settled, pivots = sim.workspace, False, 0
    may_leap, most = space.count > FEW_BODIES, _MOST_PIVOTS + 4 * sim.rows.count
    # A mechanism's stops switch many at a time, so pivoting is given longer.
    patience = _WORTH_A_LEAP * (3 if space.joint_rows else 1)
    while not settled and pivots < most:
        if may_leap and space.switches > patience:
            _leap(sim)
            may_leap, pivots, most, space.switches = False, 0, 4 * _MOST_PIVOTS, 0
        _solve(sim, pivots == 0)
        if is_full(sim):
            _push_nothing(sim)
            return True
        bold, pivots = pivots < _BOLD_PIVOTS, pivots + 1
        settled = not ((not bold and _free_first(sim)) or _switch_all(sim, bold))
        space.switches += not settled
    for member in sim.members:
        member.mean += member.change
    if not sim.workspace.supported:
        _keep_momentum(sim)
    return settled


@part_of(PILES)
def _leap(sim: Sim) -> None:
    """To the active set, or very near it, by the interior-point method."""
    speed = sim.workspace.speed
    for row in sim.rows:  # a kinematic body may be the fastest
        speed = larger(speed, abs(row.target - row.base_rate) * (row.kind != ANGLE))
    if speed == 0:
        return
    noise = _NOISE * sim.workspace.mass * speed
    gap, share = enter_cones(sim, speed, noise), 1.0
    enough = (100 * noise) ** 2 / sim.workspace.stiffness
    for _ in range(_MOST_STEPS):
        if gap <= enough:
            break
        soften_rows(sim, gap * larger((1 - share) ** 2, 0.03))  # a short step is off the centre
        _solve(sim, True)
        share, gap = step_in_cones(sim)
    leave_cones(sim)


@inline
def _push_nothing(sim: Sim) -> None:
    """Coast until the next tick finds the island too wide. A shorter substep would not help."""
    for member in sim.members:
        member.mean = member.start
    for row in sim.rows:
        row.impulse = 0.0
    renew_rates(sim)
    sim.missed += not sim.overfilled
    sim.overfilled = True


@inline
def _keep_momentum(sim: Sim) -> None:
    """Rounding, times the rows' stiffness, would show in it."""
    excess, mass = pack(0.0, 0.0, 0.0, 0.0), 0.0
    for place in range(sim.workspace.count):
        member = sim.members[place]
        excess += member.mass * (member.mean - member.start) - member.applied
        mass += member.mass.x * member.bound  # the others go back to free flight
    for place in range(sim.workspace.count):
        if sim.members[place].bound:
            sim.members[place].mean -= pack(excess.x / mass, excess.y / mass, 0.0, 0.0)


@kernel
def _solve(sim: Sim, first: bool) -> None:
    """For the members' `change`, always from the same means, so a wild try leaves no trace."""
    members, fresh = sim.members, not sim.workspace.factored
    if fresh:
        start_matrix(sim)
    for member in members:
        # The levers have turned since they were found, and the loads on them turn the body back.
        turned = pack(0.0, 0.0, member.stiffening * (member.mean.z - member.guess.z), 0.0)
        member.change = member.applied - turned - member.mass * (member.mean - member.start)
    for row in sim.rows:
        a, b, push = members[row.a], members[row.b], row.impulse
        if first:
            row.base_rate = _rate(row, a.mean, b.mean) if fresh else row.rate
        if row.state == ACTIVE:
            push = row.warm + row.stiffness * (row.target - row.base_rate)
            if fresh:
                add_row(sim, row)
        if push:
            a.change -= push * row.at_a
            b.change += push * row.at_b
    if sim.sums.count:
        push_linkages(sim, fresh)
    if fresh:
        factor(sim)
    substitute(sim)
    sim.workspace.factored = True
    sim.workspace.solves += 1
    for row in sim.rows:
        row.rate = row.base_rate + _rate(row, members[row.a].change, members[row.b].change)
        row.wish = row.warm + row.stiffness * (row.target - row.rate)
    if sim.sums.count:
        rate_linkages(sim, 1.0)


@kernel
def renew_rates(sim: Sim) -> None:
    """After the members' mean velocities were set by hand."""
    for row in sim.rows:
        row.rate = rate_of(row, sim.members[row.a].mean, sim.members[row.b].mean)
    if sim.sums.count:
        rate_linkages(sim, 0.0)


@inline
def _overstep(sim: Sim, row: DirectRow) -> bool:
    slack = sim.workspace.rounding * sim.workspace.speed * row.stiffness
    return not row.low - slack <= row.wish <= row.high + slack


@inline
def _switch_all(sim: Sim, bold: bool) -> bool:
    """Change every row that is wrong, which is quick but can cycle. Says whether any was.

    A `bold` change may take a row from one bound straight to the other, which keeps the factors.
    """
    # Rows that repeat each other would go on changing places over ever smaller differences.
    # But the floor takes several solves to turn its forces, which are small beside a push on a row.
    tries = min(max(int(sim.workspace.solves) - 4 * sim.workspace.floor_rows, 0), 10)
    patience = smaller(100 * _NOISE * (1 << 2 * tries), sim.tolerance)
    changed, turned, slack = False, False, patience * sim.workspace.stir
    for row in sim.rows:
        if row.state == ACTIVE:
            row.impulse = smaller(larger(row.wish, row.low), row.high)
            if row.impulse != row.wish and _overstep(sim, row):
                row.state, changed = AT_LOW if row.wish < row.low else AT_HIGH, True
        elif row.low < row.high:
            short = row.target - row.rate
            if row.role == ELASTIC:  # a servo at its greatest torque
                if row.low < row.wish < row.high or (row.wish > 0) != (row.state == AT_HIGH):
                    row.state, changed = ACTIVE, True
            elif (short if row.state == AT_LOW else -short) > slack:
                if bold and _cannot_hold(sim, row):
                    row.state, turned = AT_HIGH if short > 0 else AT_LOW, True
                    row.impulse = row.high if short > 0 else row.low
                else:
                    row.state, row.warm, changed = ACTIVE, row.impulse, True
    sim.workspace.factored = not changed
    return changed | turned


@inline
def _cannot_hold(sim: Sim, row: DirectRow) -> bool:
    """Whether it would slip the other way at its other bound, even if its bodies were free."""
    give = _give(sim.members[row.a], row.at_a) + _give(sim.members[row.b], row.at_b)
    return (row.high - row.low) * give < abs(row.target - row.rate)


@inline
def _give(member: Member, at: Lanes) -> float:
    mass = member.mass
    return (at.x**2 + at.y**2) / mass.x + at.z**2 / mass.z if mass.x else 0.0


@inline
def _free_first(sim: Sim) -> bool:
    """Go only as far as the first bound, and let that row alone go. Says whether there was one."""
    share, first = math.inf, sim.rows[0]
    for row in sim.rows:
        if row.state == ACTIVE and _overstep(sim, row):
            bound = row.low if row.wish < row.low else row.high
            reached = (bound - row.impulse) / (row.wish - row.impulse)
            if reached < share:
                share, first = reached, row
    if share == math.inf:
        return False
    for row in sim.rows:
        if row.state == ACTIVE:
            moved = row.impulse + share * (row.wish - row.impulse)
            row.impulse = smaller(larger(moved, row.low), row.high)
    first.state = AT_LOW if first.wish < first.low else AT_HIGH
    sim.workspace.factored = False
    return True
