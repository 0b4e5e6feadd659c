"""The solver's scratch records. Nothing in them outlasts a tick."""

from tumble._engine.types.ledger import Ledger
from tumble._jit.lanes import Lanes
from tumble._jit.rows import IndexLanes, Row, View

DOUBLE_SHIFT, SINGLE_SHIFT = 2, 3
"""A batch has 2 to this power of lanes."""
IDLE = 0
"""A block's solver body for every body at rest, and for the lanes that hold nothing."""
SUBSTEP_GROUPS = 16
SAND_GROUP = SUBSTEP_GROUPS
"""Islands that touch grains are solved with them, in their substeps."""
COLORS = 31
KINDS = 2 * (COLORS + 1)  # both variants of each colour, and with no colour
BINS = 2 * KINDS
"""A count of each kind, and then where each starts."""


class BatchRef(Row):
    """A contact or a constraint on its way into a batch."""

    source: int
    a: int
    b: int
    index_a: int
    index_b: int
    bin: int
    batch: int
    lane: int
    variant: bool  # a contact of two points, or an axis constraint on an angle
    opens_gap: bool  # it is the first in a batch that will not be full
    wraps: bool  # see solver/wraps.py
    landed: bool  # it has just begun to push


class SolverBody(Row, padded=True):
    """A body as the solver sees it. Each field is (x, y, angle, unused)."""

    velocity: Lanes
    moved: Lanes
    turned: Lanes  # cosine and sine of the angle moved
    coasting: Lanes  # the velocity before the latest pass
    kick: Lanes  # what forces, contacts and joints add to the velocity in one substep
    decay: Lanes  # what drag leaves of the velocity in half a substep
    weight: Lanes  # and the share of the kick that it gains
    rubbing: Lanes  # the part of the kick that is friction with a floor


class BodyExtra(Row):
    """The rest of a solver body, which most passes do not touch."""

    since: Lanes  # the velocity when the ledger was last written
    applied: Lanes  # the acceleration from forces
    grip: Lanes  # the most of `rubbing`: in any direction, and about its axis
    rubbed: Lanes  # the sum of that over the substeps


class BodyRef(Row):
    """Whose a solver body is, and the colours that it has taken."""

    body: int
    colors: int
    pushed: bool


class ContactBatch(Row, padded=True):
    """Contacts, one in each lane, that share no dynamic body. An arm is the lever of an impulse."""

    a: IndexLanes
    b: IndexLanes
    points: IndexLanes  # 1 or 2, the same in every lane that is in use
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

    total_impulse: Lanes
    work: Lanes  # of a belt or a kinematic body
    belt_speed: Lanes
    rolling_arm: Lanes
    rolling_impulse: Lanes
    rolling_sum: Lanes
    bend: Lanes  # of a track: see solver/tracks.py


class PointBatch(Row):
    """Constraints that each hold two points together."""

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
    nudge_x: Lanes  # what the solve pass added
    nudge_y: Lanes

    anchor_ax: Lanes  # these three are as at the start of the tick, in the world's axes
    anchor_ay: Lanes
    anchor_bx: Lanes
    anchor_by: Lanes
    offset_x: Lanes
    offset_y: Lanes
    total_x: Lanes
    total_y: Lanes
    work: Lanes  # of a kinematic body
    share: Lanes  # see constraints/junctions.py


class AxisBatch(Row):
    """Constraints that each act on one coordinate: a length, a slide or an angle."""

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
    solve_bias: Lanes
    relax_bias: Lanes
    far_solve_bias: Lanes  # those of the opposite stop
    far_relax_bias: Lanes
    mass_scale: Lanes  # under 1 for a damper
    friction_arm_a: Lanes  # levers across the axis, which with `bend` give its curvature
    friction_arm_b: Lanes
    bend: Lanes

    is_slide: Lanes  # each mask is 1 or 0
    is_distance: Lanes
    is_angle: Lanes
    is_rigid: Lanes
    is_stop: Lanes
    is_motor: Lanes
    is_servo: Lanes
    sign: Lanes
    share: Lanes  # see constraints/junctions.py
    anchor_ax: Lanes
    anchor_ay: Lanes
    anchor_bx: Lanes
    anchor_by: Lanes
    offset_x: Lanes
    offset_y: Lanes
    axis_x: Lanes
    axis_y: Lanes
    start: Lanes  # the angle at the start of the tick, if it measures one, less the target
    room: Lanes  # between a stop and the opposite one
    speed: Lanes
    servo: Lanes
    push_speed: Lanes
    stiffness: Lanes  # × the substep
    nudge: Lanes  # what the solve pass added
    elastic: Lanes  # the spring's impulse
    elastic_sum: Lanes
    total: Lanes
    work: Lanes  # of a kinematic body
    drive_work: Lanes  # of a motor or a spring


class Softness(Row):
    bias_rate: float  # the share of an error that is undone in a second
    mass_scale: float


class Timing(Row):
    in_sand: bool
    substeps: int
    substep: float
    give: float  # a contact's overlap for each unit of speed that its impulse takes
    excess_kept: float  # the share of any further overlap that is left for later ticks
    joint_compliance: float  # a joint's gap for each unit of acceleration that its load would give
    full_substep: float  # its length in a tick that is not cut short
    contacts: Softness
    joints: Softness


class Block(Row, padded=True):
    """Neighbouring bodies and their constraints: few enough to stay in the processor's cache.

    A boundary block has the constraints between blocks. It owns no body, and sees them all.
    """

    timing: Timing
    ledger: Ledger
    shift: int
    is_boundary: bool
    jointed: bool
    has_junctions: bool
    linked: bool  # it has strings or gears
    bends: bool
    rolls_or_conveys: bool  # some contact in it does
    has_drag: bool
    on_floor: bool  # some body in it has floor friction
    has_moving_scenery: bool
    with_sand: bool
    turning: bool  # it follows each body's rotation, for joints and grains
    landings: int
    wraps: int  # its contacts of links on wheels, which come first
    done: int  # substeps
    written: int  # of those, into the ledger
    first_body: int  # within its substep group
    filled: int
    bodies: View[SolverBody]
    extras: View[BodyExtra]
    body_refs: View[BodyRef]
    bins: View[int]  # scratch for counting sorts: of its constraints by family, and then by colour
    axis_refs: View[BatchRef]
    point_refs: View[BatchRef]
    contact_refs: View[BatchRef]
    axis_batches: View[AxisBatch]
    point_batches: View[PointBatch]
    batches: View[ContactBatch]


class SubstepGroup(Row):
    """The islands that take the same number of substeps."""

    bodies: int
    refs: int
    filled: int
    first_block: int
    needs_doubles: bool
    wraps: bool
    blocks: View[Block]
    with_boundary: View[Block]  # the same, and last their boundary if there are several
