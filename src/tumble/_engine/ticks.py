"""How long a tick is.

Contacts are found once a tick, so a tick must be short beside the time a body takes to fall its
own size. That is what makes a millimetre world behave like a metre one.
"""

import math

from tumble._engine.crew import cut, share
from tumble._engine.gravity import attraction, orbital_tempo
from tumble._engine.plane import length
from tumble._engine.sand.bed import sand_ticks_a_second
from tumble._engine.scratch import Chunk
from tumble._engine.state import DYNAMIC, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, pack, smaller
from tumble._jit.memory import prefetch

MOST_TICKS = 1e9
_LONGEST_TICK, _LONGEST_IN_A_CROWD = 0.1, 0.15  # × √(size/g)
_CROWD = 250  # bodies awake; by twice as many, thrift is whole
_LONGEST_SLIDE = 0.5  # sizes
_SHORTEST_CUT = 1 / 32  # of a tick
_CUT_BUDGET = 256  # links


@kernel
def _survey(state: State, chunk: Chunk) -> None:
    sums, uniform = pack(0.0, 0.0, 0.0, 0.0), length(state.gravity)
    for slot in range(chunk.first, chunk.end):
        prefetch(state.bodies[state.awake[min(slot + 32, chunk.end - 1)]], 2)
        body = state.bodies[state.awake[slot]]
        if body.kind == DYNAMIC:
            weight, orbit = uniform, 0.0
            if state.attractors.count:
                weight = length(state.gravity + attraction(state, body.size, body.position))
                orbit = orbital_tempo(state, body.size, body.position, body.velocity)
            # In orbit, its size matters only when something is near.
            near = body.pair_count + body.joint_count > 0
            sums += pack(math.sqrt((weight if near else uniform) / body.size), orbit, weight, 1.0)
    chunk.sums = sums


@kernel
def choose_tick(state: State) -> bool:
    """Says whether the step takes few enough of them."""
    share(state, _survey, cut(state, 0, state.awake.count, 512))
    sums = pack(0.0, 0.0, 0.0, 0.0)
    for chunk in state.chunks:
        sums += chunk.sums
    tempo, orbit, gravity, count = sums.x, sums.y, sums.z, sums.w
    state.typical_gravity = gravity / count if count else length(state.gravity)
    state.thrift = smaller(larger(count / _CROWD - 1, 0.0), 1.0)
    allowed = _LONGEST_TICK + state.thrift * (_LONGEST_IN_A_CROWD - _LONGEST_TICK)
    per_second = larger(tempo / allowed, 2 * orbit / _LONGEST_TICK) / larger(count, 1.0)
    if not state.step_length * per_second < MOST_TICKS:
        return False
    longest = state.full_tick = state.step_length / max(
        1, math.ceil(state.step_length * per_second)
    )
    if state.last_sliding_tempo > 0:
        followed = _LONGEST_SLIDE / state.last_sliding_tempo
        longest = smaller(larger(followed, _SHORTEST_CUT * longest), longest)
    if state.grains.count:
        longest = smaller(larger(1 / sand_ticks_a_second(state), 2 * state.bed.substep), longest)
    state.tick = state.remaining / max(1, math.ceil(state.remaining / longest - 1e-6))
    # The pace sets the contacts' stiffness, so one odd short step must not change it.
    state.pace = larger(state.full_tick, 0.9 * state.last_pace)
    return True


@inline
def cut_tick(state: State, next_bounce: float, links: int) -> None:
    """A held body bounces with its velocity at the end of the tick, so end it right there."""
    small = links <= _CUT_BUDGET
    end = larger(next_bounce * (1 + 1e-6), _SHORTEST_CUT * state.full_tick)
    if small and not state.bed.active and end < state.remaining - _SHORTEST_CUT * state.full_tick:
        state.tick = smaller(state.tick, end)
    # A small world can also afford ticks short enough to follow fast sliding round a curve.
    state.last_pace, state.last_sliding_tempo = state.pace, state.sliding_tempo if small else 0.0


@inline
def pass_time(state: State) -> None:
    """Kahan's sum, so that sixty steps of 1/60 s make one second."""
    elapsed = state.tick + state.time_error
    time = state.time + elapsed
    state.time, state.time_error = time, elapsed - (time - state.time)
    state.remaining -= state.tick
    state.ticks += 1
