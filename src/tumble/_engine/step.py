"""The step. It is one tick, or several when the bodies are small or the step is long."""

import math

from tumble._engine.contacts import update_contacts
from tumble._engine.edits import apply_edits
from tumble._engine.events import has_room_for_events
from tumble._engine.gravity import attraction, orbital_tempo, total_energy_of
from tumble._engine.islands import find_islands
from tumble._engine.joints import break_joints, list_awake_joints, spring_energy
from tumble._engine.ledger import Totals, totals
from tumble._engine.motion import measure_path, move_to, plan_flight
from tumble._engine.pairs import cover_path, find_pairs
from tumble._engine.plane import extent, length
from tumble._engine.sand.bed import sand_ticks_a_second, take_in_sand
from tumble._engine.sand.stages import find_sand_contacts
from tumble._engine.sleep import put_islands_to_sleep
from tumble._engine.solver.coloring import has_room_to_solve
from tumble._engine.solver.substeps import solve
from tumble._engine.state import (
    DONE,
    DYNAMIC,
    NEEDS_CONTACTS,
    NEEDS_ROOM,
    NOT_FINITE,
    PAUSED,
    STEP_TOO_LONG,
    State,
    open_state,
)
from tumble._engine.stopwatch import (
    CONTACTS,
    IDLE_TIME,
    IMPACTS,
    ISLANDS,
    MOVE,
    PAIRS,
    PLAN,
    SLEEP,
    lap,
)
from tumble._engine.sweep import sweep
from tumble._engine.tape import write_row
from tumble._engine.tidy import tidy_contacts
from tumble._engine.wrapping import wrap_width, wrapped
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import larger, smaller, vec

MOST_TICKS = 1e9
_OVERFLOW = 1e150  # its square must be finite
_LONGEST_TICK = 0.1  # × √(size/g)
_LONGEST_SLIDE = 0.5  # sizes
_SHORTEST_CUT = 1 / 32  # of a tick
_CUT_BUDGET = 256  # contacts
_WORK_BETWEEN_PAUSES = 200_000  # some tens of milliseconds, so that Ctrl-C is prompt


@inline
def _tick(state: State) -> int:
    """Until `solve`, nothing has moved, so a tick that stops short can be run again."""
    if not has_room_for_events(state):
        return NEEDS_ROOM
    if state.edited.count or state.joints_changed:
        apply_edits(state)
    if state.bed.edited:
        take_in_sand(state)
    if not _choose_tick(state):
        return STEP_TOO_LONG
    if not _plan_flights(state):
        return NOT_FINITE
    lap(state, PLAN)
    if not find_pairs(state):
        return NEEDS_CONTACTS
    tidy_contacts(state)
    if not find_sand_contacts(state):
        return NEEDS_ROOM
    lap(state, PAIRS)
    next_bounce = update_contacts(state)
    list_awake_joints(state)
    lap(state, CONTACTS)
    if not has_room_to_solve(state):
        return NEEDS_ROOM
    _commit_to_tick(state, next_bounce)
    levels = find_islands(state)
    lap(state, ISLANDS)
    solve(state, levels)
    state.jerked = False
    sweep(state)
    lap(state, IMPACTS)
    finite = _move_bodies(state)
    break_joints(state)
    state.ledger.booked_springs = spring_energy(state)
    lap(state, MOVE)
    put_islands_to_sleep(state)
    lap(state, SLEEP)
    return DONE if finite else NOT_FINITE


@entry
def advance(address: int, step_length: float, steps: int) -> int:
    """Take `steps` steps. After any status but DONE, a call with 0 steps goes on from there."""
    state = open_state(address)
    if steps:
        state.step_length, state.remaining, state.steps_left = step_length, step_length, steps
        if not state.keeps_events:
            state.events.count = state.events_lost = 0
    lap(state, IDLE_TIME)
    state.work = 0
    while state.steps_left:
        if state.work > _WORK_BETWEEN_PAUSES:
            return PAUSED
        status = _tick(state)
        if status != DONE:
            return status
        if state.remaining == 0:
            _finish_step(state)
    return DONE


@entry
def observe(address: int, record: bool) -> Totals:
    """The energy as it is now, and with `record` a row on the tape."""
    state = open_state(address)
    if record:
        write_row(state)
    return totals(state)


