"""The records of sand. `Grain`, `Region`, `Tile` and `Bed` last; the rest are a tick's scratch."""

from tumble._jit.lanes import Lanes, Quad, Singles, Vec
from tumble._jit.registers import IndexRegister, Register
from tumble._jit.rows import IndexSingles, Long, Row, Small, View

TILES = 16_384
WALL = 1 << 30
"""Added to a shape's index where a grain's serial number would stand."""
MOST_STRIPS = 64
LAG = 2
"""A pass reads a batch's grains this many batches before it writes them."""


class ContactHistory(Row):
    """The forces on up to eight of a grain's contacts, to start the next solve from."""

    other: IndexSingles  # 0 where it is free
    normal: Singles
    friction: Singles
    rolling: Singles


class Grain(Row):
    position: Vec
    velocity: Vec
    radius: float
    mass: float
    angular_velocity: float
    serial: int  # from 1, and below WALL
    asleep: bool
    slowed: bool  # it is slipping through a body, or still squashed from that
    held: bool  # a contact pushed it in the last tick
    sheltered: bool  # it had neighbours, which may keep the air off
    tangled: bool  # the user may have put it inside others, or it is beside such a grain
    friction: float
    rolling: float
    angle: float
    pinched: float  # for how long a kinematic body has pressed it hard
    passing: Long  # the serial number of a kinematic body that it is slipping through
    sand: int  # which of the user's sands it belongs to
    color: int  # its own, as `_colors.packed` gives it, or 0 for its sand's
    first_curve_point: int  # these six are as for a Body
    curve_points: int
    linear_drag: float
    quadratic_drag: float
    reynolds: float
    buoyancy: float
    field_acceleration: Vec  # from users' fields, which Python keeps up to date
    field_spin_up: float
    history: ContactHistory


class Region(Row):
    low: Vec
    high: Vec


class Tile(Row):
    """A patch of the plane, some eight grains wide. Far patches share a row."""

    awake_until: float
    woken_at: float


class BedTiming(Row):
    """The bed's substeps in one tick."""

    frequency: float  # the bed's, or more if a blow is coming
    wanted: float  # the full substep, or less for grains that move fast
    substeps: int
    substep: float
    bracing_interval: int  # a body meets the grains once in so many of its substeps
    body_substeps: int  # that bodies take in each


class Bed(Row):
    """What holds for all the sand of a world."""

    edited: bool  # Python has changed the grains
    booked_energy: float
    size: float  # of the typical grain
    gravity: float
    centrifugal: float  # the acceleration of a drum's wall under it
    mass: float
    surveyed: int  # how many grains there were when the depth was last guessed
    counted: int  # and after the last change
    depth: float  # in grains
    box: Lanes
    load: float  # the mean acceleration that a contact holds off, smoothed
    full_substep: float  # the longest that this load allows
    substep: float  # what the last tick wanted, or 0
    timing: BedTiming
    body_rank: int  # the highest substep group that an island in the sand asks for, or NONE
    frequency: float  # how fast touching grains move, in sizes a second
    awake_until: float
    all_awake_until: float
    crushed: bool  # a kinematic body is trapping grains
    crushing_speed: float  # that body's, which is the most that they may go on the way out
    tangled: bool  # some grain is
    whirls: bool  # its grains spin together
    has_sleepers: bool
    surprised: bool  # by a blow, for which this tick is too long
    active: bool  # it takes part in this tick
    tile: float
    cell: float
    per_cell: float
    columns: Long  # round a wrapped world, or 0
    stride: Long
    mask: Long
    farthest: float  # that a fast grain travels in this tick
    power: float  # of the contacts' impulses in the last substep
    impulse_energy: float  # and the energy that they would give to grains at rest, doubled
    is_loose: bool  # the grains are scattered, and no contact begins this tick with a load
    kept: float  # the share of those impulses that the next starts from
    turning: float  # the substeps since the normals were turned, if this one turns them


