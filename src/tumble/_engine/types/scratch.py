"""What a step fills before it reads it, and what Python lends for a call. It is never kept."""

from tumble._engine.types.data import Manifold
from tumble._engine.types.direct import Cone, Coupling, DirectRow, Member, Workspace
from tumble._engine.types.events import Lent
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.linkages import Sum, Term
from tumble._engine.types.mutual import Cell, ClosePair, PointMass
from tumble._engine.types.particles import (
    MOST_STRIPS,
    Bed,
    GrainBatch,
    GridEntry,
    Pair,
    ParticleKick,
    ParticleMove,
    ShapeContact,
    SolverParticle,
    Strip,
)
from tumble._engine.types.solver import (
    BINS,
    SAND_GROUP,
    AxisBatch,
    BatchRef,
    Block,
    BodyExtra,
    BodyRef,
    ContactBatch,
    PointBatch,
    SolverBody,
    SubstepGroup,
)
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Long, Row, Single, Small, Table, per, sized
from tumble._jit.threads import Counter

AXIS_CONSTRAINT, ANGLE_CONSTRAINT, ONE_POINT, TWO_POINTS, POINT_CONSTRAINT, UNSOLVED = range(6)
"""What a constraint is to the solver. Half of it names its family, and the odd bit its variant."""
QUIET, TOUCHES, ASLEEP, PARTED = range(4)
"""A contact's news. With TOUCHES it has begun or ended touching."""
PICKS = 8
"""Numbers in `picked_pairs` for each shape that moved."""
MOST_CHUNKS = 64
BANDS = 62  # a bit each
TOGETHER, LEADING, CATCHING_UP = range(3)
"""Which zones take the tick in hand: all, those that need fewer ticks, or the others."""
KICK_LEVELS = 24  # a close pair takes 2 to one of these powers of kicks in a tick
_LEAN = 8 / 7  # for large tables with nothing to copy
MOST_CONSTRAINTS = 64
"""In one impact."""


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
    has_twin: bool  # a stop whose row serves the opposite one too
    conveys: bool  # it is with a belt
    strain: Small  # a contact's load: see policy.py
    moving_scenery: bool  # its other body is not dynamic, and is awake
    wraps: bool  # a link lies on a wheel: see solver/wraps.py
    heaps: bool  # two jointed bodies of like size lie on each other
    meshes: bool  # two jointed bodies of several shapes turn on each other, as gears do
    pinches: bool  # see pinches.py
    on_pallet: bool  # may be: see pallets.py
    clash: Single  # sizes a second at which two jointed bodies meet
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
    jointed_bodies: int
    welds: int
    rods: int
    pins: int
    links: int  # constraints that hold two of its bodies together
    dynamic: bool
    pushed: bool  # the solver has given this body its path
    restless: bool
    stays: bool  # in one place, though it may rock
    jointed: bool
    sandy: bool
    direct: bool
    conveyed: bool
    motored: bool  # a motor of it is running
    coasts: bool
    spiked: bool  # it comes from the direct solver with forces that are too great
    stirred: bool  # on a floor, some body slides briskly
    sunk: bool  # or has been driven into another
    shoved: bool  # some body is pushed by more than its weight and its friction with the floor
    meshes: int  # its contacts with that flag
    heaps: int  # and with this
    inner_contacts: int  # between two of its bodies
    moving: int  # bodies
    rushing: int
    arrivals: int  # moving bodies that the direct solver did not have
    load: int  # the sum of its contacts' strains
    pressed: int  # this body's neighbours that load it, and at a root the most of any
    contacts: int
    restraints: int  # the freedoms that its joints take away
    crowded: bool  # it has lately been too busy for the direct solver
    brittle: bool  # some joint of it can break
    rounded: bool  # it is solved in single precision
    needs_doubles: bool  # its numbers are too large or small for single precision
    whirls: bool
    measured: bool  # see dynamics/moments.py
    new_joints: int  # constraints that have yet to bear a load
    demand: float  # the sum of its constraints' needs for substeps
    spare: float  # how far this body may stray from its planned path within its boxes
    joint_frequency: float
    spring_frequency: float
    mass: float
    heaviest: float
    lightest: float
    frequency_sum: float
    top_frequency: float
    grip_sum: float  # of its bodies' floor friction over their sizes
    scenery_work: float  # that belts and kinematic bodies do on it in this tick
    drive_work: float  # and motors and springs
    speed_drop: float
    added_inertia: float  # of this body, while it is pinched
    yielding: float  # the sum of its joints' loads squared, over the masses they move
    length: float  # of a girder
    borne: float  # by its joints just now: their bodies' weight, and the push of the others
    sand_weight: float  # that lies on it
    clash: Single  # the most of any contact
    slenderness: Single  # height × √(bodies / width³), in sizes
    aspect: Single  # a girder's length over its depth
    overhang: Single  # the share of its length that reaches past its supports
    was_rigid: bool  # its jointed bodies were not the vector solver's
    was_busy: bool  # the direct solver has found them crowded
    drive: float  # the greatest force of any motor or spring; 0 only if it has none
    squeeze: float  # the most load that this puts on a body, over its mass and size
    catch: float  # twice the kinetic energy that one part of a net may have to take
    catch_rate: float  # the sizes a second at which that would move one knot
    burden: float  # the most that any pallet may bear, over its own mass or that of its feet


