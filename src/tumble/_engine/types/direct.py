"""The direct solver's scratch records. They hold one island, for one substep.

A velocity, an impulse or a Jacobian is (x, y, angle, 0).
"""

from tumble._engine.types.data import LINKED
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Row, Small

FEW_BODIES = 12
"""An island of no more is always the direct solver's, unless it touches sand."""
MOST_DIRECT = 256
"""One of more never is, unless it is narrow."""
BILATERAL, UNILATERAL, ELASTIC, DRIVE, RUBBING, FRICTION, ROLLING, STIFFENING, DAMPING = range(9)
"""What a row does. RUBBING is with the floor of a world that is seen from above. One that is
STIFFENING only tells Newton's method how a taut rod resists. DAMPING calms a chain's ripples."""
CENTRE = LINKED + 1
"""The kind of a row that measures a body's own motion along a fixed axis."""
ACTIVE, AT_LOW, AT_HIGH = range(3)
"""An active row meets its target. Any other pushes with one of its bounds."""


class Member(Row):
    """A body of the island, or after them the scenery that it touches."""

    start: Lanes  # the velocity
    mean: Lanes  # over the substep: the unknown
    guess: Lanes  # the mean that the Jacobians were found for
    mass: Lanes  # the impulse that changes the mean by one
    applied: Lanes  # the impulse of forces
    pull: Lanes  # and of springs, kept while it is projected
    shift: Vec  # what the mean velocity does in the substep
    turn: Vec
    chord: Vec  # turns a lever into the one along which its end really moves
    stiffening: float  # how a load on its levers resists turning
    body: int
    first_coupling: int
    levered: bool  # the geometry of some row depends on its angle
    bound: bool  # it is in some row

    x: Lanes  # the columns of its own block of the matrix
    y: Lanes
    z: Lanes
    lower: Lanes  # and that block's factors
    pivots: Lanes
    change: Lanes  # the right side, and then the solution


class Coupling(Row):
    """A block of the matrix, in the columns of one member and the rows of an earlier one."""

    x: Lanes
    y: Lanes
    z: Lanes
    other: int
    next: int


class DirectRow(Row):
    """One coordinate of a joint or a contact. Its rate is `at_b` × b's velocity − `at_a` × a's."""

    at_a: Lanes
    at_b: Lanes
    a: int
    b: int
    source: int  # the constraint or the contact
    kind: Small
    role: Small
    state: Small
    part: Small  # which point or axis of its source, or whether a body slid on the floor at first
    trial: Small  # whether static friction is being tried, or has failed
    rides: bool  # it goes round a curve, where any mismatch would brake it
    arrives: bool  # it is open, and will have an impact when it has closed
    of_contact: bool
    yields: bool  # it is softer: a taut joint, or a kinematic body's push, so that static ones hold

    stiffness: float
    target: float  # for the mean rate
    warm: float  # the impulse if it just met that
    impulse: float
    low: float
    high: float
    rate: float  # the mean, by the Jacobians above
    base_rate: float  # before the change that is being solved for
    wish: float

    value: float  # at the start
    start_rate: float
    true_rate: float  # the mean, by the true change of the value
    size: float  # the unit of its tolerances
    play: float  # the gap that is not closed
    sign: float
    limit: float  # a coefficient of friction or of restitution, or the floor's most impulse
    revision: float  # how far the bound on friction was off at the last look
    haste: float  # the share of that by which it was then changed
    speed: float  # of a belt
    radius: float  # from b's anchor to its surface
    anchor_a: Vec  # from each centre, in the world's axes
    anchor_b: Vec
    gap: Vec  # from one to the other
    axis: Vec


class Cone(Row):
    """The bounds of a row, or of a floor's two, in the interior-point method."""

    slack: Lanes  # the impulse is `origin`, and this along `axis`
    slip: Lanes  # its dual: along `axis`, the rate beyond the target
    slack_step: Lanes
    slip_step: Lanes
    axis: Lanes
    warm: Lanes  # the row's own, as a slack
    repulsion: Lanes  # the slip that would give the gap that is aimed at
    normal: Lanes  # the way in which it gives most
    give: float
    origin: float
    stiffness: float  # the row's own
    row: int
    is_disc: bool


class Workspace(Row):
    count: int  # of dynamic members
    mass: float  # the total
    stiffness: float  # of a rigid row, and of one on an angle
    angular_stiffness: float
    leverage: float  # by which the give of its joints adds up, beyond the usual
    lopsided: bool  # those are too great for the lightest bodies
    rounding: float  # of the speed, in a row's rate
    substep: float
    energy: float  # roughly that in play
    motion: float  # the highest speed of any point
    speed: float  # the scale of the velocities: that, and what forces add in the substep
    stir: float  # the same, of the bodies against each other, however fast they all travel
    loads: float  # the sum of the forces on the bodies, and of those that their speeds could take
    is_held: bool  # by a joint to the scenery
    taut: bool  # some joint bears far more than that
    yields: bool  # and so its joints do
    rods: int  # how many, with ropes and springs
    has_loops: bool  # of joints: more than one, so that some joints may repeat others
    smooth: bool  # its motion is such that small errors show
    ringing: float  # the worst in any joint, over the most that can be damped
    usual_substep: float
    landing_time: float  # over which a landing is judged, or 0 if all are braked
    least_closing: float  # that still bounces at this instant
    broke_away: bool  # something overcame its static friction
    factored: bool
    supported: bool  # some row reaches the scenery
    solves: float
    switches: int  # of the active set, or of the floor's directions
    joint_rows: int  # which come first
    floor_rows: int  # and last
