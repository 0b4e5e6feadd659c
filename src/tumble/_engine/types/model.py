"""What the user built. Only their edits change it."""

from tumble._engine.air.drag import CurvePoint
from tumble._jit.lanes import Lanes, Vec
from tumble._jit.rows import Long, Row, Small, Table, per, sized

INTERNAL_AT_START, INTERNAL_AT_END, BURIED = 1, 2, 4
GENTLE = 8  # times either of the first two: the surface turns there by under 30°
DIAGONAL = 32  # the edge is a cut between two convex pieces of one polygon

EVEN_CORNERS, ODD_CORNERS, FACES = 1, 2, 3
"""Each section of a track is three shapes, which share out the features of a hull that meets it."""

PAIR_VALUES = ("friction", "static_friction", "restitution", "sticky")
KINETIC_FRICTION, STATIC_FRICTION, RESTITUTION, STICKINESS = range(4)


class Vertex(Row):
    point: Vec
    normal: Vec  # outward, of the edge that starts here
    internal_edges: int  # its ends past which the surface goes on, flat or hollow, or DIAGONAL
    seams: int  # the same, where other shapes carry it on, and BURIED if they cover the edge


class Shape(Row, padded=True):
    """A convex hull, rounded by `radius`. One vertex makes a circle, and two a capsule.

    A section of a track is no hull. Its vertices are the control points of cubic Bézier pieces.
    """

    radius: float
    body: int
    first_vertex: int
    vertex_count: int
    endless: bool  # the ground: everything behind its one vertex's normal
    has_internal_edges: bool
    alive: bool
    sensor: bool
    next: int  # of the same body
    collision_group: int  # shapes of one group never collide; 0 is none
    layer: Long  # one bit
    ignored_layers: Long

    friction: float
    restitution: float
    rolling: float  # the most resisting torque, over load × radius
    surface_speed: float  # clockwise
    one_way: Vec  # the side that is solid, in the body's frame, or zero
    track: Small  # which features it meets, or 0 for a hull
    yields_friction: bool  # the user gave none, so that of the other shape holds
    sticky: bool
    part: int  # of a compound, from 1; else 0
    static_friction: float  # 0 if it is the same as the kinetic
    sharpest: float  # a track's greatest curvature
    neighbor_layers: Long  # of the shapes that it has seams with


class PairRule(Row):
    """What holds where two bodies or layers meet. A key is a serial number, or minus a layer."""

    low: Long
    high: Long
    values: Lanes  # PAIR_VALUES, and NaN where the shapes' own hold


class Attractor(Row):
    serial: Long
    position: Vec
    strength: float  # G·M
    radius: float  # within it, the pull is that inside a uniform ball


class Water(Row):
    serial: Long
    region: Lanes  # left, bottom, right and top, which may be infinite
    density: float  # × the world's depth, as is the next
    viscosity: float


class Model(Row):
    gravity: Vec
    wind: Vec
    wrap: Vec  # the left and right edges that are joined, or (0, 0)
    tolerance: float
    mutual_gravity: float
    may_sleep: bool
    has_quadratic_drag: bool  # some body has had
    breakable: bool  # some joint has been
    has_tracks: bool  # as for the rest of these, it has or has had
    has_linkages: bool
    has_special_surfaces: bool  # static friction, rules for pairs, or sticky ones
    has_sticky: bool
    has_surroundings: bool  # mutual gravity, water or a floor
    has_water: bool
    has_kinematic: bool  # some body has been
    has_floor: bool  # floor friction or angular damping
    has_seams: bool  # shapes that may adjoin
    first_scenery: int
    y_down: bool
    springs: int
    attractors: Table[Attractor] = sized()
    waters: Table[Water] = sized()
    pair_rules: Table[PairRule] = sized()  # in the order of their keys
    shapes: Table[Shape] = sized()
    free_shapes: Table[int] = per("shapes")
    vertices: Table[Vertex] = sized()
    curve: Table[CurvePoint] = sized()  # of every table of drag coefficients
