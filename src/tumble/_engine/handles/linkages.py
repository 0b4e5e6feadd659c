"""One string or gear: how it lies now, and its length or its ratio."""

from tumble._checks import Floats
from tumble._engine.constraints.linkage import bearing_of, tangent_of
from tumble._engine.handles.joints import gap_of, placed, turned
from tumble._engine.plane import dot, left, length
from tumble._engine.types.data import KINEMATIC, LIFTED, NONE, SLIDE, STATIC, TERM, Body, Constraint
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.addresses import real_at
from tumble._jit.arrays import new_array, two_vectors
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.quick import Quick

ROUNDING = 1e-9


@inline
def _first_term(sim: Sim, owner: int) -> int:
    index = owner
    while sim.constraints[index].role != TERM:
        index = sim.constraints[index].sibling
    return index


@inline
def _next_term(sim: Sim, index: int) -> int:
    after = sim.constraints[index].sibling
    return after if after != NONE and sim.constraints[after].role == TERM else NONE


@inline
def _reach(sim: Sim, first: int) -> int:
    """The term at which a span ends. It runs straight past any wheel that the string is off."""
    last = first
    while sim.constraints[last].wrap == LIFTED:
        last = sim.constraints[last].sibling
    return last


@inline
def _outer_spans(sim: Sim, owner: int) -> tuple[int, int]:
    first = last = _first_term(sim, owner)
    while _next_term(sim, _reach(sim, last)) != NONE:
        last = _next_term(sim, _reach(sim, last))
    return first, last


@kernel
def _span(sim: Sim, first: int) -> tuple[Vec, Vec, Vec]:
    """Its start, its end and its direction."""
    one, other = sim.constraints[first], sim.constraints[_reach(sim, first)]
    a, b = placed(sim, one.a, one.anchor_a), placed(sim, other.b, other.anchor_b)
    way = tangent_of(b - a, other.radius_b - one.radius_a)[0]
    return a - one.radius_a * left(way), b - other.radius_b * left(way), way


@Quick
def span(address: int, first: int) -> tuple[float, float, float, float, float, float]:
    start, end, way = _span(open_sim(address), first)
    return start.x, start.y, end.x, end.y, way.x, way.y


@Quick
def string_ends(address: int, owner: int) -> Floats:
    sim = open_sim(address)
    first, last = _outer_spans(sim, owner)
    return two_vectors(_span(sim, first)[0], _span(sim, last)[1])


@Quick
def tensions(address: int, owner: int, count: int) -> Floats:
    sim, (array, start) = open_sim(address), new_array((count,))
    index = NONE if owner == NONE else _first_term(sim, owner)
    for place in range(count):
        real_at(start + 8 * place).value = 0.0 if index == NONE else sim.constraints[index].tension
        index = NONE if index == NONE else _next_term(sim, index)
    return array


@inline
def _paid_out(sim: Sim, first: int, drum: int, radius: float) -> float:
    """The string on a drum, from a mark on its rim to where a span leaves it."""
    if not radius:
        return 0.0
    bearing = bearing_of(_span(sim, first)[2], sim.constraints[_reach(sim, first)].bearing)
    return radius * (bearing - sim.bodies[drum].angle)


@kernel
def length_of(sim: Sim, owner: int) -> float:
    first, last = _outer_spans(sim, owner)
    total, index = 0.0, first
    while index != NONE:
        total, index = total + sim.constraints[index].target, _next_term(sim, index)
    start, end = sim.constraints[first], sim.constraints[_reach(sim, last)]
    total -= _paid_out(sim, first, start.a, start.radius_a)
    return total + _paid_out(sim, last, end.b, end.radius_b)


@Quick
def string_length(address: int, owner: int) -> float:
    return length_of(open_sim(address), owner)


@inline
def _can_unwind(drum: Body) -> bool:
    return drum.kind == KINEMATIC or drum.inverse_inertia > 0


@inline
def least_length_of(sim: Sim, owner: int) -> float:
    """The way through its eyelets and its static ends. It can come off any wheel between them."""
    index = _first_term(sim, owner)
    first, total = sim.constraints[index], 0.0
    if first.radius_a and _can_unwind(sim.bodies[first.a]):
        return 0.0
    is_pinned = sim.bodies[first.a].kind == STATIC and first.radius_a == 0
    last = placed(sim, first.a, first.anchor_a)
    while index != NONE:
        term = sim.constraints[index]
        index = _next_term(sim, index)
        if index == NONE and term.radius_b and _can_unwind(sim.bodies[term.b]):
            return 0.0
        if term.radius_b == 0 and sim.bodies[term.b].kind == STATIC:
            pin = placed(sim, term.b, term.anchor_b)
            total += length(pin - last) if is_pinned else 0.0
            is_pinned, last = True, pin
    return total


@inline
def reel(sim: Sim, owner: int, wanted: float) -> None:
    """At its start."""
    sim.constraints[_first_term(sim, owner)].target += wanted - length_of(sim, owner)
    sim.bodies[sim.constraints[owner].b].displaced = True


@Quick
def reel_string(address: int, owner: int, wanted: float) -> float:
    """Returns 0, or the least it can be."""
    sim = open_sim(address)
    least = least_length_of(sim, owner)
    if wanted < least * (1 - ROUNDING):
        return least
    reel(sim, owner, wanted)
    return 0.0


@inline
def gear_terms(sim: Sim, owner: int) -> tuple[Constraint, Constraint]:
    first = sim.constraints[_first_term(sim, owner)]
    return first, sim.constraints[first.sibling]


@Quick
def gear_centres(address: int, owner: int) -> Floats:
    sim = open_sim(address)
    one, other = gear_terms(sim, owner)
    return two_vectors(placed(sim, one.b, one.anchor_b), placed(sim, other.b, other.anchor_b))


@inline
def _engage(sim: Sim, term: Constraint) -> float:
    """Take a coordinate as it is now. Returns the length that one unit of it stands for."""
    a, b = sim.bodies[term.a], sim.bodies[term.b]
    if term.kind == SLIDE:
        term.target = dot(gap_of(sim, term), turned(a, term.axis))
        return 1.0
    term.target = b.angle - a.angle
    return smaller(a.size, b.size)


@inline
def shift_gear(sim: Sim, owner: int, ratio: float) -> None:
    """From here on. The weights make the gear's sum a length."""
    one, other = gear_terms(sim, owner)
    scale = 1 / larger(abs(ratio) / _engage(sim, one), 1 / _engage(sim, other))
    one.weight, other.weight = -ratio * scale, scale


@Quick
def set_ratio(address: int, owner: int, ratio: float) -> None:
    shift_gear(open_sim(address), owner, ratio)
