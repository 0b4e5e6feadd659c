"""The step. It is one tick, or several when the bodies are small or the step is long."""

from tumble._engine.collision.broad_phase import find_pairs
from tumble._engine.collision.spatial_sort import sort_spatially
from tumble._engine.continuous.impacts import resolve_impacts
from tumble._engine.dynamics.contacts import update_contacts
from tumble._engine.dynamics.integrate import (
    move_bodies,
    plan_flights,
    replan_flights,
    settle_paths,
)
from tumble._engine.dynamics.islands import find_islands
from tumble._engine.dynamics.joints import break_joints, spring_energy, update_joints
from tumble._engine.dynamics.refs import has_room_for_refs
from tumble._engine.dynamics.sleep import put_islands_to_sleep
from tumble._engine.edits import apply_edits
from tumble._engine.events import has_room_for_events
from tumble._engine.ledger import Totals, totals
from tumble._engine.particles.bed import take_in_sand
from tumble._engine.particles.stages import find_sand_contacts
from tumble._engine.policy import choose_tick, cut_tick, pass_time
from tumble._engine.record_buffer import write_row
from tumble._engine.runtime.parts import missing_parts
from tumble._engine.runtime.stopwatch import (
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
from tumble._engine.solver.blocks import lay_out_blocks
from tumble._engine.solver.solve import solve
from tumble._engine.types.state import (
    DONE,
    NEEDS_PART,
    NEEDS_ROOM,
    NOT_FINITE,
    PAUSED,
    STEP_TOO_LONG,
    WANTS_HELP,
    State,
    open_state,
)
from tumble._jit.compile import entry, inline

_WORK_BETWEEN_PAUSES = 200_000  # some tens of milliseconds, so that Ctrl-C is prompt
_WORTH_THREADS = 700  # awake bodies, or a quarter of the grains


@inline
def _tick(state: State) -> int:
    """Until `solve`, nothing has moved, so a tick that stops short can be run again."""
    if not choose_tick(state):
        return STEP_TOO_LONG
    if not plan_flights(state):
        return NOT_FINITE
    lap(state, PLAN)
    status = find_pairs(state)
    if status != DONE:
        return status
    if not (has_room_for_refs(state) and _finds_sand_contacts(state)):
        return NEEDS_ROOM
    lap(state, PAIRS)
    next_bounce = update_contacts(state)
    joints = update_joints(state) if state.constraints.count else 0
    lap(state, CONTACTS)
    groups = find_islands(state)
    if groups and not lay_out_blocks(state, groups):
        return NEEDS_ROOM
    _commit_to_tick(state, next_bounce, joints)
    lap(state, ISLANDS)
    solve(state, groups)
    settle_paths(state)
    resolve_impacts(state)
    lap(state, IMPACTS)
    finite = move_bodies(state)
    pass_time(state)
    break_joints(state)
    state.ledger.booked_springs = spring_energy(state)
    lap(state, MOVE)
    put_islands_to_sleep(state)
    sort_spatially(state)
    lap(state, SLEEP)
    return DONE if finite else NOT_FINITE


@entry
def advance(address: int, step_length: float, steps: int) -> int:
    """Take `steps` steps. After any status but DONE, a call with 0 steps goes on from there."""
    state = open_state(address)
    if steps:
        state.step_length, state.remaining, state.steps_left = step_length, step_length, steps
        state.asked_for_help = state.works_alone
        if not state.keeps_events:
            state.events.count = state.events_lost = 0
    lap(state, IDLE_TIME)
    state.work = 0
    while state.steps_left:
        status = _get_ready(state)
        if status == DONE:
            status = _tick(state)
        if status != DONE:
            return status
        if state.remaining == 0:
            _finish_step(state)
    return DONE


@entry
def observe(address: int, record: bool) -> Totals:
    """The energy as it is now, and with `record` a row in the record buffer."""
    state = open_state(address)
    if record:
        write_row(state)
    return totals(state)


@inline
def _get_ready(state: State) -> int:
    """Take in what Python has changed, and ask it for whatever the next tick lacks."""
    if state.work > _WORK_BETWEEN_PAUSES:
        return PAUSED
    if not has_room_for_events(state):
        return NEEDS_ROOM
    if state.edited.count or state.joints_changed:
        apply_edits(state)
    state.parts_needed = missing_parts(state)
    if state.parts_needed:
        return NEEDS_PART
    if state.bed.edited:
        take_in_sand(state)
    awake = state.awake.count + state.bed.active * state.grains.count // 4
    if awake >= _WORTH_THREADS and not state.asked_for_help:
        state.asked_for_help = True
        return WANTS_HELP
    return DONE


@inline
def _finds_sand_contacts(state: State) -> bool:
    return not (state.grains.count or state.bed.active) or find_sand_contacts(state)


@inline
def _commit_to_tick(state: State, next_bounce: float, joints: int) -> None:
    planned_for = state.tick
    cut_tick(state, next_bounce, state.active.count + joints)
    replan_flights(state, state.planned if state.tick == planned_for else 0)
    state.hits = 0
    state.work += 4 + state.awake.count + state.active.count // 2


@inline
def _finish_step(state: State) -> None:
    state.steps_left -= 1
    state.remaining = state.step_length
    if state.steps_left:
        state.events.count = state.events_lost = 0
    state.steps_since_row += 1
    if state.steps_since_row == state.steps_per_row:
        state.steps_since_row = 0
        write_row(state)
