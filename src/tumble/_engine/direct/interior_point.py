"""A primal-dual interior-point method, which finds the active set in some 30 solves at any size.

Pivoting learns of a push only from the neighbour that it has reached, and so takes a solve for each
body of a row. Here no row is ever quite on or off, so that each solve reaches them all.

Every bound is a second-order cone, |(y, z)| ≤ x. A contact's impulse lies on its axis, that of
friction on a chord, and that of a floor in a disc. The scaling is Nesterov and Todd's.
"""

import math

from tumble._engine.direct.friction_disc import ROWS_A_BODY, aim_floor_row, floor_warm, turn
from tumble._engine.plane import left, length
from tumble._engine.types.data import ANGLE
from tumble._engine.types.direct import ACTIVE, AT_HIGH, AT_LOW, Cone, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec

_NEAREST = 1e-9  # of a cone's radius, beyond which rounding would hide its inside
_SHORT_OF_BOUND = 0.95  # of the longest step


@inline
def _mirror(point: Lanes) -> Lanes:
    return pack(1.0, -1.0, -1.0, 0.0) * point


@inline
def _depth(point: Lanes) -> float:
    """How far inside the cone it lies."""
    return math.sqrt(lane_sum(point * _mirror(point)))


@inline
def _lift(height: float, point: Vec) -> Lanes:
    return pack(height, point.x, point.y, 0.0)


@inline
def _is_disc(sim: Sim, index: int) -> bool:
    place = index - (sim.rows.count - sim.workspace.floor_rows)
    return place >= 0 and place % ROWS_A_BODY == 0


@kernel
def enter_cones(sim: Sim, speed: float, least: float) -> float:
    """Start far inside each that is wider than `least`. Returns the gap: slack times slip."""
    space = sim.workspace
    gap, sim.cones.count = space.mass * speed**2, 0
    for index in range(sim.rows.count):
        row, cone = sim.rows[index], sim.cones[sim.cones.count]
        cone.row, cone.stiffness, cone.is_disc = index, row.stiffness, _is_disc(sim, index)
        if cone.is_disc:
            height, cone.origin = row.limit, 0.0
            cone.warm = _lift(0.0, floor_warm(row, sim.rows[index + 1]))
        elif row.high - row.low <= least or (row.low == -math.inf and row.high == math.inf):
            continue
        else:
            height, cone.origin = 0.5 * (row.high - row.low), 0.5 * (row.high + row.low)
            cone.axis = pack(0.0, 1.0, 0.0, 0.0)
            if height == math.inf:
                lever = math.sqrt(space.angular_stiffness / space.stiffness)
                height = space.mass * speed * (lever if row.kind == ANGLE else 1.0)
                pushes = row.high == math.inf
                cone.origin = row.low if pushes else row.high
                cone.axis = pack(1.0 if pushes else -1.0, 0.0, 0.0, 0.0)
            cone.warm = (row.warm - cone.origin) * cone.axis
        cone.slack, cone.slip = pack(height, 0.0, 0.0, 0.0), pack(gap / height, 0.0, 0.0, 0.0)
        row.state = ACTIVE
        sim.cones.count += 1
    return gap


@inline
def _give(cone: Cone, impulse: Lanes) -> Lanes:
    """The slip that goes with a change of the slack."""
    return cone.give * (2 * lane_sum(cone.normal * impulse) * cone.normal - _mirror(impulse))


@inline
def _soften(row: DirectRow, cone: Cone, axis: Lanes) -> None:
    """The row's own spring and the cone's, in series."""
    share = 1 / (1 + cone.stiffness * lane_sum(axis * _give(cone, axis)))
    pull = cone.warm - cone.slack + cone.stiffness * cone.repulsion
    row.stiffness = share * cone.stiffness
    row.warm = cone.origin + lane_sum(axis * (cone.slack + share * pull))


@kernel
def soften_rows(sim: Sim, gap: float) -> None:
    """So that solving them is Newton's step towards that gap."""
    for cone in sim.cones:
        row, of_slack, of_slip = sim.rows[cone.row], _depth(cone.slack), _depth(cone.slip)
        normal = cone.slip / of_slip + _mirror(cone.slack) / of_slack
        cone.normal, cone.give = normal / _depth(normal), of_slip / of_slack
        wanted = larger(gap, _NEAREST * cone.slack.x * cone.slip.x)
        cone.repulsion = (wanted / of_slack**2) * _mirror(cone.slack)
        if cone.is_disc:
            across, member, way = (
                sim.rows[cone.row + 1],
                sim.members[row.b],
                vec(normal.y, normal.z),
            )
            way = way / length(way) if length(way) else row.axis
            aim_floor_row(row, member, way, row.gap, 0.0)
            aim_floor_row(across, member, left(way), row.gap, 0.0)
            cone.axis = _lift(0.0, way)
            _soften(across, cone, _lift(0.0, across.axis))
        _soften(row, cone, cone.axis)
    sim.workspace.factored = False


@inline
def _overshoot(point: Lanes, step: Lanes) -> float:
    """The step, over the longest that stays in the cone."""
    squared = lane_sum(point * _mirror(point))
    inwards = lane_sum(step * _mirror(point)) / squared
    return math.sqrt(abs(inwards**2 - lane_sum(step * _mirror(step)) / squared)) - inwards


@kernel
def step_in_cones(sim: Sim) -> tuple[float, float]:
    """Towards the rows' solution. Returns the share of the way that it went, and the gap there."""
    worst = total = gap = 0.0
    for cone in sim.cones:
        row = sim.rows[cone.row]
        step = (row.wish - cone.origin - lane_sum(cone.axis * cone.slack)) * cone.axis
        if cone.is_disc:
            across = sim.rows[cone.row + 1]
            axis = _lift(0.0, across.axis)
            step += (across.wish - lane_sum(axis * cone.slack)) * axis
        cone.slack_step, cone.slip_step = step, cone.repulsion - _give(cone, step) - cone.slip
        one, other = _overshoot(cone.slack, step), _overshoot(cone.slip, cone.slip_step)
        worst, total = larger(worst, larger(one, other)), total + one + other
    if not abs(total) < math.inf:
        return 0.0, 0.0
    share = _SHORT_OF_BOUND / larger(worst, _SHORT_OF_BOUND)
    for cone in sim.cones:
        cone.slack += share * cone.slack_step
        cone.slip += share * cone.slip_step
        gap += larger(
            lane_sum(cone.slack * cone.slip) - 2 * _NEAREST * cone.slack.x * cone.slip.x, 0.0
        )
    return share, gap / max(sim.cones.count, 1)


@kernel
def leave_cones(sim: Sim) -> None:
    """Put the rows back, each in the state that it has been heading for."""
    for cone in sim.cones:
        row, wish = sim.rows[cone.row], cone.slack - cone.stiffness * cone.slip
        row.stiffness = cone.stiffness
        if cone.is_disc:
            turn(sim, row, sim.rows[cone.row + 1], sim.members[row.b], vec(wish.y, wish.z))
            continue
        row.warm = cone.origin + lane_sum(cone.axis * cone.warm)
        impulse = cone.origin + lane_sum(cone.axis * wish)
        row.state = AT_LOW if impulse < row.low else AT_HIGH if impulse > row.high else ACTIVE
        row.impulse = smaller(larger(impulse, row.low), row.high)
    sim.workspace.factored = False
