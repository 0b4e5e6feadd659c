"""The records of a batch."""

from tumble._engine.types.queries import Query
from tumble._jit.rows import Long, Row, Table, opener
from tumble._jit.threads import Counter

SHELF = 1024
"""Worlds whose images share an array."""

# What becomes of a world, or of a program, besides the statuses of a step.
SHELF_FULL, CANCELLED, BAD_VALUE = range(-3, 0)

(
    GET,
    BROKEN,
    GET_MATERIAL,
    GET_FRICTIONS,
    GET_POINTS,
    GET_JOINT,
    GET_JOINT_FORCE,
    ASLEEP,
    TOUCHING,
    MET,
    RAYCAST,
    RECORD,
    OPEN,
    RESET,
    STEP,
    SET_BODY,
    ADD_TO_BODY,
    APPLY_FORCE,
    APPLY_IMPULSE,
    SET_MATERIAL,
    SET_FRICTION,
    SET_POINTS,
    WAKE,
    SET_STRING_LENGTH,
    SET_RATIO,
    SET_JOINT,
    SET_TARGET_ANGLE,
    SET_GRAVITY,
    SET_WIND,
) = range(29)
"""Operations. Those from RESET on change the world, and those from SET_BODY on take values."""

JOINT_ANGLE, JOINT_SPIN, JOINT_SLIDE, JOINT_SLIDE_SPEED, JOINT_DISTANCE, JOINT_TARGET = range(6)
STRING_LENGTH, STRING_LEAST, GEAR_RATIO = range(6, 9)


class Header(Row):
    """Of any table of a `Sim`."""

    address: Long
    capacity: Long
    count: Long
    needed: Long


class Layout(Row):
    """One table's declaration. Places are those of headers, in bytes from the start of a `Sim`."""

    place: Long
    leader: Long  # its own place, if it has none
    times: Long
    item: Long  # bytes
    factor: float


class Column(Row):
    """Part of an array: something for each world, or for each source."""

    address: Long  # 0 if there is none
    stride: Long


class Operation(Row):
    kind: int
    width: Long  # numbers for each world, or steps to take
    table: int  # the place of its header, or NONE for the `Sim` itself
    item: int
    field: int  # its offset in the row, or what to measure
    clockwise: bool  # as it looks, so the engine has the opposite where y points down
    rows: Column  # by source: the body or the constraint
    others: Column  # by source: a second body, or a query
    values: Column
    points: Column  # where a push acts
    where: Column
    low: float  # of the values
    high: float
    step_length: float


class Program(Row):
    """Operations that are done to each world in one visit."""

    operations: Table[Operation]
    looks_at: Long  # a bit for each kept table
    changes: bool


class Place(Row):
    """Where a world's image lies on its shelf, in bytes."""

    start: Long
    size: Long  # 0 while it is still its source's image
    room: Long
    wanted: Long
    source: int
    status: int
    culprit: int


class Shelf(Row, padded=True):
    used: Counter
    address: Long
    capacity: Long


class Share(Row, padded=True):
    """The worlds that a thread takes first."""

    tickets: Counter  # the first not yet taken, and in the upper half the end of them


class Bench(Row, padded=True):
    """What one thread works with."""

    sim: Long
    blank: Long  # the same record, with the true addresses and capacities of its tables
    buffer: Long  # for an image while it is packed
    filled: Table[Long]  # of each kept table, the bytes that may not be zero
    wanted: Table[Long]  # of each table, a capacity that it lacked
    parts_needed: Long
    holds: Long  # the world whose image it equals, or NONE
    world: Long  # the one in hand, in a run that it has taken
    end: Long
    taken: Long
    paused_at: Long  # the operation, or NONE
    work: Long
    query: Query


class Pool(Row):
    layouts: Table[Layout]
    kept: Table[Layout]
    starts: Table[Long]  # the address of each source's image
    reference: Long  # the image that others are packed against, or 0
    slack: float  # an image's room, over its size
    places: Table[Place]
    shelves: Table[Shelf]
    shares: Table[Share]
    benches: Table[Bench]

    advance: Long  # the addresses of kernels that are compiled already
    search: Long
    measure_forces: Long

    program: Long
    checking: Counter  # 1 while its values are, which in a large batch outlasts a thread's patience
    retrying: bool  # only the worlds that lacked something
    cancelled: bool
    bad_operation: int
    bad_world: int
    tallies: Table[Share]  # worlds that are done, and those of them that met trouble


open_header, open_program, open_pool = opener(Header), opener(Program), opener(Pool)
