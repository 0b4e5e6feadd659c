"""The solver's scratch records. Nothing in them outlasts a tick."""

from tumble._jit.lanes import Lanes
from tumble._jit.rows import IndexLanes, Row

IDLE = 0
"""The mover of every body at rest, and of the lanes that hold nothing."""


class Link(Row):
    """A contact or a constraint on its way into a batch."""

    source: int
    a: int
    b: int
    mover_a: int
    mover_b: int
    island: int
    group: int
    place: int  # batch × WIDTH + lane
    two_points: bool


class Mover(Row):
    """A body as the solver sees it. Each field is (x, y, angle, unused)."""

    velocity: Lanes
    moved: Lanes
    kick: Lanes  # what forces, contacts and joints add to the velocity in one substep
    coasting: Lanes  # the velocity before the latest pass
    applied: Lanes  # the acceleration from forces
    drag: Lanes  # (x) what half a substep leaves of the velocity, and (y) adds of the kick


class Frame(Row):
    """The rest of a mover, which most passes do not touch."""

    turned: Lanes  # cosine and sine of the angle moved
    since: Lanes  # the velocity when the ledger was last written


class Seat(Row):
    """Whose a mover is, and the colours that it has taken."""

    body: int
    colors: int
    block: int  # of links, in which it has those colours
    pushed: bool


class Batch(Row):
    """WIDTH contacts that share no dynamic body. An arm is the lever of an impulse."""

    a: IndexLanes
    b: IndexLanes
    normal_x: Lanes
    normal_y: Lanes
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    friction: Lanes
    friction_arm_a: Lanes
    friction_arm_b: Lanes
    friction_mass: Lanes
    friction_impulse: Lanes
    friction_sum: Lanes  # sums are of the impulses that the ledger has yet to see
    push_speed: Lanes
    total_impulse: Lanes

    arm1_a: Lanes
    arm1_b: Lanes
    mass1: Lanes
    start_gap1: Lanes
    gap1: Lanes
    impulse1: Lanes
    sum1: Lanes

    arm2_a: Lanes
    arm2_b: Lanes
    mass2: Lanes
    start_gap2: Lanes
    gap2: Lanes
    impulse2: Lanes
    sum2: Lanes
    coupling1: Lanes  # the impulse at this point that does as much there as a unit one at the other
    coupling2: Lanes
    uncoupling: Lanes

    earlier_load: Lanes  # at the start of the substep
    belt_speed: Lanes
    rolling_arm: Lanes
    rolling_impulse: Lanes
    rolling_sum: Lanes


class Pins(Row):
    """WIDTH constraints that each hold two points together."""

    a: IndexLanes
    b: IndexLanes
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    arm_ax: Lanes
    arm_ay: Lanes
    arm_bx: Lanes
    arm_by: Lanes
    mass_xx: Lanes
    mass_xy: Lanes
    mass_yy: Lanes
    gap_x: Lanes
    gap_y: Lanes
    push_speed: Lanes
    impulse_x: Lanes
    impulse_y: Lanes
    sum_x: Lanes
    sum_y: Lanes
    nudge_x: Lanes  # what the soft pass added
    nudge_y: Lanes

    anchor_ax: Lanes  # these three are as at the start of the tick, in the world's axes
    anchor_ay: Lanes
    anchor_bx: Lanes
    anchor_by: Lanes
    offset_x: Lanes
    offset_y: Lanes
    total_x: Lanes
    total_y: Lanes
    earlier_load: Lanes


class Lines(Row):
    """WIDTH constraints that each act on one coordinate: a length, a slide or an angle."""

    a: IndexLanes
    b: IndexLanes
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    normal_x: Lanes
    normal_y: Lanes
    arm1_a: Lanes
    arm1_b: Lanes
    mass1: Lanes
    impulse1: Lanes
    sum1: Lanes
    least: Lanes
    most: Lanes
    soft_bias: Lanes
    rigid_bias: Lanes
    firmness: Lanes  # under 1 for a damper
    friction_arm_a: Lanes  # levers across the line, which with `bend` give its curvature
    friction_arm_b: Lanes
    bend: Lanes

    is_axis: Lanes  # each mask is 1 or 0
    is_distance: Lanes
    is_angle: Lanes
    is_rigid: Lanes
    is_stop: Lanes
    is_motor: Lanes
    sign: Lanes
    anchor_ax: Lanes
    anchor_ay: Lanes
    anchor_bx: Lanes
    anchor_by: Lanes
    offset_x: Lanes
    offset_y: Lanes
    axis_x: Lanes
    axis_y: Lanes
    start: Lanes  # the angle at the start of the tick, if it measures one, less the target
    speed: Lanes
    servo: Lanes
    push_speed: Lanes
    stiffness: Lanes  # × the substep
    nudge: Lanes  # what the soft pass added
    elastic: Lanes  # the spring's impulse
    total: Lanes
    earlier_load: Lanes


class Group(Row):
    """The batches of one colour and one number of points."""

    first: int
    end: int
    two_points: bool
    crowded: bool  # it found no colour, so each batch holds one


class Knock(Row):
    """One contact or joint in an impact."""

    shape_a: int  # NONE for a joint
    shape_b: int
    constraint: int
    two_points: bool
    two_way: bool  # it can pull as well as push
    restitution: float
    rebound: float
    closing: float
    point_x: float
    point_y: float
    start1: float  # speeds before the impact, for the ledger
    start2: float
    start_slip: float