@kernel
def _choose_tick(state: State) -> bool:
    """Contacts are found once a tick, so a tick must be short beside the time a body takes to fall
    its own size. That is what makes a millimetre world behave like a metre one."""
    tempo, orbit, gravity, count, uniform = 0.0, 0.0, 0.0, 0, length(state.gravity)
    for index in state.awake:
        body = state.bodies[index]
        if body.kind == DYNAMIC:
            weight = uniform
            if state.attractors.count:
                weight = length(state.gravity + attraction(state, body.size, body.position))
                orbit += orbital_tempo(state, body.size, body.position, body.velocity)
            gravity, count = gravity + weight, count + 1
            # In orbit, its size matters only when something is near.
            near = body.pair_count + body.joint_count > 0
            tempo += math.sqrt((weight if near else uniform) / body.size)
    state.typical_gravity = gravity / count if count else uniform
    per_second = larger(tempo, 2 * orbit) / max(count, 1) / _LONGEST_TICK
    if not state.step_length * per_second < MOST_TICKS:
        return False
    state.full_tick = state.step_length / max(1, math.ceil(state.step_length * per_second))
    longest = state.full_tick
    if state.last_sliding_tempo > 0:
        followed = _LONGEST_SLIDE / state.last_sliding_tempo
        longest = smaller(larger(followed, _SHORTEST_CUT * longest), longest)
    if state.grains.count:
        longest = smaller(larger(1 / sand_ticks_a_second(state), 2 * state.bed.substep), longest)
    state.tick = state.remaining / max(1, math.ceil(state.remaining / longest - 1e-6))
    # The pace sets the contacts' stiffness, so one odd short step must not change it.
    state.pace = larger(state.full_tick, 0.9 * state.last_pace)
    return True


@kernel
def _plan_flights(state: State) -> bool:
    for index in state.awake:
        body = state.bodies[index]
        plan_flight(state, body)
        if not body.held:
            body.trend = body.acceleration
        turn = body.angle + state.tick * (body.angular_velocity + body.angular_acceleration)
        motion = measure_path(body, state.tick)
        if not motion + extent(body.position) + abs(turn) < _OVERFLOW:
            state.culprit = index
            return False
        cover_path(state, body, motion)
    state.planned = state.awake.count
    return True


@kernel
def _commit_to_tick(state: State, next_bounce: float) -> None:
    """A held body bounces with its velocity at the end of the tick, so end it right there."""
    planned_for = state.tick
    small = state.active.count + state.pin_links.count + state.line_links.count <= _CUT_BUDGET
    cut = larger(next_bounce * (1 + 1e-6), _SHORTEST_CUT * state.full_tick)
    if small and not state.bed.active and cut < state.remaining - _SHORTEST_CUT * state.full_tick:
        state.tick = smaller(state.tick, cut)
    state.last_pace, state.hits = state.pace, 0
    # A small world can also afford ticks short enough to follow fast sliding round a curve.
    state.last_sliding_tempo = state.sliding_tempo if small else 0.0
    for index in state.awake:
        body = state.bodies[index]
        just_woken = body.slot >= state.planned
        if just_woken or state.tick != planned_for:
            plan_flight(state, body)
        body.held = body.jammed = body.unjoined = False
        body.trend = body.acceleration
    state.work += 4 + state.awake.count + state.active.count // 2


@kernel
def _move_bodies(state: State) -> bool:
    finite = True
    for index in state.awake:
        body = state.bodies[index]
        body.slack -= extent(body.travel) + body.wobble
        move_to(state, body, state.tick)
        if wrap_width(state) and body.kind == DYNAMIC and not body.joint_count:
            body.slack *= state.wrap.x <= body.position.x < state.wrap.y
            body.position = wrapped(state, body.position)
        body.booked_energy = total_energy_of(state, body)
        body.clock, body.rounds, body.losses, body.version = 0.0, 0, 0, 0
        if not extent(body.position) + extent(body.velocity) + abs(body.angle) < _OVERFLOW:
            state.culprit, finite = index, False

    # Kahan's sum, so that sixty steps of 1/60 s make one second.
    elapsed = state.tick + state.time_error
    time = state.time + elapsed
    state.time, state.time_error = time, elapsed - (time - state.time)
    state.remaining -= state.tick
    return finite


@kernel
def _finish_step(state: State) -> None:
    state.steps_left -= 1
    state.remaining = state.step_length
    if state.steps_left:
        state.events.count = state.events_lost = 0
    for index in state.awake:
        state.bodies[index].step_force, state.bodies[index].step_torque = vec(0.0, 0.0), 0.0
    state.steps_since_row += 1
    if state.steps_since_row == state.steps_per_row:
        state.steps_since_row = 0
        write_row(state)
