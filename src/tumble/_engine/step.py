"""The step. It is one tick, or several when the bodies are small or the step is long."""

from tumble._engine.collision.broad_phase import find_pairs
from tumble._engine.collision.spatial_sort import sort_spatially
from tumble._engine.continuous.direct_islands import flood
from tumble._engine.continuous.impacts import resolve_impacts, start_impacts
from tumble._engine.continuous.sticking import has_room_for_welds, weld_what_touches
from tumble._engine.direct.forces import is_as_left, measure_island
from tumble._engine.direct.rows import has_room_for_direct
from tumble._engine.dynamics.contacts import update_contacts
from tumble._engine.dynamics.gaps import follow_gaps
from tumble._engine.dynamics.integrate import (
    move_bodies,
    plan_flights,
    replan_flights,
    settle_paths,
)
from tumble._engine.dynamics.islands import find_islands
from tumble._engine.dynamics.joints import break_joints, spring_energy, update_joints
from tumble._engine.dynamics.pinches import release_pinched, steady_pinched
from tumble._engine.dynamics.rebound import take_back_rebounds
from tumble._engine.dynamics.refs import has_room_for_refs
from tumble._engine.dynamics.sleep import put_islands_to_sleep
from tumble._engine.edits import apply_edits, note_needs
from tumble._engine.events import has_room_for_events
from tumble._engine.floor import rub_all
from tumble._engine.following import follow_edits, follow_tick
from tumble._engine.ledger import Totals, book_soft_mending, settle_ledger, totals, unexplained
from tumble._engine.mutual.kicks import attract, book_mutual_energy
from tumble._engine.particles.bed import take_in_sand
from tumble._engine.particles.stages import find_sand_contacts
from tumble._engine.policy import choose_tick, may_have_zones, pass_time
from tumble._engine.record_buffer import record_step, write_row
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
from tumble._engine.solver.prestress import keep_prestress, single_out_new
from tumble._engine.solver.solve import solve
from tumble._engine.types.data import NONE
from tumble._engine.types.direct import MOST_DIRECT
from tumble._engine.types.scratch import LEADING, TOGETHER
from tumble._engine.types.sim import (
    DONE,
    NEEDS_PART,
    NEEDS_ROOM,
    NOT_FINITE,
    PAUSED,
    STEP_TOO_LONG,
    WANTS_HELP,
    Sim,
    open_sim,
)
from tumble._engine.water import soak_all
from tumble._engine.zones.pacing import look_for_zones, park, pass_the_turn, unpark
from tumble._jit.compile import entry, inline

_WORK_BETWEEN_PAUSES = 200_000  # some tens of milliseconds, so that Ctrl-C is prompt
_WORTH_THREADS = 700  # awake bodies, or a quarter of the grains


@inline
def _tick(sim: Sim) -> int:
    """Until `solve`, nothing has moved, so a tick that stops short can be run again."""
    if sim.pace != TOGETHER and not sim.is_parked:
        park(sim)
    if not choose_tick(sim):
        return STEP_TOO_LONG
    if sim.pace == TOGETHER and may_have_zones(sim):
        look_for_zones(sim)
    if sim.mutual_gravity and not attract(sim):
        return NEEDS_ROOM
    if sim.has_water:
        soak_all(sim)
    if sim.has_floor:
        rub_all(sim)
    if not plan_flights(sim):
        return NOT_FINITE
    lap(sim, PLAN)
    status = find_pairs(sim)
    if status != DONE:
        return status
    if not (has_room_for_refs(sim) and _finds_sand_contacts(sim)):
        return NEEDS_ROOM
    lap(sim, PAIRS)
    if sim.bed.surprised:  # so start again, with a shorter tick
        return DONE
    update_contacts(sim)
    if sim.constraints.count:
        update_joints(sim)
    lap(sim, CONTACTS)
    groups = find_islands(sim)
    if sim.is_clashing:
        return DONE
    sim.prestressing = False
    if groups and sim.has_new_joints:
        groups = single_out_new(sim, groups)
    if sim.in_rows and not has_room_for_direct(sim):
        return NEEDS_ROOM
    if groups and not lay_out_blocks(sim, groups):
        return NEEDS_ROOM
    if sim.prestressing:  # and then start again
        _prestress(sim, groups)
        return DONE
    _commit_to_tick(sim)
    lap(sim, ISLANDS)
    mends = sim.ticks < sim.mends_until and sim.constraints.count > 0
    before = unexplained(sim) if mends and groups else 0.0
    if groups:
        if sim.pinching.count:
            steady_pinched(sim)
        solve(sim, groups)
        if sim.pinching.count:
            release_pinched(sim)
        if sim.active.count:  # joints alone keep their energy
            take_back_rebounds(sim)
    sim.jerked &= sim.pace == LEADING
    settle_paths(sim)
    start_impacts(sim)
    resolve_impacts(sim)
    lap(sim, IMPACTS)
    finite = move_bodies(sim)
    if mends and follow_gaps(sim) and groups:
        book_soft_mending(sim, before)
    pass_time(sim)
    if sim.constraints.count:
        break_joints(sim)
    if sim.has_sticky:
        weld_what_touches(sim)
    sim.ledger.booked_springs = spring_energy(sim)
    if sim.mutual_gravity and (sim.remaining == 0 or sim.edited.count):
        book_mutual_energy(sim)
    settle_ledger(sim, groups != 0)
    lap(sim, MOVE)
    put_islands_to_sleep(sim)
    follow_tick(sim)
    if sim.pace != TOGETHER:
        pass_the_turn(sim)
    if sim.pace == TOGETHER:
        sort_spatially(sim)
    lap(sim, SLEEP)
    return DONE if finite else NOT_FINITE