class Pallet(Row):
    """What the contacts on each of a body's four sides add up to."""

    claims: Lanes  # the shares of their give that are this body's
    masses: Lanes  # of the other bodies
    feet: float  # the mass of those under it


class Band(Row):
    """A slice of the world, or a zone of several."""

    bodies: int
    frequency: float  # their sum
    bands: Long
    ticks: float  # that it needs in a step


class Moments(Row):
    """Sums over the bodies of an island, at its root."""

    first: Lanes  # x, y and the velocity
    second: Lanes  # x², y², x·y and position × velocity
    base: Lanes  # the box round the points on which it stands
    frame: Lanes  # x, y, x² + y² and 1, over the jointed bodies of a braced frame
    props: Lanes  # and over its supports
    inwards: Lanes  # this body's own: see dynamics/whirls.py
    origin: Vec  # of x and y
    felt: Vec
    links: float  # the squares of the distances between a braced frame's joined bodies
    lasting: float  # the most of any, and then the island's for this tick
    size: float
    largest: int  # of its bodies, and of the kinematic ones that it touches
    spin: float  # of the whole
    radius: float  # of a disc that has its inertia


class Rebound(Row, padded=True):
    """What the vector solver has done to a body, and at an island's root to them all."""

    given: Lanes  # the velocity that the solver added
    momenta: Lanes  # as solved, and in free flight
    energies: Lanes  # mass × the products of those velocities: solved², both, free²; and the mass
    turning: float  # the part of momentum · given that a bend or a joint could explain
    calmed: bool  # what tangled grains added has been taken back
    from_sand: Lanes  # the velocity that grains added, which counts as free flight

    found: bool  # that some must be taken back
    reference: Lanes  # the velocity at which the island's supports do no work
    excess: float  # twice the energy beyond that of free flight and the work of drives
    reversal: float  # momentum · given, which rigid contacts keep at 0
    outward: Lanes  # the momentum that may be taken, and its products with velocity and `given`
    square: float  # and with its own velocity
    moving: float  # the sum of the sizes of those momenta
    floats: bool  # no support has pushed it
    moments: Lanes  # then Σ m·x, Σ m·y, its centres' inertia and angular momentum in free flight
    spurious: float  # what the solver added to that, which may be taken
    torque: float  # and the angular momentum of that motion
    share: float  # of that motion, which is taken


class ImpactConstraint(Row):
    """One contact or joint in an impact."""

    shape_a: int  # NONE for a joint
    shape_b: int
    constraint: int
    two_points: bool
    two_way: bool  # it can pull as well as push
    slack: float  # how fast a stop that is not yet reached may close
    restitution: float
    rebound: float
    closing: float
    point_x: float
    point_y: float
    start1: float  # speeds before the impact, for the ledger
    start2: float
    start_slip: float


class Prestress(Row):
    """The search of solver/prestress.py."""

    checked_at: int  # a round
    first: float  # Gauss's constraint, at the start
    last: float  # a round ago
    checked: float


