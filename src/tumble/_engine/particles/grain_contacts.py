"""Contacts between grains, a register at a time. Their normals follow the grains within a tick."""

from collections.abc import Callable
from typing import NamedTuple

from tumble._engine.constraints.gather import ends
from tumble._engine.constraints.impulses import normal_impulse, resisting_impulse
from tumble._engine.particles.contact_law import GAIN, Spring, drifted, spring_of
from tumble._engine.types.particles import LAG, GrainBatch, Strip
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import lane_sum, larger, multiply_add, quad, root, smaller
from tumble._jit.memory import prefetch
from tumble._jit.registers import REGISTER_LANES, Register
from tumble._jit.rows import CACHE_LINE
from tumble._jit.shuffles import add_columns, summed_columns

_AHEAD = 64 // REGISTER_LANES  # batches
_LINES = GrainBatch.dtype.itemsize // CACHE_LINE
_USUAL_LINES = _LINES * 4 // 5  # the rest is only for turning


class Motion(NamedTuple):
    """Of b against a."""

    parting: Register
    backslip: Register  # the opposite of the slip
    turn: Register
    given_x: Register  # the push on b so far, along the normal as it was
    given_y: Register


class Change(NamedTuple):
    """Of the push on b and of the two torques, and the power of friction after it."""

    x: Register
    y: Register
    on_a: Register
    on_b: Register
    rubbed: Register


Look = Callable[[Sim, GrainBatch, Spring], Motion]
Solve = Callable[[GrainBatch, Motion, Spring], Change]


@kernel
def solve_pairs(sim: Sim, strip: Strip) -> None:
    _sweep(sim, strip, -1, _look, _solve_spring, False)


@kernel
def relax_pairs(sim: Sim, strip: Strip) -> None:
    _sweep(sim, strip, 1, _move_and_look, _relax, False)


@kernel
def turn_and_relax_pairs(sim: Sim, strip: Strip) -> None:
    """It also books friction since the normals were last turned."""
    rubbed = _sweep(sim, strip, 1, _turn_and_look, _relax_turned, True)
    strip.rubbed += GAIN * sim.bed.turning * lane_sum(rubbed)


@inline
def _sweep(sim: Sim, strip: Strip, step: int, look: Look, solve: Solve, turns: bool) -> Register:
    """Each batch is one long chain of results, so three are under way at once.

    Empty batches lie between the colours and at both ends, so no grain is read too early.
    """
    batches, spring, last = strip.batches, spring_of(sim), strip.batches.count - 1
    rubbed = zero = batches[0].mass
    motion, change = Motion(zero, zero, zero, zero, zero), Change(zero, zero, zero, zero, zero)
    for done in range(LAG, batches.count):
        index = done if step > 0 else last - done
        later = batches[min(index + _AHEAD, last) if step > 0 else max(index - _AHEAD, 0)]
        if turns:
            prefetch(later, _LINES)
        else:
            prefetch(later, _USUAL_LINES)
        # Found together, so that the compiler knows them to be apart and interleaves their work.
        newest, middle, oldest = batches[index], batches[index - step], batches[index - LAG * step]
        seen, solved = look(sim, newest, spring), solve(middle, motion, spring)
        _apply(sim, oldest, change)
        motion, change, rubbed = seen, solved, rubbed + solved.rubbed
    return rubbed


@inline
def _solve_spring(batch: GrainBatch, motion: Motion, spring: Spring) -> Change:
    before = spring.kept * batch.impulse
    batch.impulse = drifted(spring, before, batch.mass, batch.gap)
    batch.friction_impulse *= spring.kept
    batch.rolling_impulse *= spring.kept
    friction, rolling, rubbed = _solve(batch, motion)
    x, y = _along(batch, batch.impulse - before, friction)
    return _change(batch, x, y, friction, rolling, rubbed)


@inline
def _move_and_look(sim: Sim, batch: GrainBatch, spring: Spring) -> Motion:
    _find_gap(batch, *_shift(sim, batch))
    return _look(sim, batch, spring)


@inline
def _relax(batch: GrainBatch, motion: Motion, spring: Spring) -> Change:
    before = batch.impulse
    friction, rolling, rubbed = _solve(batch, motion)
    x, y = _along(batch, batch.impulse - before, friction)
    return _change(batch, x, y, friction, rolling, rubbed)


@inline
def _turn_and_look(sim: Sim, batch: GrainBatch, spring: Spring) -> Motion:
    given_x, given_y = _along(batch, batch.impulse, batch.friction_impulse)
    x, y = _shift(sim, batch)
    at_a, at_b = ends(sim.particles, batch)
    passing_x, passing_y, _, _ = summed_columns(at_a, at_b, "velocity", quad(-1.0, -1.0, -1.0, 1.0))
    lead = lead_of(sim, batch)
    aim(batch, x + lead * passing_x, y + lead * passing_y)
    _find_gap(batch, x, y)
    parting, backslip, turn, _, _ = _look(sim, batch, spring)
    return Motion(parting, backslip, turn, given_x, given_y)


