"""What changes with time. Bodies and constraints keep their constants beside it, for the cache."""

from tumble._engine.types.events import Event
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.particles import Bed, Grain, Region, Tile
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Long, Row, Single, Small, Table, per, sized

NONE = -1
DYNAMIC, KINEMATIC, STATIC = range(3)

POINT, SLIDE, DISTANCE, ANGLE, SPAN, LINKED = range(6)  # what a constraint measures
EQUAL, AT_LEAST, AT_MOST, MOTOR, SPRING, TERM, LINK = range(7)  # and what it does about it
SLIDES, GRIPS, LIFTED = range(3)  # a string on a wheel
SLIPS, ROLLS, SQUEEZED, PIVOTS, HANDS_ON = 1, 2, 4, 8, 16
"""A contact's marks. A kinematic body passes through one that it has squeezed."""
ANCHOR = 0
"""The slot of a hidden static body, which is the fixed world to a joint."""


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
    slot: int  # its place in Data.awake
    pair_count: int
    joint_count: int
    first_shape: int
    kind: Small
    substep_group: Small  # of its island, in the last tick
    direct: bool  # the direct solver gave it its path
    batched: bool  # its island is the vector solver's
    piled: bool  # and it lies among many of that island's bodies
    jerked: bool  # the user has just changed it, and it has joints
    alive: bool
    awake: bool
    edited: bool
    held: bool  # the contact solver pushed it, so its path is not free flight
    jammed: bool  # it ran out of impacts, and the contact solver takes over
    disabled: bool  # it keeps its state, but is neither awake nor in the tree
    unjoined: bool  # it has just lost a joint
    in_cluster: bool
    placed: bool  # the user has just changed it
    coasting: bool  # its joints had nothing to do in its last substep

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
    buoyancy: float  # the share of its weight that air and `gravity_scale` take away

    linear_drag: float
    quadratic_drag: float
    calm_time: float
    calm_speed: float  # squared, the highest in the second half of its calm spell
    booked_energy: float  # as the last step left it; NaN for a new body
    crowded_until: float  # the time until which its island is too busy for the direct solver
    first_edge: int  # an edge is 2 × contact + side
    first_joint: int
    version: int  # changes with its path
    rounds: Single

    losses: float  # the sum of 1 − e² over its impacts in this tick
    impact_time: float  # its next impact: see toi_queue.py
    queue_place: int
    impact_shape: int
    impact_other: int
    other_version: int
    first_curve_point: int  # these three and the two drags are its Air
    curve_points: int
    reynolds: float
    generation: Long  # its serial number, or 0 once removed
    serial: Long

    # For the direct solver.
    end: float  # of its path; infinite between ticks
    substep: float  # the length that its island wants next, or 0 if it has had none
    last_substep: float  # 0 if that says nothing of the next
    smooth_time: float  # since anything in its island landed, or began or ended sliding
    early_loss: (
        float  # by a share s of the substep, its island has lost s(1 − s) × this over the mean
    )
    predicted_spin_up: float
    foresight: float  # the time by which its manifolds looked ahead
    leader: int
    next_member: int
    place: int  # among the members
    last_step_torque: float

    last_step_force: Vec
    advanced: Vec  # an acceleration whose effect up to `end` it has had at once
    steady_acceleration: Vec  # over two substeps, in which ringing cancels; if kinematic, steps
    steady_spin_up: float
    lift: float  # from its spin: see air/
    last_drag_rate: float
    felt: Vec  # the acceleration that a pile has lately given it
    lasting: float  # that of its whole pile, as far as it is no blow
    wet: float  # the share of it that water keeps from the air
    # From its surroundings. Each force holds for a tick.
    attraction: Vec  # an acceleration
    orbital_drift: Vec  # what its changes within the tick add to the path
    orbit: float  # how fast it changes, in radians a second
    buoyant: Lanes  # a force, and its torque
    drag: Lanes  # of water, and the torque of angular damping
    floor_force: Lanes
    floor_load: Lanes  # that force in its last substep, which the next starts from
    floor_friction: float  # the deceleration that it gives
    angular_damping: float
    gravity_scale: float  # the step knows it only as a part of `buoyancy`
    refilter: bool  # what it collides with, or how, has changed
    displaced: bool  # the user has moved it, or a length or a limit of one of its joints
    waits: bool  # while other zones have their turn
    overstrained: bool  # its chain was too straight for rigid joints
    on_ramp: bool  # it is kinematic, and was edited before this step: see dynamics/ramps.py
    holds: Single  # see constraints/junctions.py
    claims: Single
    wander: Lanes  # its velocity and that of its rim, smoothed while it is slow in a pile
    haunt: Lanes  # where it and its rim came to be slow in a pile
    stay: float  # how long it has been near there, in calm times
    given_velocity: Lanes  # a kinematic body's as the user last set it, and that step's length
    ramp_peak: float  # squared, the highest acceleration since its velocity last changed roughly
    ramp_trust: float  # the share of that acceleration which is no jolt