class Scratch(Lent):
    step_length: float
    remaining: float  # of the current step
    now: float  # the time into the tick of the impact or substep in hand, or else 0
    tick: float  # the length of this round of collision and solving
    smoothed_dt: float  # its usual length, which one odd short step does not change
    farthest: float  # that any vertex moves in this tick
    planned: int  # how many bodies were awake when the tick began
    hits: int  # in this tick
    work: Long  # done since Python last had control
    culprit: int  # the body that went non-finite
    parts_needed: int
    any_laden: bool  # mechanisms
    any_pallets: bool
    prestressing: bool  # in place of this tick
    any_whirls: bool
    is_clashing: bool  # mechanisms meet too fast for this tick, which must start again
    any_scenery: bool  # is awake
    all_search: bool  # so many shapes have moved that every one looks for pairs
    goes_on: bool  # Python is taking one step in several parts, and this is not the first
    to_come: float  # the time in those after this one

    pace: int
    until: float  # what will remain of the step when the zones have caught up, or else 0
    common_tick: float  # that they would all have taken
    band_origin: Vec
    band_axis: Vec  # in bands a metre
    bands: Table[Band] = sized(BANDS)
    is_parked: bool
    parked_bodies: Table[int] = per("bodies")
    parked_contacts: Table[int] = per("contacts")
    parked_bed: Bed
    parked_grains: int

    pool: Table[ThreadPool] = sized(1)
    chunks: Table[Chunk] = sized(MOST_CHUNKS)
    works_alone: bool  # it may use only one thread, so asking is of no use
    asked_for_help: bool
    backwards: bool
    picked_bodies: Table[int] = per("bodies")  # what each chunk leaves for one thread to finish
    picked_refs: Table[int] = per("contacts")
    picked_pairs: Table[int] = per("shapes", PICKS)
    leaves: Table[Leaf] = per("shapes")

    islands: Table[Island] = per("bodies")
    rebounds: Table[Rebound] = per("bodies")
    pallets: Table[Pallet] = per("bodies")
    moments: Table[Moments] = per("bodies")
    refs: Table[ConstraintRef] = sized(256)  # each active contact, and then each constraint
    solved: Table[int] = per("refs")  # those that the solver takes
    pinching: Table[int] = per("refs")  # of those
    on_pallets: Table[int] = per("refs")
    batch_refs: Table[BatchRef] = per("refs")  # and those again, block by block
    substep_groups: Table[SubstepGroup] = sized(SAND_GROUP + 1)
    blocks: Table[Block] = sized(4)
    bins: Table[int] = per("blocks", BINS)
    solver_bodies: Table[SolverBody] = sized(128)
    body_extras: Table[BodyExtra] = per("solver_bodies")
    body_refs: Table[BodyRef] = per("solver_bodies")
    batches: Table[ContactBatch] = sized(MOST_CONSTRAINTS)
    point_batches: Table[PointBatch] = sized()
    axis_batches: Table[AxisBatch] = sized()

    hurried: bool  # this tick's impacts have used up their budget
    toi_queue: Table[int] = per("bodies")
    cluster: Table[int] = per("bodies")
    impact_constraints: Table[ImpactConstraint] = sized(MOST_CONSTRAINTS)
    probe: Manifold

    prestress: Prestress
    workspace: Workspace
    in_rows: int  # bodies in direct islands that are long, or on a floor, where they may join up
    overfilled: bool  # the matrix of some such cluster did not fit, in this tick
    direct_islands: Table[int] = per("bodies")  # a body of each
    accounts: Table[Ledger] = per("bodies")  # what the substep of the island that each leads booked
    members: Table[Member] = per("bodies")
    near: Table[int] = per("contacts")
    rows: Table[DirectRow] = sized(768)
    couplings: Table[Coupling] = sized(128)
    cones: Table[Cone] = sized()
    terms: Table[Term] = sized()
    sums: Table[Sum] = per("terms")

    point_masses: Table[PointMass] = per("bodies")
    cells_of_mass: Table[Cell] = per("bodies", 2)
    close_pairs: Table[ClosePair] = sized()
    first_of_level: Table[int] = sized(KICK_LEVELS)

    grid_entries: Table[GridEntry] = per("grains")
    cells: Table[int] = per("grains", 5)
    particles: Table[SolverParticle] = sized(factor=_LEAN)
    particle_moves: Table[ParticleMove] = per("particles")
    particle_kicks: Table[ParticleKick] = per("particles")
    strips: Table[Strip] = sized(MOST_STRIPS + 1)  # and past their count, their boundary
    strip_bins: Table[int] = per("strips", BINS)
    pairs: Table[Pair] = sized(factor=_LEAN)
    pair_batches: Table[GrainBatch] = sized(factor=_LEAN)
    shape_contacts: Table[ShapeContact] = sized(factor=_LEAN)

    clock: Long  # the address of a function that tells the time, or 0
    stage_seconds: Table[float]
    last_lap: float
