"""The records that hold a world. Every kernel starts from its `State`."""

from tumble._engine.air.drag import CurvePoint
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.particles import (
    Bed,
    Grain,
    GrainBatch,
    GridEntry,
    Pair,
    Region,
    ShapeContact,
    SolverParticle,
    Strip,
    Tile,
)
from tumble._engine.types.scratch import (
    Chunk,
    ConstraintRef,
    ImpactConstraint,
    Island,
    Leaf,
    ThreadPool,
)
from tumble._engine.types.solver import (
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
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Long, Row, Small, Table, opener

NONE = -1
DYNAMIC, KINEMATIC, STATIC = range(3)

POINT, SLIDE, DISTANCE, ANGLE = range(4)  # what a constraint measures
EQUAL, AT_LEAST, AT_MOST, MOTOR, SPRING = range(5)  # and what it does about it
BEGIN, END, HIT, BREAK, SQUEEZE = range(5)
ANCHOR = 0
"""The slot of a hidden static body, which is the fixed world to a joint."""
INTERNAL_AT_START, INTERNAL_AT_END = 1, 2

# What a kernel tells Python.
DONE, PAUSED, WANTS_HELP, NEEDS_PART, NEEDS_CONTACTS, NEEDS_ROOM = range(6)
NOT_FINITE, STEP_TOO_LONG, TOO_MANY_PAIRS = range(6, 9)


class Body(Row, padded=True):
    """Each paragraph is a cache line, and most stages read only the first few."""

    position: Vec
    rotation: Vec  # cosine and sine of the angle; kept only where reach > 0, or it has joints
    velocity: Vec
    angular_velocity: float
    angle: float

    inverse_mass: float
    inverse_inertia: float
    size: float  # 4 × area / perimeter, the unit of its tolerances; infinite unless dynamic
    reach: float  # from the centre to the farthest vertex
    kind: int
    slot: int  # its place in State.awake
    pair_count: int
    joint_count: int
    substep_group: int  # of its island, in the last tick
    first_shape: int
    alive: bool
    awake: bool
    edited: bool
    held: bool  # the contact solver pushed it, so its path is not free flight
    jammed: bool  # it ran out of impacts, and the contact solver takes over
    refilter: bool  # what it collides with, or how, has changed
    unjoined: bool  # it has just lost a joint
    in_cluster: bool

    # Its path from `clock` to the end of the tick: see dynamics/paths.py.
    travel: Vec
    deviation: float
    slack: float  # how far it can move before a shape may leave its padded box
    predicted_acceleration: Vec  # the acceleration it is expected to keep
    clock: float
    damping: float

    acceleration: Vec
    drift: Vec
    angular_acceleration: float
    angular_drift: float
    mass: float
    inertia: float

    force: Vec
    step_force: Vec
    torque: float
    step_torque: float
    drag_rate: float  # the linear drag that stands in for its law during this tick
    buoyancy: float  # as a share of its weight

    linear_drag: float
    quadratic_drag: float
    calm_time: float
    calm_speed: float  # squared, the highest in the second half of its calm spell
    booked_energy: float  # as the last step left it; NaN for a new body
    first_edge: int  # an edge is 2 × contact + side
    first_joint: int
    version: int  # changes with its path
    rounds: int
    losses: int  # impacts in this tick that were not perfectly elastic
    queue_place: int

    impact_time: float  # its next impact: see toi_queue.py
    impact_shape: int
    impact_other: int
    other_version: int
    first_curve_point: int  # these three and the two drags are its Air
    curve_points: int
    reynolds: float
    generation: Long  # its serial number, or 0 once removed
    serial: Long


class Vertex(Row):
    point: Vec
    normal: Vec  # outward, of the edge that starts here
    internal_edges: int  # the ends of that edge past which the surface goes on, flat or hollow


class Shape(Row, padded=True):
    """A convex hull, rounded by `radius`. One vertex makes a circle, and two a capsule."""

    radius: float
    body: int
    first_vertex: int
    vertex_count: int
    endless: bool  # the ground: everything behind its one vertex's normal
    has_internal_edges: bool
    refitted: bool  # its box has changed, and the tree has yet to learn of it
    moved: bool
    alive: bool
    next: int
    leaf: int
    sensor: bool
    collision_group: int  # shapes of one group never collide; 0 is none
    layer: Long  # one bit
    ignored_layers: Long

    box: Lanes  # padded
    paired_box: Lanes  # the box when pairs were last found, or NaN

    friction: float
    restitution: float
    rolling: float  # the most resisting torque, over load × radius
    surface_speed: float  # clockwise
    one_way: Vec  # the side that is solid, in the body's frame, or zero


class Manifold(Row):
    """How two shapes meet."""

    normal: Vec  # from a to b
    separation: float  # along the normal; never more than the distance
    count: int
    flipped: bool  # the normal belongs to a face of b
    point1: Vec
    point2: Vec
    gap1: float
    gap2: float


class Contact(Row, padded=True):
    """Two shapes whose padded boxes overlap."""

    a: int
    b: int
    shape_a: int
    shape_b: int
    alive: bool
    listed: bool  # in State.active
    solved: bool  # the contact solver looks after it
    loaded: bool  # and had to push
    touching: bool  # it has had its BEGIN event, and not its END
    sensor: bool
    one_way: bool
    unjoined: bool
    recyclable: bool
    apart: bool  # when it was last seen, so that its separation then bounds that now
    far: bool  # in the last tick, even its outer circles were well apart
    rolls_or_conveys: bool
    passing: bool  # through a one-way shape, or out of a body that it was joined to
    sunk: bool  # they overlap by more than a touch
    has_twins: bool  # other shapes of the same two bodies may touch too
    force1: float
    force2: float
    friction_force: float
    outer_radii: float  # of two circles, about the centres, that hold the shapes

    size: float
    friction: float
    restitution: float
    radius_a: float  # 0 unless both bodies are plain discs
    rolling_torque: float
    ahead: float  # the time into the tick that the manifold was found for
    manifold: Manifold

    seen_a: Vec  # where the bodies were when the manifold was last brought up to date
    seen_b: Vec
    angle_a: float
    angle_b: float
    wear: float  # how far they have moved against each other since it was found afresh


class Edge(Row):
    """An item in a body's list of contacts."""

    previous: int
    next: int
    shape: int  # at the far end
    body: int


class Node(Row):
    """A node of the box tree. Its first child follows it, and `skip` leads past them both."""

    box: Lanes
    skip: int
    shape: int
    parent: int
    tally: int  # scratch: the first leaf during a rebuild, or a count during a sort


class Constraint(Row, padded=True):
    """One condition of a joint. A joint is a few of these, and the first is their `owner`."""

    a: int
    b: int
    next_at_a: int  # in each body's list; an edge is 2 × constraint + side
    next_at_b: int
    kind: Small
    role: Small
    alive: bool
    collide: bool
    driven: bool  # its joint has a motor
    left_out: bool  # of the last solve, as a stop that was far off
    target: float
    anchor_a: Vec  # in each body's frame
    anchor_b: Vec

    load: Vec  # what the next solve starts from: the force, or in x that along the axis
    force: Vec  # on b
    mean_force: Vec  # over the last tick
    torque: float
    mean_torque: float

    axis: Vec  # in a's frame
    owner: int
    sibling: int
    serial: Long  # of its joint
    start_angle: float
    broken_at: float
    break_force: float
    break_torque: float
    speed: float  # a motor runs at speed − servo × (how far it is past its target)
    servo: float
    max_force: float
    stiffness: float
    damping: float


class Attractor(Row):
    serial: Long
    position: Vec
    strength: float  # G·M
    radius: float  # within it, the pull is that inside a uniform ball


class Event(Row):
    kind: int
    a: int
    b: int
    sensor: bool
    joint: Long
    serial_a: Long
    serial_b: Long
    point: Vec
    normal: Vec
    speed: float
    impulse: float


class Tracked(Row):
    body: int
    generation: Long


class State(Row):
    gravity: Vec
    wind: Vec
    attractors: Table[Attractor]
    typical_gravity: float  # with the attractors, where the awake bodies are
    ledger: Ledger
    may_sleep: bool
    has_quadratic_drag: bool  # some body has had
    time: float
    time_error: float  # what rounding took from `time`

    step_length: float
    steps_left: Long
    remaining: float  # of the current step
    ticks: Long  # since the world began
    tick: float  # the length of this round of collision and solving
    full_tick: float  # its length when no bounce cuts it short
    smoothed_dt: float  # full_tick, but slow to follow it downwards
    last_smoothed_dt: float
    sliding_frequency: (
        float  # the fastest that a loaded contact changes, in sizes or radians a second
    )
    last_sliding_frequency: float
    thrift: float  # from 0 in a small world to 1 in a crowd, which gets no more than it needs
    farthest: float  # that any vertex moves in this tick
    planned: int  # how many bodies were awake when the tick began
    work: Long  # done since Python last had control
    culprit: int  # the body that went non-finite
    parts_needed: int

    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]
    curve: Table[CurvePoint]
    contacts: Table[Contact]
    edges: Table[Edge]
    constraints: Table[Constraint]
    joints_changed: bool
    breakable: bool  # some joint has been
    jerked: bool  # the user has just changed a jointed body
    springs: int
    broken: int  # joints since Python last looked
    events: Table[Event]  # of the latest step
    events_lost: Long
    keeps_events: bool  # Python is taking one step in several parts
    hits: int  # in this tick
    free_bodies: Table[int]
    free_shapes: Table[int]
    free_contacts: Table[int]
    new_contacts: Long  # since they were last sorted

    edited: Table[int]  # bodies that Python added, changed or removed since the last step
    awake: Table[int]
    active: Table[int]  # contacts of awake bodies
    moved: Table[int]  # shapes that need to look for new pairs

    nodes: Table[Node]
    leaves: Table[Leaf]
    tree_work: Long  # nodes visited since the tree was built
    loose_leaves: int  # added since any part of it was
    tree_is_new: bool  # `awake` is not yet in its order

    pool: Table[ThreadPool]
    chunks: Table[Chunk]
    works_alone: bool  # it may use only one thread, so asking is of no use
    asked_for_help: bool
    backwards: bool
    picked_bodies: Table[int]  # what each chunk leaves for one thread to finish
    picked_refs: Table[int]
    picked_pairs: Table[int]

    islands: Table[Island]
    refs: Table[ConstraintRef]  # one for each active contact, and then for each constraint
    solved: Table[int]  # the refs that the solver takes
    batch_refs: Table[BatchRef]  # and those again, block by block
    substep_groups: Table[SubstepGroup]
    blocks: Table[Block]
    bins: Table[int]
    solver_bodies: Table[SolverBody]
    body_extras: Table[BodyExtra]
    body_refs: Table[BodyRef]
    batches: Table[ContactBatch]
    point_batches: Table[PointBatch]
    axis_batches: Table[AxisBatch]
    contacts_needed: Long
    refs_needed: Long
    blocks_needed: Long
    solver_bodies_needed: Long
    batches_needed: Long
    point_batches_needed: Long
    axis_batches_needed: Long
    events_needed: Long

    hurried: bool  # this tick's impacts have used up their budget
    toi_queue: Table[int]
    cluster: Table[int]
    impact_constraints: Table[ImpactConstraint]
    probe: Manifold

    wrap: Vec  # the left and right edges that are joined, or (0, 0)
    bed: Bed
    grains: Table[Grain]  # in order of creation
    disturbed: Table[Region]  # where Python has changed the sand since the last step
    tiles: Table[Tile]
    grid_entries: Table[GridEntry]
    particles: Table[SolverParticle]
    cells: Table[int]
    strips: Table[Strip]  # and past their count, their boundary
    strip_bins: Table[int]
    pairs: Table[Pair]
    pair_batches: Table[GrainBatch]
    shape_contacts: Table[ShapeContact]
    particles_needed: Long
    pairs_needed: Long
    pair_batches_needed: Long
    shape_contacts_needed: Long

    clock: Long  # the address of a function that tells the time, or 0
    stage_seconds: Table[float]
    last_lap: float

    tracked: Table[Tracked]
    record_buffer: Table[float]
    energy_buffer: Table[float]
    steps_per_row: Long  # 0 when nothing records
    steps_since_row: Long


open_state = opener(State)


@inline
def append(table: Table[int], value: int) -> None:
    table[table.count] = value
    table.count += 1