class Manifold(Row):
    """How two shapes meet."""

    normal: Vec  # from a to b
    separation: float  # along the normal; never more than the distance
    count: Small
    flipped: bool  # the normal belongs to a face of b
    at_vertices: bool  # or it joins two vertices, of which b's is `point2`
    curved: bool  # one of the shapes is a track
    last_rate: Single  # of the gap from that, at the start of the last substep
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
    listed: bool  # in Data.active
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
    marks: Small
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
    clearance: float  # for the direct solver's substep


class Edge(Row):
    """An item in a body's list of contacts."""

    previous: int
    next: int
    shape: int  # at the far end
    body: int


class Proxy(Row):
    """A shape in the broad phase."""

    in_tree: bool
    refitted: bool  # its box has changed, and the tree has yet to learn of it
    moved: bool
    unseamed: bool  # it is listed, to have its seams found
    carried: bool  # for this tick, its box is what a smaller one sweeps as that moves with it
    was_carried: bool  # when pairs were last found
    leaf: int
    partners: Long  # a bit for each shape that it has a contact with, and for some that it had
    box: Lanes  # padded
    paired_box: Lanes  # the box when pairs were last found, or NaN
    travel: Vec  # of the smaller box if it is `carried`, and else 0
    paired_travel: Vec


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
    rides: bool  # it is a bead's, and is aimed anew as that moves
    idle: bool  # a body of its joint is disabled, or none is dynamic
    wrap: Small  # how a span lies on the wheel at its end
    preloaded: bool
    target: float
    anchor_a: Vec  # in each body's frame
    anchor_b: Vec

    load: Vec  # what the next solve starts from: the force, or in x that along the axis
    force: Vec  # on b
    mean_force: Vec  # over the last tick
    torque: float
    compliance: float  # in its last solve: 0 if that was rigid, and below 0 if it is not known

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
    max_force: float  # a spring that has one is a servo
    stiffness: float
    damping: float
    slip: Vec  # the rate at the start of the last substep, which the direct solver stops ringing
    made_at: float  # of a weld that the engine made
    # For a term of a linkage: see constraints/linkage.py.
    weight: float
    radius_a: float  # above 0 if the string goes round anticlockwise
    radius_b: float
    bearing: float  # the span's direction, in radians that count whole turns
    tension: float  # of a distance too
    # For an owner whose joint the user has opened: see dynamics/gaps.py.
    gap: float
    mends_until: Long  # a tick
    preload: Vec  # the part of `load` that opens no gap: see solver/preload.py


class Lead(Row):
    """The zones that lead have these of their own: see zones/."""

    time: float
    time_error: float
    remaining: float
    last_smoothed_dt: float  # 0 if the last look found none to lead
    pile_frequency: float
    finest_pile: Vec


class Data(Row):
    time: float
    time_error: float  # what rounding took from `time`
    ticks: Long  # since the world began
    steps_left: Long  # not 0 after a call that stopped short
    last_smoothed_dt: float
    typical_gravity: float  # with the attractors, where the awake bodies are
    pile_frequency: float  # √(g/size) in the vector solver's finest island, in the last tick
    finest_pile: Vec  # where that is
    lead: Lead
    next_zoning: Long  # the tick at which to look for zones
    returned_energy: float  # given back by the method, and not yet lost again
    recent_impacts: float  # lately booked for soft contacts, which may yet spring back
    missed: Long  # substeps that could not meet the tolerance
    ledger: Ledger
    settled_ledger: Ledger  # as the last tick left it

    bodies: Table[Body] = sized()
    free_bodies: Table[int] = per("bodies")
    edited: Table[int] = per("bodies")  # that Python added, changed or removed since the last step
    awake: Table[int] = per("bodies")

    proxies: Table[Proxy] = per("shapes")
    moved: Table[int] = per("shapes")  # those that need to look for new pairs
    nodes: Table[Node] = per("shapes", 3)
    tree_work: Long  # nodes visited since the tree was built
    loose_leaves: int  # added since any part of it was
    tree_is_new: bool  # `awake` is not yet in its order

    contacts: Table[Contact] = sized(256)
    edges: Table[Edge] = per("contacts", 2)
    free_contacts: Table[int] = per("contacts")
    active: Table[int] = per("contacts")  # of awake bodies
    new_contacts: Long  # since they were last sorted
    next_sort: Long  # a tick

    constraints: Table[Constraint] = sized()
    joints_changed: bool
    has_junctions: bool  # or has had
    has_new_joints: bool  # or may have, in this step
    jerked: bool  # the user has just changed a jointed body
    mends_until: Long  # the latest of any constraint
    broken: int  # joints since Python last looked
    welded: int  # and constraints that sticky bodies have added

    events: Table[Event] = sized(1536)  # of the latest step
    events_lost: Long

    bed: Bed
    grains: Table[Grain] = sized(factor=1.5)  # in order of creation
    disturbed: Table[Region] = sized()  # where Python has changed the sand since the last step
    tiles: Table[Tile] = sized()
