"""One body's measures, and the changes to it that reach beyond a few fields."""

import math

from tumble._checks import Floats
from tumble._engine.gravity import energy_of, has_mass
from tumble._engine.handles.joints import placed
from tumble._engine.plane import dot
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.arrays import vector
from tumble._jit.compile import kernel
from tumble._jit.lanes import vec
from tumble._jit.quick import Quick


@Quick
def point_on(address: int, slot: int, x: float, y: float) -> Floats:
    """In the world, from the body's frame."""
    return vector(placed(open_sim(address), slot, vec(x, y)))


@Quick
def momentum(address: int, slot: int) -> Floats:
    body = open_sim(address).bodies[slot]
    return vector((body.mass if has_mass(body) else 0.0) * body.velocity)


@Quick
def centre_of_mass(address: int, slot: int) -> Floats:
    body = open_sim(address).bodies[slot]
    return vector(body.position if has_mass(body) else vec(math.nan, math.nan))


@Quick
def energies(address: int, slot: int) -> tuple[float, float, float]:
    """Translational, rotational and potential."""
    sim = open_sim(address)
    body = sim.bodies[slot]
    if not has_mass(body):
        return 0.0, 0.0, 0.0
    travel, spin = dot(body.velocity, body.velocity), body.angular_velocity**2
    return body.mass * travel / 2, body.inertia * spin / 2, energy_of(sim, body)[1]


@Quick
def set_friction(address: int, slot: int, part: int, value: float, is_static: bool) -> None:
    """Of the shapes of one part, or with 0 of all."""
    sim = open_sim(address)
    sim.bodies[slot].refilter, index = True, sim.bodies[slot].first_shape
    sim.has_special_surfaces |= is_static and value > 0
    while index != NONE:
        shape, index = sim.shapes[index], sim.shapes[index].next
        if part == 0 or shape.part == part:
            shape.friction = shape.friction if is_static else value
            shape.static_friction = value if is_static else shape.static_friction
            shape.yields_friction = False


@Quick
def set_mass(address: int, slot: int, mass: float, inertia: float) -> None:
    """A fixed rotation stays fixed."""
    body = open_sim(address).bodies[slot]
    body.mass, body.inverse_mass, body.inertia = mass, 1 / mass, inertia
    body.inverse_inertia = 1 / inertia if body.inverse_inertia else 0.0


@Quick
def set_drag(
    address: int,
    slot: int,
    depth: float,
    linear: float,
    quadratic: float,
    per_mass: bool,
    reynolds: float,
    displaced: float,
    lift: float,
    volume: float,
    area: float,
) -> None:
    """A disc whose mass came from a `depth` and an `area` flies as the sphere of that `volume`."""
    body = open_sim(address).bodies[slot]
    mass = body.mass * (volume / (area * depth) if volume and depth else 1.0)
    body.linear_drag, body.lift, body.reynolds = linear / mass, lift / mass, reynolds
    body.quadratic_drag = quadratic if per_mass else quadratic / mass
    body.buoyancy = displaced / mass + (1 - body.gravity_scale)


@Quick
def make_scenery(address: int, slot: int, kind: int) -> tuple[float, float, float, bool]:
    """Kinematic or static. Returns the mass, inertia and size that it had, and if it was fixed."""
    sim = open_sim(address)
    body = sim.bodies[slot]
    had = body.mass, body.inertia, body.size, body.inverse_inertia == 0
    body.kind, body.mass, body.inertia, body.size = kind, math.inf, math.inf, math.inf
    body.inverse_mass = body.inverse_inertia = body.torque = body.step_torque = 0.0
    body.linear_drag = body.quadratic_drag = body.lift = 0.0
    body.force = body.step_force = vec(0.0, 0.0)
    if kind == STATIC:
        body.velocity, body.angular_velocity = vec(0.0, 0.0), 0.0
    _forget_past(sim, body)
    return had


@Quick
def make_dynamic(
    address: int, slot: int, mass: float, inertia: float, size: float, fixed: bool
) -> None:
    sim = open_sim(address)
    body = sim.bodies[slot]
    body.kind, body.mass, body.inertia, body.size = DYNAMIC, mass, inertia, size
    body.inverse_mass, body.inverse_inertia = 1 / mass, 0.0 if fixed else 1 / inertia
    if fixed:
        body.angular_velocity = 0.0
    _forget_past(sim, body)


@Quick
def forget_past(address: int, slot: int) -> None:
    _forget_past(open_sim(address), open_sim(address).bodies[slot])


@kernel
def _forget_past(sim: Sim, body: Body) -> None:
    """All that the solvers remember about a body, and about its contacts."""
    zero = vec(0.0, 0.0)
    body.direct = body.batched = body.piled = body.held = body.jammed = body.on_ramp = False
    body.travel = body.drift = body.acceleration = body.attraction = body.orbital_drift = zero
    body.predicted_acceleration = body.steady_acceleration = body.last_step_force = zero
    body.deviation = body.damping = body.drag_rate = body.substep = body.last_substep = 0.0
    body.angular_acceleration = body.angular_drift = body.last_step_torque = 0.0
    body.predicted_spin_up = body.steady_spin_up = body.last_drag_rate = body.wet = 0.0
    body.felt, body.lasting, body.ramp_peak = zero, 0.0, 0.0
    body.buoyant = body.drag = body.floor_force = body.floor_load = 0.0
    body.refilter, edge = True, body.first_edge
    while edge != NONE:
        contact, edge = sim.contacts[edge >> 1], sim.edges[edge].next
        contact.recyclable = contact.apart = contact.far = False
