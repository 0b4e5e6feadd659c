"""Buoyancy and drag, summed along the wet outline of a body.

Drag is the pressure on the faces that meet the water, friction along them all, and for a body
that pierces the surface, the waves that its bobbing makes.
"""

import math

from tumble._engine.plane import Pose, cross, dot, extent, left, length, rotate
from tumble._engine.runtime.parts import WATER
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.model import Water
from tumble._engine.types.particles import Grain
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec
from tumble._jit.parts import part_of

_PRESSURE = 1.8  # the drag coefficient of a flat face, which gives a cylinder its 1.2
_SKIN = 0.005  # that of turbulent friction
_WAVES = 0.25  # the damping of heave, over density × beam × √(g × beam)
_FACETS = 24  # of a circle, each bent so that the area is exact
_COSINE, _SINE = math.cos(math.pi / _FACETS), math.sin(math.pi / _FACETS)
_BULGE = math.pi / _FACETS / _SINE


@inline
def _sinks_to_high_y(sim: Sim) -> bool:
    return sim.gravity.y > 0 or (sim.gravity.y == 0 and sim.y_down)


@inline
def _outer_radius(sim: Sim, body: Body) -> float:
    radius, index = 0.0, body.first_shape
    while index != NONE:
        radius, index = larger(radius, sim.shapes[index].radius), sim.shapes[index].next
    return body.reach + radius


@inline
def _reaches(water: Water, position: Vec, radius: float) -> bool:
    box = water.region
    return (
        box.x - radius < position.x < box.z + radius
        and box.y - radius < position.y < box.w + radius
    )


@kernel
def _edge(
    box: Lanes, start: Vec, end: Vec, motion: Lanes, size: float, water: Water
) -> tuple[Lanes, Lanes]:
    """An edge's share of the wet area and its two moments, and of the drag.

    Green's theorem needs nothing of the level cuts, and takes the upright ones as clamped points.
    """
    area = drag = pack(0.0, 0.0, 0.0, 0.0)
    step, first, last = end - start, 0.0, 1.0
    if step.y:
        low, high = (box.y - start.y) / step.y, (box.w - start.y) / step.y
        first, last = larger(smaller(low, high), 0.0), smaller(larger(low, high), 1.0)
    elif not box.y < start.y < box.w:
        return area, drag
    enters, leaves = (first, last) if box.x < start.x < box.z else (last, last)
    if step.x:
        low, high = (box.x - start.x) / step.x, (box.z - start.x) / step.x
        enters = smaller(larger(smaller(low, high), first), last)
        leaves = smaller(larger(larger(low, high), first), last)
    for stretch in range(3 if first < last else 0):
        one = first if stretch == 0 else enters if stretch == 1 else leaves
        other = enters if stretch == 0 else leaves if stretch == 1 else last
        if one < other:
            a, b = start + one * step, start + other * step
            x, next_x = smaller(larger(a.x, box.x), box.z), smaller(larger(b.x, box.x), box.z)
            moment_y = x * (2 * a.y + b.y) + next_x * (a.y + 2 * b.y)
            area += ((b.y - a.y) / 6) * pack(
                3 * (x + next_x), x * x + x * next_x + next_x * next_x, moment_y, 0.0
            )
            if stretch == 1 and lane_sum(motion * motion):
                drag += _drag_on(a, b, motion, size, water)
    return area, drag


@inline
def _drag_on(start: Vec, end: Vec, motion: Lanes, size: float, water: Water) -> Lanes:
    """By Gauss's rule. The last lane of `motion` is the speed of the waves that the body makes."""
    drag, span = pack(0.0, 0.0, 0.0, 0.0), length(end - start)
    normal = -left(end - start) / larger(span, 1e-300)
    for side in range(-1, 2, 2):
        point = 0.5 * (start + end) + (side * 0.5 / math.sqrt(3)) * (end - start)
        velocity = vec(motion.x, motion.y) + motion.z * left(point)
        pressure = 0.5 * _PRESSURE * larger(dot(velocity, normal), 0.0) ** 2
        friction = 0.5 * _SKIN * water.density * length(velocity) + 4 * water.viscosity / size
        force = water.density * pressure * normal + friction * velocity
        force += vec(0.0, water.density * _WAVES * motion.w * abs(normal.y) * velocity.y)
        drag -= (0.5 * span) * pack(force.x, force.y, cross(point, force), 0.0)
    return drag