@entry
def advance(address: int, step_length: float, steps: int) -> int:
    """Take `steps` steps. After any status but DONE, a call with 0 steps goes on from there."""
    sim = open_sim(address)
    if steps:
        sim.step_length, sim.remaining, sim.steps_left = step_length, step_length, steps
        sim.asked_for_help, sim.pace, sim.until = sim.works_alone, TOGETHER, 0.0
        if not sim.goes_on:
            sim.events.count = sim.events_lost = 0
    lap(sim, IDLE_TIME)
    sim.work = 0
    while sim.steps_left:
        status = _get_ready(sim)
        if status == DONE:
            status = _tick(sim)
        if status != DONE:
            if sim.is_parked:
                unpark(sim)
            return status
        if sim.remaining == 0:
            _finish_step(sim)
    return NEEDS_ROOM if sim.welded else DONE


@entry
def observe(address: int, record: bool) -> Totals:
    """The energy as it is now, and with `record` a row in the record buffer."""
    sim = open_sim(address)
    if record:
        write_row(sim)
    return totals(sim)


@entry
def measure_forces(address: int) -> bool:
    """In each awake island of the direct solver, unless edited. Says whether there was room."""
    sim = open_sim(address)
    if not has_room_for_direct(sim):
        return False
    sim.smoothed_dt = sim.tick = sim.last_smoothed_dt  # a copy has no scratch yet
    for index in sim.awake:
        sim.bodies[index].place = NONE
    for index in sim.awake:
        body = sim.bodies[index]
        if body.direct and body.place == NONE and flood(sim, index, index, MOST_DIRECT):
            if is_as_left(sim):
                measure_island(sim)
            for member in sim.cluster:
                sim.bodies[member].in_cluster, sim.bodies[member].place = False, 0
    return True


@inline
def _get_ready(sim: Sim) -> int:
    """Take in what Python has changed, and ask it for whatever the next tick lacks."""
    if sim.work > _WORK_BETWEEN_PAUSES and sim.pace == TOGETHER:
        return PAUSED
    sim.in_rows, sim.overfilled = 0, False
    if not (has_room_for_events(sim) & has_room_for_direct(sim)):
        return NEEDS_ROOM
    if sim.has_sticky and (sim.welded or not has_room_for_welds(sim)):
        return NEEDS_ROOM
    note_needs(sim)
    sim.parts_needed = missing_parts(sim)
    if sim.parts_needed:
        return NEEDS_PART
    if sim.edited.count or sim.joints_changed:
        if sim.is_parked:
            unpark(sim)
        follow_edits(sim)
        apply_edits(sim)
    if sim.bed.edited:
        take_in_sand(sim)
    awake = sim.awake.count + sim.bed.active * sim.grains.count // 4
    if awake >= _WORTH_THREADS and not sim.asked_for_help and sim.pace == TOGETHER:
        sim.asked_for_help = True
        return WANTS_HELP
    return DONE


@inline
def _prestress(sim: Sim, groups: int) -> None:
    for root in sim.direct_islands:
        if flood(sim, root, root, sim.bodies.count):
            measure_island(sim)
            for member in sim.cluster:
                sim.bodies[member].in_cluster = False
    solve(sim, groups)
    keep_prestress(sim)


@inline
def _finds_sand_contacts(sim: Sim) -> bool:
    return not (sim.grains.count or sim.bed.active) or find_sand_contacts(sim)


@inline
def _commit_to_tick(sim: Sim) -> None:
    replan_flights(sim, sim.planned)
    sim.hits = 0
    sim.work += 4 + sim.awake.count + sim.active.count // 2


@inline
def _finish_step(sim: Sim) -> None:
    sim.steps_left -= 1
    sim.remaining, sim.has_new_joints = sim.step_length, False
    record_step(sim)