class SolverParticle(Row):
    """A grain as the solver sees it: (x, y, angle, angle × radius).

    It is in three tables, so that each pass brings only what it needs into the cache.
    """

    velocity: Quad
    response: Quad  # to a unit of impulse or of torque, and 0 while it sleeps


class ParticleMove(Row):
    moved: Quad  # but w is the mass


class ParticleKick(Row):
    """In the unit of the contacts' impulses: a substep's, over their gain."""

    last: Quad  # that of the first half of the substep, for the second
    offset: Quad  # its last kick less the velocity after that. Add the velocity now for the next
    applied: Quad  # the kick from gravity, fields and air


class GridEntry(Row):
    """A grain as the search for neighbours sees it, in the order of the grid."""

    position: Vec
    travel: Vec
    radius: float
    reach: float
    grain: int
    column: int
    row: int
    colors: int
    asleep: bool
    wide: bool  # too fast or too large for the cells next to it to be enough
    touched: bool  # a contact pushed it
    crowded: bool  # it has neighbours
    passing: bool
    pinched: bool
    squashed: bool
    inverse_mass: float
    serial: int
    friction: float  # its square root
    rolling: float
    pull: Vec  # the acceleration from gravity and fields
    drag: Vec  # and from the air


class Pair(Row):
    """Two grid entries that may touch, as `color_graph` takes them."""

    index_a: int  # the smaller grain, which keeps the pair's history
    index_b: int
    batch: int
    bin: Small
    lane: Small
    variant: bool  # always false
    opens_gap: bool


class GrainBatch(Row, padded=True):
    """A contact between grains in each lane."""

    a: IndexRegister
    b: IndexRegister
    normal_x: Register
    normal_y: Register
    gap: Register
    lever_a: Register
    lever_b: Register
    coupling: Register  # the slip from a rolling impulse
    mass: Register
    rolling_mass: Register
    friction: Register
    rolling_arm: Register
    impulse: Register
    friction_impulse: Register
    rolling_impulse: Register
    start_gap: Register  # along the normal as it is now
    offset_x: Register  # only a pass that turns the normals reads from here on
    offset_y: Register
    radii: Register
    inverse_friction_mass: Register
    inverse_rolling_mass: Register


class Strip(Row, padded=True):
    """Some rows of the grid, and the pairs within them. The boundary has those between strips."""

    first: int  # grid entry
    end: int
    idle: int  # the particle of the lanes that hold nothing
    crossing: int  # pairs that belong to the boundary, at the far end of `pairs`
    loaded: int  # pairs
    load: float  # their sum
    power: float
    impulse_energy: float
    rubbed: float  # the work of friction between grains in this tick
    bins: View[int]
    pairs: View[Pair]
    batches: View[GrainBatch]


class ShapeContact(Row):
    """A contact between a grain and a shape."""

    entry: int
    shape: int
    body: int
    solver_body: int
    released: bool  # the grain is slipping through
    fixed: bool
    pushed: bool  # at any time in this tick
    own_inverse_mass: float  # the grain's, even if it sleeps
    radius: float
    belt_speed: float
    inverse_mass: float
    body_inverse_mass: float
    body_inverse_inertia: float
    mass: float
    friction_mass: float
    rolling_mass: float
    rubbed: float
    work: float  # that the shape has done on the grain in this tick
    weight: float  # the grain's force on a dynamic body in the last tick, along gravity
    start: Vec  # the grain's centre from the body's, at the start of the tick
    normal: Vec  # towards the grain
    arm: Vec
    gap: float
    friction: float
    rolling_arm: float
    inverse_inertia: float
    impulse: float
    friction_impulse: float
    rolling_impulse: float
    applied: Lanes  # on the grain: (x, y, its torque, the body's torque)
    given: Lanes  # the same in all, since the ledger was last written
    since: Lanes  # the body's velocity then