@kernel
def _wet(
    sim: Sim, body: Body, pose: Pose, region: Lanes, motion: Lanes, water: Water
) -> tuple[Lanes, Lanes]:
    """The wet area and its moments about the centre, and the drag."""
    box = region - pack(pose.position.x, pose.position.y, pose.position.x, pose.position.y)
    area = drag = pack(0.0, 0.0, 0.0, 0.0)
    index = body.first_shape
    while index != NONE:
        shape = sim.shapes[index]
        index, facets = shape.next, 0 if not shape.radius else 2 * _FACETS // shape.vertex_count
        last = sim.vertices[shape.first_vertex + shape.vertex_count - 1]
        outwards = rotate(pose.rotation, last.normal) if shape.vertex_count > 1 else vec(0.0, 1.0)
        before = rotate(pose.rotation, last.point) + shape.radius * outwards
        for corner in range(shape.first_vertex, shape.first_vertex + shape.vertex_count):
            centre = rotate(pose.rotation, sim.vertices[corner].point)
            for facet in range(0 if shape.sensor else facets + 1):
                outwards = rotate(vec(_COSINE, _SINE), outwards) if facet else outwards
                point = centre + shape.radius * (_BULGE if facet & 1 else 1.0) * outwards
                more, resisting = _edge(box, before, point, motion, body.size, water)
                area, drag, before = area + more, drag + resisting, point
    return area, drag


@kernel
def _share_per_area(sim: Sim, body: Body, water: Water) -> float:
    """That an area of water takes from the air. It is 0 for a body that feels no air."""
    if not body.linear_drag + body.quadratic_drag > 0:
        return 0.0
    edge, still = 2 * _outer_radius(sim, body), pack(0.0, 0.0, 0.0, 0.0)
    pose, around = Pose(vec(0.0, 0.0), vec(1.0, 0.0)), pack(-edge, -edge, edge, edge)
    area = _wet(sim, body, pose, around, still, water)[0].x
    return 1 / area if area else 0.0


@inline
def _net_density(body: Body, water: Water, share_per_area: float) -> float:
    """Over that of the air, whose buoyancy the whole body has already."""
    return water.density - (body.buoyancy - (1 - body.gravity_scale)) * body.mass * share_per_area


@inline
def _potential(sim: Sim, body: Body, water: Water, position: Vec, area: Lanes) -> float:
    """The work of pushing it under."""
    level = water.region.y if _sinks_to_high_y(sim) else water.region.w
    surface = vec(0.0, level if abs(level) < math.inf else 0.0)
    density = _net_density(body, water, _share_per_area(sim, body, water))
    return density * dot(sim.gravity, area.x * (position - surface) + vec(area.y, area.z))


@kernel
def _energy_at(sim: Sim, body: Body, pose: Pose) -> float:
    energy, radius = 0.0, _outer_radius(sim, body)
    for water in sim.waters:
        if _reaches(water, pose.position, radius):
            area = _wet(sim, body, pose, water.region, pack(0.0, 0.0, 0.0, 0.0), water)[0]
            energy += _potential(sim, body, water, pose.position, area)
    return energy


@part_of(WATER)
def water_energy(sim: Sim, body: Body) -> float:
    return _energy_at(
        sim, body, Pose(body.position, vec(math.cos(body.angle), math.sin(body.angle)))
    )


@inline
def _wave_speed(sim: Sim, body: Body, water: Water, pose: Pose, radius: float) -> float:
    """√(g × beam), or 0 under water. The beam is the area of a thin slice at the surface."""
    level, thin = water.region.y if _sinks_to_high_y(sim) else water.region.w, 1e-6 * body.size
    if not abs(pose.position.y - level) < radius:
        return 0.0
    region, still = water.region, pack(0.0, 0.0, 0.0, 0.0)
    beam = _wet(
        sim, body, pose, pack(region.x, level - thin, region.z, level + thin), still, water
    )[0].x / (2 * thin)
    return math.sqrt(length(sim.gravity) * abs(beam))


@part_of(WATER)
def soak_all(sim: Sim) -> None:
    for index in sim.awake:
        if sim.bodies[index].kind == DYNAMIC:
            soak(sim, sim.bodies[index], 0.5 * sim.tick)


@part_of(WATER)
def soak(sim: Sim, body: Body, time: float) -> None:
    """Give a body its `buoyant` force and its `drag`, as they will be `time` from now."""
    body.buoyant = body.drag = 0.0
    body.wet = 0.0
    position, angle = (
        body.position + time * body.velocity,
        body.angle + time * body.angular_velocity,
    )
    pose, radius = Pose(position, vec(math.cos(angle), math.sin(angle))), _outer_radius(sim, body)
    velocity = body.velocity + time * body.predicted_acceleration
    spin = body.angular_velocity + time * (
        body.predicted_spin_up if body.direct else body.angular_acceleration
    )
    for water in sim.waters:
        if _reaches(water, position, radius):
            motion = pack(velocity.x, velocity.y, spin, _wave_speed(sim, body, water, pose, radius))
            area, drag = _wet(sim, body, pose, water.region, motion, water)
            share_per_area = _share_per_area(sim, body, water)
            body.wet = smaller(body.wet + share_per_area * area.x, 1.0)
            density = _net_density(body, water, share_per_area)
            force = (-density * area.x) * sim.gravity
            torque = -density * cross(vec(area.y, area.z), sim.gravity)
            body.buoyant += pack(force.x, force.y, torque, 0.0)
            body.drag += drag