@inline
def _relax_turned(batch: GrainBatch, motion: Motion, spring: Spring) -> Change:
    friction, rolling, rubbed = _solve(batch, motion)
    x, y = _along(batch, batch.impulse, batch.friction_impulse)
    return _change(batch, x - motion.given_x, y - motion.given_y, friction, rolling, rubbed)


@inline
def warm_start(sim: Sim, batch: GrainBatch) -> None:
    friction, rolling = batch.friction_impulse, batch.rolling_impulse
    x, y = _along(batch, batch.impulse, friction)
    _apply(sim, batch, _change(batch, x, y, friction, rolling, rolling))


@inline
def lead_of(sim: Sim, batch: GrainBatch) -> Register:
    """The time by which a loaded normal looks ahead, which is less than 0.

    A pass turns the whole impulse at once, as if the normal led by 1 / GAIN of a substep. It must
    lead by half, or a bed that spins would twist itself round.
    """
    return (0.5 - 1 / GAIN) * sim.bed.timing.substep * smaller(1e30 * batch.impulse, 1.0)


@inline
def aim(batch: GrainBatch, shift_x: Register, shift_y: Register) -> None:
    """Point the normal at where b is once it has shifted so far against a."""
    x, y = batch.offset_x + shift_x, batch.offset_y + shift_y
    y += 1e-15  # two grains in one place part upwards
    scale = 1 / root(multiply_add(x, x, y * y))
    batch.normal_x, batch.normal_y = scale * x, scale * y
    batch.start_gap = scale * multiply_add(batch.offset_x, x, batch.offset_y * y) - batch.radii


@inline
def _find_gap(batch: GrainBatch, x: Register, y: Register) -> None:
    batch.gap = multiply_add(x, batch.normal_x, multiply_add(y, batch.normal_y, batch.start_gap))


@inline
def _shift(sim: Sim, batch: GrainBatch) -> tuple[Register, Register]:
    at_a, at_b = ends(sim.particle_moves, batch)
    x, y, _, _ = summed_columns(at_a, at_b, "moved", quad(-1.0, -1.0, -1.0, -1.0))
    return x, y


@inline
def _look(sim: Sim, batch: GrainBatch, spring: Spring) -> Motion:
    at_a, at_b = ends(sim.particles, batch)
    x, y, turn, rims = summed_columns(at_a, at_b, "velocity", quad(-1.0, -1.0, -1.0, 1.0))
    room = spring.per_substep * larger(batch.gap, 0.0)
    parting = multiply_add(x, batch.normal_x, multiply_add(y, batch.normal_y, room))
    backslip = multiply_add(-y, batch.normal_x, multiply_add(x, batch.normal_y, rims))
    return Motion(parting, backslip, turn, *_along(batch, batch.impulse, batch.friction_impulse))


@inline
def _solve(batch: GrainBatch, motion: Motion) -> tuple[Register, Register, Register]:
    """Update the three impulses. Returns the changes of friction and rolling, and their power."""
    batch.impulse = load = normal_impulse(batch.impulse, batch.mass, motion.parting, 1.0)
    old, limit = batch.rolling_impulse, batch.rolling_arm * load
    batch.rolling_impulse = torque = resisting_impulse(old, batch.rolling_mass, motion.turn, limit)
    rolling, old = torque - old, batch.friction_impulse
    # At a disc's rim a tangent impulse meets a third of the mass.
    mass, slip = batch.mass * (1 / 3), -multiply_add(batch.coupling, rolling, motion.backslip)
    batch.friction_impulse = force = resisting_impulse(old, mass, slip, batch.friction * load)
    friction = force - old
    # Only what still slips or rolls afterwards does work.
    slip = multiply_add(friction, batch.inverse_friction_mass, slip)
    turn = multiply_add(rolling, batch.inverse_rolling_mass, motion.turn)
    return friction, rolling, multiply_add(force, slip, torque * turn)


@inline
def _along(batch: GrainBatch, normal: Register, tangent: Register) -> tuple[Register, Register]:
    x, y = batch.normal_x, batch.normal_y
    return multiply_add(-tangent, y, normal * x), multiply_add(normal, y, tangent * x)


@inline
def _change(
    batch: GrainBatch,
    x: Register,
    y: Register,
    friction: Register,
    rolling: Register,
    rubbed: Register,
) -> Change:
    on_a = multiply_add(batch.lever_a, friction, rolling)
    return Change(x, y, on_a, multiply_add(-batch.lever_b, friction, rolling), rubbed)


@inline
def _apply(sim: Sim, batch: GrainBatch, change: Change) -> None:
    (at_a, at_b), (x, y, on_a, on_b, _) = ends(sim.particles, batch), change
    add_columns(at_a, "velocity", "response", quad(-1.0, -1.0, -1.0, -1.0), (x, y, on_a, on_a))
    add_columns(at_b, "velocity", "response", quad(1.0, 1.0, 1.0, 1.0), (x, y, on_b, on_b))
