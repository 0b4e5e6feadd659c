"""The records that hold a world. Every kernel reads and writes these and nothing else."""

from tumble._engine.air.drag import CurvePoint
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import IndexLanes, Long, Row, Table, opener

NONE = -1
DYNAMIC, KINEMATIC, STATIC = range(3)

SEAM_AT_START, SEAM_AT_END = 1, 2

# What a kernel tells Python.
DONE, PAUSED, NEEDS_CONTACTS, NEEDS_SOLVER_ROOM, NOT_FINITE, STEP_TOO_LONG = range(6)


class Body(Row):
    position: Vec
    rotation: Vec  # cosine and sine of the angle; kept only where reach > 0
    velocity: Vec
    angular_velocity: float
    angle: float
    inverse_mass: float
    inverse_inertia: float
    size: float  # 4 × area / perimeter, the unit of its tolerances; infinite unless dynamic
    reach: float  # from the centre to the farthest vertex

    kind: int
    slot: int  # its place in State.awake
    mover: int  # its place in State.movers, during a solve
    pair_count: int
    level: int  # of its island, in the last tick
    alive: bool
    awake: bool
    edited: bool
    held: bool  # the contact solver pushed it, so its path is not free flight
    jammed: bool  # it ran out of impacts, and the contact solver takes over
    escaped: bool  # it left its padded box after the pairs were found

    # Its path from `clock` to the end of the tick: see motion.py.
    clock: float
    travel: Vec
    wobble: float
    slack: float  # how far it can move before a shape may leave its padded box
    acceleration: Vec
    angular_acceleration: float
    damping: float
    drift: Vec
    angular_drift: float
    trend: Vec  # the acceleration it is expected to keep

    mass: float
    inertia: float
    drag_rate: float  # the linear drag that stands in for its law during this tick
    linear_drag: float  # these five are its Air
    quadratic_drag: float
    reynolds: float
    first_curve_point: int
    curve_points: int
    buoyancy: float  # as a share of its weight
    force: Vec
    torque: float
    step_force: Vec
    step_torque: float

    calm_time: float
    calm_speed: float  # squared, the highest in the second half of its calm spell
    generation: Long
    first_shape: int
    first_edge: int  # an edge is 2 × contact + side

    # Its next impact: see agenda.py.
    impact_time: float
    impact_shape: int
    impact_other: int
    other_version: int
    version: int  # changes with its path
    agenda_place: int
    rounds: int
    losses: int  # impacts in this tick that were not perfectly elastic
    in_cluster: bool


class Vertex(Row):
    point: Vec
    normal: Vec  # outward, of the edge that starts here
    seams: int  # the ends of that edge past which the surface goes on, flat or hollow


class Shape(Row):
    """A convex hull, rounded by `radius`. One vertex makes a circle, and two a capsule."""

    box: Lanes  # padded
    radius: float
    body: int
    first_vertex: int
    vertex_count: int
    endless: bool  # the ground: everything behind its one vertex's normal
    has_seams: bool
    moved: bool
    alive: bool
    next: int
    leaf: int
    sensor: bool
    team: int  # shapes of one team never collide; 0 is no team
    layer: Long  # one bit
    ignored_layers: Long
    friction: float
    restitution: float
    rolling: float  # the most resisting torque for each newton of load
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


class Contact(Row):
    """Two shapes whose padded boxes overlap."""

    a: int
    b: int
    shape_a: int
    shape_b: int
    alive: bool
    listed: bool  # in State.active
    solved: bool  # the contact solver looks after it
    loaded: bool  # and had to push
    size: float
    friction: float
    restitution: float
    ahead: float  # the time into the tick that the manifold was found for
    manifold: Manifold
    force1: float
    force2: float
    friction_force: float


class Edge(Row):
    """A link in a body's list of contacts."""

    previous: int
    next: int


class Node(Row):
    """A node of the box tree. Its first child follows it, and `skip` leads past them both."""

    box: Lanes
    skip: int
    shape: int
    parent: int
    tally: int  # scratch: the first leaf during a rebuild, or a count during a sort


class Leaf(Row):
    centre: Vec
    extent: float
    shape: int


class Island(Row):
    """Bodies that rest on each other. The totals count at the root of the union-find."""

    parent: int
    level: int
    bodies: int
    contacts: int
    supports: int
    restless: bool
    heaviest: float
    lightest: float
    tempo_sum: float
    fastest_tempo: float
    speed_drop: float


class Link(Row):
    """A contact on its way into a batch."""

    contact: int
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
    kick: Lanes  # what forces and contacts add to the velocity in one substep
    coasting: Lanes  # the velocity before the latest pass over the contacts
    applied: Lanes  # the acceleration from forces
    drag: Lanes  # (x) what half a substep leaves of the velocity, and (y) adds of the kick


class Seat(Row):
    """Whose a mover is, and the colours that its contacts have taken."""

    body: int
    colors: int
    block: int  # of contacts, in which it has those colours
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
    push_speed: Lanes
    total_impulse: Lanes

    arm1_a: Lanes
    arm1_b: Lanes
    mass1: Lanes
    start_gap1: Lanes
    gap1: Lanes
    impulse1: Lanes

    arm2_a: Lanes
    arm2_b: Lanes
    mass2: Lanes
    start_gap2: Lanes
    gap2: Lanes
    impulse2: Lanes
    response11: Lanes  # the speed that a unit impulse at one point gives to another
    response12: Lanes
    response22: Lanes
    inverse_determinant: Lanes

    earlier_load: Lanes  # at the start of the substep


class Group(Row):
    """The batches of one colour and one number of points."""

    first: int
    end: int
    two_points: bool


class Knock(Row):
    """One contact of an impact."""

    two_points: bool
    restitution: float
    rebound: float


class Tracked(Row):
    body: int
    generation: Long


class State(Row):
    gravity: Vec
    wind: Vec
    may_sleep: bool
    time: float
    time_error: float  # what rounding took from `time`

    step_length: float
    steps_left: Long
    remaining: float  # of the current step
    tick: float  # the length of this round of collision and solving
    full_tick: float  # its length when no bounce cuts it short
    pace: float  # full_tick, but slow to follow it downwards
    last_pace: float
    sliding_tempo: float  # the fastest that a loaded contact changes, in sizes or radians a second
    last_sliding_tempo: float
    planned: int  # how many bodies were awake when the tick began
    work: Long  # done since Python last had control
    culprit: int  # the body that went non-finite

    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]
    curve: Table[CurvePoint]
    contacts: Table[Contact]
    edges: Table[Edge]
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

    islands: Table[Island]
    links: Table[Link]
    movers: Table[Mover]
    seats: Table[Seat]
    batches: Table[Batch]
    groups: Table[Group]
    bins: Table[int]  # for each colour and number of points: a count, then the first batch
    movers_needed: Long
    batches_needed: Long

    hurried: bool  # this tick's impacts have used up their budget
    agenda: Table[int]
    cluster: Table[int]
    knocks: Table[Knock]
    probe: Manifold

    clock: Long  # the address of a function that tells the time, or 0
    stage_seconds: Table[float]
    last_lap: float

    tracked: Table[Tracked]
    tape: Table[float]
    energy_tape: Table[float]
    steps_per_row: Long  # 0 when nothing records
    steps_since_row: Long


open_state = opener(State)


@inline
def append(table: Table[int], value: int) -> None:
    table[table.count] = value
    table.count += 1