@part_of(WATER)
def water_frequency(sim: Sim) -> float:
    """The fastest that any body in or near water bobs, or a sixth of the rate at which it slows.

    Grains count for a sixth too, since their bobbing need only be stable.
    """
    fastest, gravity = 0.0, length(sim.gravity)
    for index in sim.awake:
        body = sim.bodies[index]
        radius = _outer_radius(sim, body)
        speed = length(body.velocity) + abs(body.angular_velocity) * body.reach
        travel = sim.remaining * (speed + gravity * sim.remaining)
        for water in sim.waters:
            if body.kind == DYNAMIC and _reaches(water, body.position, radius + travel):
                width = 2 * radius * larger(body.inverse_mass, radius**2 * body.inverse_inertia / 3)
                rate = water.density * (
                    _PRESSURE * speed + _WAVES * math.sqrt(2 * gravity * radius)
                )
                rate += 16 * water.viscosity / body.size
                fastest = larger(
                    fastest, larger(math.sqrt(water.density * gravity * width), rate * width / 6)
                )
    return larger(fastest, _bobbing_of_grains(sim) / 6)


@inline
def _bobbing_of_grains(sim: Sim) -> float:
    most, gravity = 0.0, length(sim.gravity)
    for grain in sim.grains:
        if grain.asleep:
            continue
        travel = sim.remaining * (extent(grain.velocity) + gravity * sim.remaining)
        for water in sim.waters:
            if _reaches(water, grain.position, grain.radius + travel):
                most = larger(most, water.density * grain.radius / grain.mass)
    return math.sqrt(0.5 * math.pi * gravity * most)


@part_of(WATER)
def work_at_sides(sim: Sim, body: Body, shift: Vec, turn: float) -> float:
    """Water with no wall at its side does not push a body out, so to enter it is work."""
    radius, crosses = _outer_radius(sim, body) + length(shift), False
    for water in sim.waters:
        box, at = water.region, body.position
        floor = box.w if _sinks_to_high_y(sim) else box.y
        nearest = smaller(smaller(abs(at.x - box.x), abs(at.x - box.z)), abs(at.y - floor))
        crosses |= _reaches(water, at, radius) and (nearest < radius or sim.gravity.x != 0)
    if not crosses:
        return 0.0
    turned = vec(math.cos(body.angle + turn), math.sin(body.angle + turn))
    gained = _energy_at(sim, body, Pose(body.position + shift, turned)) - water_energy(sim, body)
    return gained + lane_sum(body.buoyant * pack(shift.x, shift.y, turn, 0.0))


@part_of(WATER)
def soak_grain(sim: Sim, grain: Grain, at: Vec) -> Lanes:
    """The shares of it that are wet and borne, its rate of drag, and its potential for each kg."""
    found, radius = pack(0.0, 0.0, 0.0, 0.0), grain.radius
    for water in sim.waters:
        box = water.region
        if _reaches(water, at, radius) and box.x < at.x < box.z:
            depth = radius + (at.y - box.y if _sinks_to_high_y(sim) else box.w - at.y)
            share = smaller(depth / (2 * radius), 1.0)
            ratio = math.pi * radius**2 * water.density / grain.mass - grain.buoyancy
            waves = (share < 1) * 2 * _WAVES * math.sqrt(2 * radius * length(sim.gravity))
            drag = water.density * radius * (_PRESSURE / 1.5 * length(grain.velocity) + waves)
            drag += 4 * math.pi * water.viscosity
            sunk = abs(sim.gravity.y) * (depth - share * radius)
            found += share * pack(1.0, ratio, drag / grain.mass, ratio * sunk)
    return found


@entry
def water_on(address: int, slot: int) -> tuple[float, float, float, float, float]:
    """The buoyant force on a body as it is now, its torque, and the drag."""
    sim = open_sim(address)
    body = sim.bodies[slot]
    kept = body.buoyant, body.drag, body.wet
    soak(sim, body, 0.0)
    buoyant, drag = body.buoyant, body.drag
    body.buoyant, body.drag, body.wet = kept
    return buoyant.x, buoyant.y, buoyant.z, drag.x, drag.y
