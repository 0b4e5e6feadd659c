"""Soft substeps, after Erin Catto's soft step in Box2D 3.

A substep is half a kick, a soft pass that also undoes errors, the move, the other half of the
kick, and a rigid pass that takes back the speed which undoing the errors put in. Splitting the
kick makes motion under a steady force exact, and for joints is the RATTLE method, which keeps
energy. The kick includes the impulses found so far, so only the first needs a warm start.
"""

from tumble._engine.islands import LEVELS, SAND_LEVEL, substeps_at
from tumble._engine.sand.bed import sand_substep
from tumble._engine.sand.stages import finish_sand, move_sand, prepare_sand, soften_sand
from tumble._engine.sand.touches import (
    account_for_touches,
    rigid_touch_pass,
    seat_touches,
    warm_start_touches,
)
from tumble._engine.solver.accounts import write_ledger
from tumble._engine.solver.coloring import place_links
from tumble._engine.solver.contacts import (
    fill_contacts,
    keep_contact_forces,
    rigid_contact_pass,
    soft_contact_pass,
    take_stock_of_contacts,
    warm_start_contacts,
)
from tumble._engine.solver.lines import (
    aim_lines,
    fill_lines,
    keep_line_forces,
    line_pass,
    take_stock_of_lines,
    warm_start_lines,
)
from tumble._engine.solver.movers import (
    drift,
    drift_and_turn,
    finish_movers,
    first_half_kick,
    second_half_kick,
    start_movers,
)
from tumble._engine.solver.pins import (
    aim_pins,
    fill_pins,
    keep_pin_forces,
    pin_pass,
    take_stock_of_pins,
    warm_start_pins,
)
from tumble._engine.solver.timing import (
    BLOW_BEGINS,
    BLOW_ENDS,
    CLOSE,
    OPEN,
    SETTLED_SPEED,
    Timing,
    timing_for,
)
from tumble._engine.state import State
from tumble._engine.stopwatch import PREPARE, SOLVE, lap
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger

_SPARE_BATCHES = 4000  # a tick may solve this many again, after a blow
_FEWEST_SPARE_PASSES = 8  # fewer would not finish one
_SMALL = 32  # batches, for which the ledger is written after every substep


@kernel
def solve(state: State, levels: int) -> None:
    """Replace the path of every body that a contact or a joint holds."""
    for level in range(LEVELS + 1):
        state.with_sand = level == SAND_LEVEL and state.bed.active
        if levels >> level & 1 or state.with_sand:
            timing = timing_for(
                state, sand_substep(state) if state.with_sand else state.pace / substeps_at(level)
            )
            _prepare(state, level, timing)
            lap(state, PREPARE)
            _take_substeps(state, timing)
            lap(state, SOLVE)
            keep_contact_forces(state, timing)
            keep_pin_forces(state, timing)
            keep_line_forces(state, timing)
            if state.with_sand:
                finish_sand(state, timing)
            finish_movers(state)
            lap(state, PREPARE)


@inline
def _prepare(state: State, level: int, timing: Timing) -> None:
    state.seats.count = state.movers.count = state.frames.count = 1
    state.blocks, state.has_moving_scenery = 0, False
    place_links(state, state.pin_links, state.pins, level)
    place_links(state, state.line_links, state.lines, level)
    place_links(state, state.links, state.batches, level)  # last, since contacts keep their groups
    if state.with_sand:
        seat_touches(state)
        prepare_sand(state, timing.substep)
    fill_contacts(state, timing.substep)
    fill_pins(state, timing.substep)
    fill_lines(state, timing.substep)
    start_movers(state, timing.substep)
    aim_pins(state)
    aim_lines(state, timing)
    _find_kicks(state, timing.substep)


@inline
def _take_substeps(state: State, timing: Timing) -> None:
    jointed = state.pins.count + state.lines.count > 0 or state.with_sand
    batches = state.batches.count + state.pins.count + state.lines.count
    spare = (
        _SPARE_BATCHES // max(batches, 1)
        if not state.with_sand and batches * _FEWEST_SPARE_PASSES <= _SPARE_BATCHES
        else 0
    )
    # The fewer the batches, the closer we can afford to get.
    tolerance = SETTLED_SPEED * batches / 4 * min(batches / 8, 1.0)
    if spare:
        _take_stock(state, OPEN)
    written = 0
    for done in range(1, timing.substeps + 1):
        first_half_kick(state)
        if jointed:
            line_pass(state, timing, True, False)
            pin_pass(state, timing, True, False)
        soft_contact_pass(state, timing)
        if state.with_sand:
            soften_sand(state, timing)
        _move_and_kick(state, timing, jointed)
        if state.with_sand:
            move_sand(state, timing, done)
            rigid_touch_pass(state, 1 / timing.substep)

        # After a blow one pass leaves bodies closing, and they would spring apart as if elastic.
        measure, blow = spare > 0, False
        while _rigid_pass(state, timing, measure) > tolerance and spare:
            if not blow:
                _take_stock(state, BLOW_BEGINS)
            spare, blow = spare - 1, True
        if state.with_sand:
            account_for_touches(state)
        if measure:
            _take_stock(state, BLOW_ENDS if blow else CLOSE)
        if blow:
            _find_kicks(state, timing.substep)
        if blow or batches <= _SMALL or done == timing.substeps or (state.jerked and done == 1):
            write_ledger(state, done - written, written == 0)
            written = done
    state.work += timing.substeps * batches


@inline
def _move_and_kick(state: State, timing: Timing, jointed: bool) -> None:
    if jointed:
        drift_and_turn(state, timing.substep)
        aim_pins(state)
        aim_lines(state, timing)
    for mover in state.movers:
        if not jointed:
            drift(mover, timing.substep)
        second_half_kick(mover)


@inline
def _rigid_pass(state: State, timing: Timing, measure: bool) -> float:
    change = larger(
        line_pass(state, timing, False, measure), pin_pass(state, timing, False, measure)
    )
    change = larger(change, rigid_contact_pass(state, 1 / timing.substep, measure))
    return larger(larger(change.x, change.y), larger(change.z, change.w))


@kernel
def _take_stock(state: State, moment: int) -> None:
    take_stock_of_contacts(state, moment)
    take_stock_of_pins(state, moment)
    take_stock_of_lines(state, moment)


@kernel
def _find_kicks(state: State, substep: float) -> None:
    """Each kick is summed in `velocity`, where contacts and joints apply their impulses."""
    for mover in state.movers:
        mover.coasting, mover.velocity = mover.velocity, substep * mover.applied
    warm_start_contacts(state)
    warm_start_pins(state)
    warm_start_lines(state)
    if state.with_sand:
        warm_start_touches(state)
    for mover in state.movers:
        mover.kick, mover.velocity = mover.velocity, mover.coasting
