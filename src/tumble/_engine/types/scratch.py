"""The records that a tick fills before it reads them. The solver and the sand have their own."""

from tumble._engine.types.ledger import Ledger
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Long, Row, Small
from tumble._jit.threads import Counter

AXIS_CONSTRAINT, ANGLE_CONSTRAINT, ONE_POINT, TWO_POINTS, POINT_CONSTRAINT, UNSOLVED = range(6)
"""What a constraint is to the solver. Half of it names its family, and the odd bit its variant."""
QUIET, TOUCHES, ASLEEP, PARTED = range(4)
"""A contact's news. With TOUCHES it has begun or ended touching."""


class ThreadPool(Row, padded=True):
    """The job that threads are sharing."""

    open: Counter  # Python has sent workers
    tickets: Counter  # the first row not yet taken, and in the upper half the end of them
    done: Counter
    job: Long
    first: Long
    stride: Long


class Chunk(Row, padded=True):
    """A range of work for one thread, and what came of it."""

    first: int
    end: int
    picked: int
    culprit: int  # a body that is not finite; the fixed world never is, so 0 is none
    sums: Lanes
    farthest: float
    sliding_frequency: float
    next_bounce: float  # from the end of the tick, so 0 is none
    visits: Long
    ledger: Ledger


class ConstraintRef(Row):
    """What later stages need of a contact or a constraint."""

    source: int
    a: int
    b: int
    slot_a: int  # NONE unless the body is dynamic
    slot_b: int
    block: int
    kind: Small
    news: Small
    wakes: bool  # a dynamic body of it sleeps
    sets_frequency: bool  # a joint that may need more substeps
    moving_scenery: bool  # its other body is not dynamic, and is awake
    clearance: float  # how far the two may move against each other with no impact


class Leaf(Row):
    centre: Vec
    extent: float
    shape: int


class Island(Row):
    """One for each awake body. The totals of bodies that rest on each other count at their root."""

    parent: int
    substep_group: int
    block: int  # NONE if the solver does not need it
    solver_body: int  # within the block
    bodies: int
    refs: int
    supports: int
    welds: int
    dynamic: bool
    pushed: bool  # the solver has given this body its path
    restless: bool
    jointed: bool
    sandy: bool
    needs_doubles: bool  # its numbers are too large or small for single precision
    demand: float  # the sum of its constraints' needs for substeps
    spare: float  # how far this body may stray from its planned path within its boxes
    joint_frequency: float
    spring_frequency: float
    heaviest: float
    lightest: float
    frequency_sum: float
    top_frequency: float
    speed_drop: float


class ImpactConstraint(Row):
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
