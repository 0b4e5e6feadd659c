"""The choices of effort: the tick, and each island's solver and substeps, all from the tolerance.

Contacts are found once a tick, so a tick must be short beside the time a body takes to fall its
own size. That is what makes a millimetre world behave like a metre one.
"""

import math

from tumble._engine.breadth import is_narrow_and_dead, is_narrow_from_its_end
from tumble._engine.gravity import attraction, orbital_frequency
from tumble._engine.island_kinds import (
    has_weld_loops,
    is_girder,
    is_heaped,
    is_held_mesh,
    is_large_mechanism,
    is_levered,
    is_loaded_net,
    is_meshed,
    is_one_mechanism,
    is_pushed,
    is_queue,
    is_slender,
    is_span,
    is_sparse,
    is_stretched_span,
    keeps_its_shape,
    stands_free,
)
from tumble._engine.joint_graph import can_break, next_joint
from tumble._engine.periodic import wrap_width
from tumble._engine.plane import dot, extent, length
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.runtime.parts import MECHANISMS, PILES
from tumble._engine.tolerances import LOOK_AHEAD
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.direct import FEW_BODIES, MOST_DIRECT, DirectRow
from tumble._engine.types.scratch import LEADING, ONE_POINT, TWO_POINTS, Chunk, Island
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import SUBSTEP_GROUPS
from tumble._engine.water import water_frequency
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller
from tumble._jit.memory import prefetch
from tumble._jit.parts import part_of

MOST_TICKS = 1e9
WIDEST_ROW = 2 * FEW_BODIES  # in the front of a flood, which may run both ways
USUAL_TOLERANCE = 1e-3
_LONGEST_TICK = 0.15  # × √(size/g)
_CLASH, _MOST_CLASH_TICKS = 3.0, 64  # sizes in a tick, and ticks in a step
_LONGEST_LEAD = 16  # ticks of the other zones, during which Ctrl-C has to wait


@inline
def frequency_of(body: Body, gravity: float) -> float:
    """The direct solver finds contacts anew in each of its substeps, and so needs fewer ticks."""
    return math.sqrt(gravity / body.size) * (0.5 if body.direct else 1.0)


@kernel
def _survey(sim: Sim, chunk: Chunk) -> None:
    sums, uniform = pack(0.0, 0.0, 0.0, 0.0), length(sim.gravity)
    for slot in range(chunk.first, chunk.end):
        prefetch(sim.bodies[sim.awake[min(slot + 32, chunk.end - 1)]], 2)
        body = sim.bodies[sim.awake[slot]]
        if body.kind == DYNAMIC:
            weight, orbit = uniform, 0.0
            if sim.attractors.count:
                weight = length(sim.gravity + attraction(sim, body.size, body.position))
                orbit = orbital_frequency(sim, body.size, body.position, body.velocity)
            if sim.mutual_gravity:
                weight, orbit = weight + length(body.attraction), orbit + body.orbit
            # In orbit, its size matters only when something is near.
            near = body.pair_count + body.joint_count > 0
            sums += pack(frequency_of(body, weight if near else uniform), orbit, weight, 1.0)
    chunk.sums = sums


@inline
def longest_tick(sim: Sim, frequency: float) -> float:
    return _LONGEST_TICK / (frequency * fineness(sim) + 1e-300)


@inline
def is_moving(sim: Sim, body: Body) -> bool:
    return dot(body.velocity, body.velocity) > sim.tolerance * sim.typical_gravity * body.size


@inline
def is_rushing(sim: Sim, velocity: Vec, size: float) -> bool:
    """Ten times as fast."""
    return dot(velocity, velocity) > 100 * sim.tolerance * sim.typical_gravity * size


@inline
def is_sliding(sim: Sim, body: Body) -> bool:
    """Too fast for the floor to stop it in the next few ticks."""
    return length(body.velocity) > 4 * sim.smoothed_dt * body.floor_friction > 0


@inline
def _clash_frequency(sim: Sim, island: Island) -> float:
    """A limb that passed through another mechanism would stay caught there."""
    return _LONGEST_TICK * smaller(island.clash / _CLASH, _MOST_CLASH_TICKS / sim.step_length)


@inline
def is_clashing(sim: Sim, island: Island) -> bool:
    return longest_tick(sim, _clash_frequency(sim, island)) < 0.6 * sim.tick


@inline
def pile_frequency(sim: Sim, island: Island) -> float:
    """One that lies still has few new contacts to find, so larger bodies need not tick as often."""
    stirred = 10 * island.moving > island.bodies
    falling = island.frequency_sum / island.bodies * (1.0 if stirred else 0.3)
    return larger(falling, _clash_frequency(sim, island))


@kernel
def choose_tick(sim: Sim) -> bool:
    """Says whether the step takes few enough of them."""
    parallel_for(sim, _survey, partition(sim, 0, sim.awake.count, 512))
    sums = pack(0.0, 0.0, 0.0, 0.0)
    for chunk in sim.chunks:
        sums += chunk.sums
    frequency, orbit, gravity, count = sums.x, sums.y, sums.z, sums.w
    sim.any_scenery = count < sim.awake.count
    sim.typical_gravity = gravity / count if count else length(sim.gravity)
    typical = larger(frequency, 3 * orbit) / larger(count, 1.0)
    if sim.waters.count:
        typical = larger(typical, 1.5 * water_frequency(sim))
    per_second = 1 / longest_tick(sim, larger(typical, sim.pile_frequency))
    if not sim.step_length * per_second < MOST_TICKS:
        return False
    longest = full = sim.step_length / max(1, math.ceil(sim.step_length * per_second))
    if sim.grains.count:
        longest = smaller(larger(1 / sand_ticks_a_second(sim), 2 * sim.bed.substep), longest)
    if sim.pace == LEADING:
        longest = full = smaller(full, _LONGEST_LEAD * sim.common_tick)
    left = sim.remaining - sim.until
    sim.tick = left / max(1, math.ceil(left / longest - 1e-6))
    # This sets the contacts' stiffness, so one odd short step must not change it.
    sim.smoothed_dt = larger(full, 0.9 * sim.last_smoothed_dt)
    return True


@inline
def ticks_in_step(sim: Sim, frequency: float) -> int:
    return max(1, math.ceil(smaller(sim.step_length / longest_tick(sim, frequency), MOST_TICKS)))


@inline
def may_have_zones(sim: Sim) -> bool:
    """That are worth looking for. Mutual gravity and a periodic boundary join all parts."""
    many = sim.awake.count > FEW_BODIES + 1 and 1.5 * sim.tick < sim.remaining
    return many and sim.ticks >= sim.next_zoning and not (sim.mutual_gravity or wrap_width(sim))


@inline
def saving_by_lead(sim: Sim, bodies: int, ticks: float) -> float:
    """In ticks of a body, for each step in which so many take only so many ticks."""
    parking = 0.25 * sim.awake.count + 2 * FEW_BODIES
    return bodies * (sim.step_length / sim.tick - ticks) - ticks * parking


@inline
def kicks_wanted(sim: Sim, frequency_squared: float) -> float:
    """In a tick, by two bodies that attract each other."""
    return sim.tick * math.sqrt(frequency_squared / (0.02 * sim.tolerance))


@inline
def encounter_limit(sim: Sim, pulling: float, distance: float, speed: float) -> float:
    """A tick in which two bodies that attract, and may collide, keep close to parabolas."""
    return longest_tick(sim, 2 * math.sqrt(pulling / distance + speed**2) / distance)


@inline
def pass_time(sim: Sim) -> None:
    """Kahan's sum, so that sixty steps of 1/60 s make one second."""
    elapsed = sim.tick + sim.time_error
    time = sim.time + elapsed
    sim.time, sim.time_error = time, elapsed - (time - sim.time)
    sim.remaining -= sim.tick
    sim.ticks, sim.last_smoothed_dt = sim.ticks + 1, sim.smoothed_dt


# Substeps for each √(size/g) of time. Stacks of flat faces show their sag more than heaps do.
_ROUND_SUBSTEPS, _FLAT_SUBSTEPS, _JOINTED_SUBSTEPS = 48.0, 80.0, 58.0
_SUBSTEPS_PER_RADIAN = 40.0  # of a joint's swing or a spring's ringing
_FINE_JOINT_SUBSTEPS = 32.0
_STRUCTURE_SUBSTEPS, _PALLET_SUBSTEPS = 2.4, 4.8  # at which they sag by about a tenth of a size
_COLUMN_SUBSTEPS = 4.5  # × its slenderness, at which it would buckle under eight times its weight
_CATCH_SUBSTEPS = 3.0  # at which a net stretches by some hundredths
_SPAN_STIFFENING = 4.0  # since a bridge sags as the root of its stretch
_SPAN_CONTACTS = 3 * FEW_BODIES  # that a span keeps with the direct solver
_PRESS_SUBSTEPS = 12.0  # at which it squashes each body by about a hundredth
# Those figures suit a pile this many bodies deep. A lower one gets down to this share.
_FULL_HEIGHT, _LEAST_SHARE = 12.0, 0.4
_UNEVEN_BUDGET = 30_000.0
_EASING_TICKS = 16  # between halvings


@inline
def substeps_at(rank: int) -> int:
    """3, 4, 6, 8, 12, 16... Few ranks, so that many islands share their batches."""
    return (3 + (rank & 1)) << (rank >> 1)


@inline
def demand_of(kind: int) -> float:
    """Of a constraint."""
    return (
        _ROUND_SUBSTEPS
        if kind == ONE_POINT
        else _FLAT_SUBSTEPS
        if kind == TWO_POINTS
        else _JOINTED_SUBSTEPS
    )


@inline
def strain_of_load(sim: Sim, acceleration: float) -> int:
    """In quarters of the lighter body's weight. Without gravity, any load is the most."""
    return int(smaller(4 * acceleration / (sim.typical_gravity + 1e-300), 4 * _FULL_HEIGHT))


@inline
def is_worth_measuring(island: Island) -> bool:
    piled = island.bodies > FEW_BODIES and 2 * island.contacts > island.bodies
    weightless = island.bodies > MOST_DIRECT and island.frequency_sum == 0
    rushes = 2 * island.rushing > island.bodies
    return (piled and stands_free(island)) or (rushes and (piled or weightless))


@inline
def lasting_acceleration(
    sim: Sim, island: Island, felt: float, before: float, size: float
) -> float:
    """What a pile feels, as in a rocket. It takes some steps to count, by when a blow is over."""
    if island.supports > 4 and not island.restless:  # on fixed ground, all but weight is a blow
        return 0.0
    least = 0.1 * _LONGEST_TICK**2 * size / sim.step_length**2
    return smaller(felt, larger(before, least) * (1 + 0.5 * sim.tick / sim.step_length))


@inline
def frequency_under(sim: Sim, acceleration: float, size: float) -> float:
    """A pile that is stirred feels up to three times its weight, and is made for that."""
    return math.sqrt(larger(acceleration - 2 * sim.typical_gravity, 0.0) / size)


@inline
def _may_stiffen(island: Island) -> bool:
    """A larger one keeps to the usual substeps."""
    return island.refs * _FULL_HEIGHT < _UNEVEN_BUDGET


@inline
def may_be_new(island: Island) -> bool:
    """A mechanism of the vector solver that is held up, and has yet to move."""
    held = island.refs > 0 and island.supports > 0 and not island.grip_sum
    return held and island.jointed and not (island.moving or island.motored)


@inline
def affords_prestress(island: Island) -> bool:
    """It costs some tens of ticks, which a larger one spends only to spare its joints."""
    return island.brittle or _may_stiffen(island)


@inline
def bears_lasting_loads(island: Island) -> bool:
    """Where mechanisms crash together, or a motor stirs a pile, a load is soon gone."""
    if island.motored and 2 * island.rushing > island.bodies:
        return False
    lasts = is_one_mechanism(island) or 10 * island.moving < island.bodies
    stiffens = is_girder(island) or _may_stiffen(island)
    return lasts and stiffens and (_is_structure(island) or not is_meshed(island))


@inline
def is_laden(island: Island) -> bool:
    """Whether it is one mechanism that bears a load, and may have more substeps for that."""
    affordable = not (is_large_mechanism(island) and has_weld_loops(island))
    carries = island.bodies > FEW_BODIES and island.inner_contacts > 0
    bears = carries or island.sandy or is_held_mesh(island)
    stiffens = is_girder(island) or (affordable and _may_stiffen(island))
    return bears and stiffens and is_one_mechanism(island)


@inline
def is_catching(island: Island) -> bool:
    """A mesh that is stiffened for the motion that it may have to stop."""
    return is_held_mesh(island) and (island.inner_contacts > 0 or _may_stiffen(island))


@inline
def _is_structure(island: Island) -> bool:
    """Such as a lift or a truss under a load."""
    return is_laden(island) and keeps_its_shape(island)


@inline
def is_pressing(sim: Sim, island: Island) -> bool:
    """Whether a drive does more than bear its weight. In a large pile it may only be stirring."""
    slow = island.bodies <= MOST_DIRECT or 2 * island.rushing < island.bodies
    return (
        island.bodies > FEW_BODIES and slow and island.drive > 2 * island.mass * sim.typical_gravity
    )


@inline
def _floor_frequency(island: Island) -> float:
    """On a floor, the friction of the bodies in line takes the place of their weight.

    It is not taken from the contacts' loads, since stiffening a squeezed row would fling it.
    """
    loops = max(island.inner_contacts + island.links - island.bodies + 1, 0)
    in_line = island.mass / island.lightest / math.sqrt(1 + loops)
    grip = island.grip_sum / island.bodies
    load = larger(in_line * grip, island.top_frequency**2)
    return math.sqrt(load * smaller(load / grip, island.bodies) / _FULL_HEIGHT)


@inline
def _substeps_for_pallet(sim: Sim, island: Island) -> float:
    frequency = math.sqrt(island.burden) * island.top_frequency
    return _PALLET_SUBSTEPS * sim.smoothed_dt * fineness(sim) * frequency


@inline
def _substeps_for_press(sim: Sim, island: Island) -> float:
    return _PRESS_SUBSTEPS * sim.smoothed_dt * fineness(sim) * math.sqrt(island.squeeze)


@inline
def is_stiffened_for_load(island: Island) -> bool:
    """A structure, or any one mechanism under sand, once it has been weighed."""
    return (island.yielding > 0 or is_girder(island)) and (island.sandy or _is_structure(island))


@inline
def _mass_of_sand(sim: Sim, island: Island) -> float:
    """That lies on it."""
    return island.sand_weight / sim.typical_gravity if island.sand_weight > 0 else 0.0


@inline
def _strain_of_girder(island: Island, measured: float) -> float:
    """By beam theory, from that under its own weight to that of a cantilever loaded at its tip.

    Its loads take long to build up, and may include any that only balance each other.
    """
    count, aspect = island.jointed_bodies, island.aspect
    spans = larger(0.5 * island.supports / math.sqrt(count / aspect), 1.0)
    least = larger(0.2 / spans**3, 2 * island.overhang**3) * aspect**3
    most = tip_loaded = 8 * aspect**3
    if is_levered(island):
        twisting = count * aspect * island.overhang**2
        least, most = least + 0.3 * twisting, most + 3 * twisting
    found = measured**2 / count if measured else tip_loaded  # until any are known
    return math.sqrt(count * smaller(larger(found, least), most))


@inline
def _substeps_for_structure(sim: Sim, island: Island) -> float:
    if not (sim.typical_gravity and is_stiffened_for_load(island)):
        return 0.0
    mass = island.mass + _mass_of_sand(sim, island)
    borne = larger(island.borne, island.lightest * sim.typical_gravity)  # sand may bear it up
    strain = math.sqrt(island.yielding * mass) / borne  # the same during a blow
    frequency = island.frequency_sum / island.bodies
    if is_girder(island):
        strain = _strain_of_girder(island, strain)
        # Its sag shows beside its length, and not beside its bricks.
        frequency = smaller(frequency, math.sqrt(sim.typical_gravity / (0.015 * island.length)))
    return _STRUCTURE_SUBSTEPS * sim.smoothed_dt * fineness(sim) * strain * frequency


@inline
def _substeps_wanted(sim: Sim, island: Island, moving: int) -> tuple[float, float]:
    """By the vector solver: for the typical body and the depth, and for what is unusual."""
    time, height = sim.smoothed_dt * fineness(sim), island.bodies / larger(island.supports, 1.0)
    if not island.jointed:  # a load can come from the side too
        height = larger(height, 0.5 * island.load / island.contacts) if island.contacts else height
    # A pile sinks by (height × substep)². With nothing under it, it bears no weight.
    need = smaller(
        larger(math.sqrt(height / _FULL_HEIGHT) if island.supports else 0.0, _LEAST_SHARE), 1.0
    )
    # Few bodies show each gap: in a joint or on a belt always, and otherwise once they lie still.
    if island.jointed or island.conveyed:
        need = larger(need, smaller(3 * FEW_BODIES / island.bodies, 2.0))
    else:
        still = 1 - moving / island.bodies
        need = larger(need, still**2 * smaller((2.25 * FEW_BODIES / island.bodies) ** 2, 2.0))
    basic = need * time * (island.demand / island.refs) * (island.frequency_sum / island.bodies)
    borne = island.mass / island.supports if is_span(island) else 0.0
    if island.sandy and island.inner_contacts:
        borne = larger(borne, _mass_of_sand(sim, island))
    ratio = larger(island.heaviest, borne) / island.lightest  # a bridge's link bears all the crates
    ratio = larger(ratio, island.burden)
    uneven = smaller(0.5 * math.sqrt(ratio), 0.25 * ratio / _FULL_HEIGHT)
    uneven = larger(uneven, (island.welds / 5) ** 2)  # a beam sags as its length⁴
    uneven *= larger(time * _FLAT_SUBSTEPS * island.top_frequency, 2.0)
    uneven = larger(uneven, _substeps_for_structure(sim, island))
    column = _COLUMN_SUBSTEPS * island.slenderness * island.frequency_sum / island.bodies
    uneven = larger(uneven, time * column)
    if island.grip_sum:
        uneven = larger(uneven, time * _FLAT_SUBSTEPS * _floor_frequency(island))
    return basic, larger(uneven, _SUBSTEPS_PER_RADIAN * time * island.spring_frequency)


@inline
def suits_direct(sim: Sim, island: Island) -> bool:
    """It is exact, and quick while the island is nearly a tree and its contacts seldom change."""
    if island.sandy:
        return False
    if island.bodies <= FEW_BODIES:
        return island.jointed or not island.crowded
    return _many_suit_direct(sim, island)


@inline
def _is_row(sim: Sim, island: Island) -> bool:
    """Or a few side by side, which cost the direct solver the same for each body at any length.

    Those jostle after a blow, which soft contacts follow far sooner. A lasting push they cannot.
    If they bounce, each of their many impacts would take a solve of them all.
    """
    if island.inner_contacts < island.bodies:
        return True
    widest = min(int(0.5 * math.sqrt(island.bodies)), WIDEST_ROW)
    calm = is_pushed(island) or island.sunk or not island.crowded
    return calm and is_narrow_and_dead(sim, sim.awake[island.parent], widest)


@inline
def _has_calm_cargo(sim: Sim, island: Island) -> bool:
    """That is quick to solve. Once it has begun to jostle, it is not tried again."""
    most = MOST_DIRECT // 2 if island.arrivals <= 2 else 4 * FEW_BODIES
    return island.bodies <= most and not sim.bodies[sim.awake[island.parent]].batched


@inline
def _affords_rigidity(island: Island) -> bool:
    """Many contacts that keep changing are far quicker with many soft substeps."""
    leeway = 2 if island.was_rigid else 1
    few = island.inner_contacts <= leeway * (island.jointed_bodies // 2 + 3 * FEW_BODIES)
    calm = not island.was_busy or (island.moving <= 2 and island.squeeze == 0)
    return few or (island.was_rigid and calm)


@inline
def _is_driven_on_floor(sim: Sim, island: Island) -> bool:
    driven = island.shoved or island.stirred or island.sunk or island.load > 0
    few = island.bodies <= MOST_DIRECT and not island.crowded
    return driven and (few or _is_row(sim, island))


@inline
def _is_driven_on_ground(sim: Sim, island: Island, uneven: bool) -> bool:
    driven = is_pushed(island) or is_queue(island) or uneven
    lies = island.supports >= island.bodies and not island.jointed
    return driven and lies and _is_row(sim, island)


@inline
def _would_give_way(sim: Sim, island: Island, basic: float) -> bool:
    """As a structure or a press, with so many substeps. One that is rigid stays so for longer."""
    needed = larger(_substeps_for_structure(sim, island), 0.25 * _substeps_for_press(sim, island))
    return (2 if island.was_rigid else 1) * needed > larger(basic, substeps_at(0))


@inline
def _is_about_to_press(island: Island) -> bool:
    """A driven structure that has yet to squash what it meets."""
    quiet = island.was_rigid and not island.was_busy and island.inner_contacts <= 3 * FEW_BODIES
    return quiet and island.drive > 0 and _is_structure(island)


@inline
def _is_thin_mechanism(sim: Sim, island: Island) -> bool:
    """A chain, a tree or a truss, which costs the direct solver the same a body at any length."""
    others = island.bodies - 1 - min(island.links, island.jointed_bodies)  # as wheels and crates
    if not island.jointed or others > FEW_BODIES or is_heaped(island):
        return False
    tree = island.links < island.bodies + FEW_BODIES and 2 * island.inner_contacts < MOST_DIRECT
    widest = FEW_BODIES if _is_structure(island) else FEW_BODIES // 2
    return tree or is_narrow_and_dead(sim, sim.awake[island.parent], widest)


@inline
def is_narrow_girder(sim: Sim, island: Island) -> bool:
    long = is_girder(island) and island.aspect >= 2
    return long and is_narrow_from_its_end(sim, sim.awake[island.parent], WIDEST_ROW)


@inline
def _is_lightly_laden(sim: Sim, island: Island) -> bool:
    """A girder is then quicker to solve than soft joints that are stiff enough."""
    loose, soft = island.bodies - island.jointed_bodies, _substeps_for_structure(sim, island)
    calm = loose <= MOST_DIRECT // 2 and not island.crowded
    few = island.inner_contacts <= island.jointed_bodies // 2 + soft / 8
    return calm or (few and loose <= larger(FEW_BODIES, soft / 8))


@inline
def _is_too_hard_for_soft_joints(sim: Sim, island: Island, basic: float, unusual: float) -> bool:
    """However busy one mechanism is, the vector solver may be no quicker, or unable to follow."""
    whips = island.joint_frequency * sim.smoothed_dt > LARGEST_TURN and not is_heaped(island)
    strained = is_sparse(island) and unusual > (1 if is_span(island) else 2) * basic
    looped = has_weld_loops(island) or is_loaded_net(island)
    return is_one_mechanism(island) and not looped and (whips or strained)


@inline
def _carries_cargo(island: Island) -> bool:
    structure, span = _is_structure(island), is_span(island)
    return (structure and (is_slender(island) or span)) or (
        island.burden > 0 and (structure or not span)
    )


@inline
def _has_troublesome_contacts(island: Island) -> bool:
    """A span puts up with more, since a little stretch lets a shallow one sag far."""
    several = island.links > 0 and not is_one_mechanism(island)
    busy = island.crowded or (several and island.inner_contacts > FEW_BODIES)
    stretched = is_stretched_span(island)  # rigid joints would hoist its load
    most = _SPAN_CONTACTS if is_span(island) and not stretched else FEW_BODIES // 2
    many = island.inner_contacts > most or has_weld_loops(island) or is_loaded_net(island)
    return (many and (busy or stretched)) or is_heaped(island)


@part_of(PILES)
def _many_suit_direct(sim: Sim, island: Island) -> bool:
    # Soft contacts would store a push or a blow all along a row, and then spring apart.
    if island.grip_sum and not island.jointed:
        return _is_driven_on_floor(sim, island)
    basic, unusual = _substeps_wanted(sim, island, island.moving)
    if _is_driven_on_ground(sim, island, unusual > 2 * basic > 0):
        return True
    if is_girder(island) and _is_lightly_laden(sim, island) and is_narrow_girder(sim, island):
        return True
    if island.bodies > MOST_DIRECT:
        if not _is_thin_mechanism(sim, island):
            return False
        if unusual * island.refs > _UNEVEN_BUDGET * fineness(sim):  # it would stretch like rubber
            return True
    if 2 * island.meshes > island.inner_contacts:  # teeth come and go within a tick
        return True
    if is_stretched_span(island) and island.inner_contacts > _SPAN_CONTACTS:
        return False  # each change of solver would toss its load
    if _would_give_way(sim, island, basic):
        crumples = island.crowded and is_loaded_net(island) and not _is_structure(island)
        return _affords_rigidity(island) and not crumples
    if _is_about_to_press(island):
        return True
    if basic == 0 and not island.jointed:  # with no weight, only a load sets a scale for stiffness
        return island.load > 0 and (island.inner_contacts < island.bodies or not island.crowded)
    stacked = is_queue(island) or is_slender(island) or unusual > 2 * basic
    suits = 2 * island.jointed_bodies > island.bodies or (stacked and is_sparse(island))
    if suits and _is_too_hard_for_soft_joints(sim, island, basic, unusual):
        return True
    suits |= _carries_cargo(island) and _has_calm_cargo(sim, island)
    return suits and not _has_troublesome_contacts(island)


@inline
def fineness(sim: Sim) -> float:
    """Errors go as the square of a substep."""
    return math.sqrt(USUAL_TOLERANCE / sim.tolerance)


@inline
def _least_substeps(sim: Sim, island: Island) -> float:
    """Whatever they cost. With fewer, a load would sink through what bears it."""
    least = larger(_substeps_for_pallet(sim, island), _substeps_for_press(sim, island))
    structure = _substeps_for_structure(sim, island)
    catch = _CATCH_SUBSTEPS * sim.smoothed_dt * island.catch_rate
    catch = fineness(sim) * smaller(catch, 4 * _UNEVEN_BUDGET / island.refs)
    least = larger(least, larger(0.5 * structure, catch))
    if not (is_meshed(island) or (least >= substeps_at(0) and (structure or island.squeeze))):
        return least
    # Substeps that followed a load down as quickly as up would pump it.
    halves = sim.ticks % _EASING_TICKS == 0 and 2 * least < substeps_at(island.substep_group)
    return larger(least, substeps_at(max(island.substep_group - 2 * halves, 0)))


@part_of(PILES)
def choose_substep_group(sim: Sim, island: Island) -> int:
    basic, unusual = _substeps_wanted(sim, island, island.moving)
    if substeps_at(island.substep_group) > basic and island.rushing < island.moving:
        # Stiffening a pile that lies still sets it shivering, which must not soften it again.
        calm = _substeps_wanted(sim, island, island.rushing)[0]
        basic = smaller(calm, substeps_at(island.substep_group))
    if island.sandy and island.jointed:
        swinging = _SUBSTEPS_PER_RADIAN * sim.smoothed_dt * island.joint_frequency
        unusual = larger(unusual, fineness(sim) * larger(_FINE_JOINT_SUBSTEPS, swinging))
    elif is_span(island) and is_laden(island) and not is_meshed(island):
        unusual *= _SPAN_STIFFENING
    # Stiffening a stretched span by much flings it, so that must not come again and again.
    if is_span(island) and substeps_at(island.substep_group) > 2 * basic:
        unusual = larger(unusual, substeps_at(island.substep_group))
    wanted = larger(basic, smaller(unusual, _UNEVEN_BUDGET * fineness(sim) / island.refs))
    wanted = larger(wanted, _least_substeps(sim, island))
    rank = 0
    while rank < SUBSTEP_GROUPS - 1 and substeps_at(rank) < wanted:
        rank += 1
    sim.missed += is_girder(island) and substeps_at(rank) < wanted
    # A change of stiffness shakes an island, so one that hovers at a threshold stays.
    shivers = 10 * island.rushing < island.bodies and sim.smoothed_dt >= sim.last_smoothed_dt
    hovers = wanted > 0.8 * substeps_at(rank) and (shivers or 0.8 * substeps_at(rank) > basic)
    return island.substep_group if hovers and rank == island.substep_group - 1 else rank


_TRAVEL = 1.0  # sizes that touching grains typically move in a tick


@inline
def sand_ticks_a_second(sim: Sim) -> float:
    """Neighbours are found once a tick."""
    bed = sim.bed
    if not sim.grains.count or (sim.may_sleep and sim.time >= bed.awake_until):
        return 0.0
    return larger(bed.frequency / _TRAVEL, math.sqrt(bed.gravity / bed.size) / 0.6)


# The direct solver's substeps.

LONGEST_APPROACH = 0.25  # sizes in a substep; a faster one is an impact
LARGEST_TURN = 0.4  # radians in a substep
LARGEST_VIOLATION = 0.05  # sizes that an overlap may grow in one
MOST_CORRECTION = 0.1  # radians that closing gaps may turn a body
SHORTEST_SUBSTEP = 2.0**-12  # of a tick
_CROWDED_TICKS = 64  # that a busy island then spends with the vector solver
_EFFORT, _CROWDED = 8192, 1024  # solves × bodies that a tick spends on impacts and retries
_LONG_CHAIN = 64  # bodies
LIVELY = 0.9  # a restitution
_MOST_SUBSTEPS = 256  # in a tick, for accuracy alone


@inline
def has_effort_left(sim: Sim, rounds: float, bodies: int) -> bool:
    """A long chain, which soft joints could not take over, has as many solves as a shorter one."""
    jointed = sim.bodies[sim.cluster[0]].joint_count > 0
    return rounds * (min(bodies, _LONG_CHAIN) if jointed else bodies) < _EFFORT * fineness(sim)


@inline
def rounds_after(sim: Sim, rounds: float, solves: float, bodies: int) -> float:
    """Once a large island's effort is spent, its bodies soon leave each other to the next tick."""
    if bodies <= FEW_BODIES or has_effort_left(sim, rounds, bodies):
        return rounds + solves
    return larger(rounds + solves, smaller(rounds + solves * bodies, _ENDLESS / 2 + 1))


@inline
def effort_of_impact(sim: Sim, restitution: float) -> float:
    """In solves. Lively ones come to an end of themselves, and a cradle has one for each ball."""
    space = sim.workspace
    if restitution <= LIVELY:
        return space.solves
    least = 1.0 if space.count <= FEW_BODIES else 1 / space.count
    return larger((1 - restitution) / (1 - LIVELY), least)


@inline
def is_crowded(sim: Sim, rounds: float, bodies: int) -> bool:
    return bodies > FEW_BODIES and rounds * bodies > _CROWDED * fineness(sim)


@inline
def least_closing(sim: Sim, impacts: int) -> float:
    """A blow crosses an island in one for each body. Far more at one instant are a collapse."""
    space = sim.workspace
    share = 1.0 if impacts > 2 * space.count else 0.1 if space.count > FEW_BODIES else 0.0
    return share * sim.tolerance * space.speed


@inline
def crowded_until(sim: Sim, body: Body) -> float:
    """One that is crowded again as soon as it is back stays away for longer."""
    spell = _CROWDED_TICKS * sim.smoothed_dt
    if sim.time < body.crowded_until:
        return larger(body.crowded_until, sim.time + spell)
    return sim.time + spell * (4 if 0 < body.crowded_until > sim.time - spell else 1)


@inline
def cautious_substep(sim: Sim) -> float:
    """For a mechanism whose motion is not yet known."""
    return sim.smoothed_dt / 16


@inline
def first_substep(sim: Sim, body: Body) -> float:
    return cautious_substep(sim) if body.joint_count else math.inf


@inline
def next_substep(
    sim: Sim, substep: float, frequency: float, smooth_time: float, bodies: int
) -> float:
    """The midpoint rule is late by (frequency × substep)² / 12 of each swing.

    That adds up only while the motion stays smooth, so just after a landing substeps can be long.
    In a longer chain the frequency is that of its quickest ripples, which matter less.
    """
    if not frequency:
        return 2 * substep if smooth_time else 4 * sim.smoothed_dt
    lasting = 0.6 * bodies * math.sqrt(math.sqrt(bodies))
    passing = smaller(250 / (frequency * smooth_time), 500.0)
    wanted = math.sqrt(larger(lasting, passing) * sim.tolerance) / frequency
    return larger(wanted, sim.smoothed_dt / (_MOST_SUBSTEPS * fineness(sim)))


@inline
def ringing_limit(sim: Sim, substep: float, smooth_time: float) -> float:
    """Ringing that grows too strong ends in an impact, whose loss would show in a smooth motion."""
    if smooth_time < 16 * sim.smoothed_dt:
        return math.inf
    share = math.sqrt(larger(0.4 / sim.workspace.ringing, 0.25))
    return larger(share * substep, sim.smoothed_dt / (_MOST_SUBSTEPS * fineness(sim)))


@inline
def has_few_rods(sim: Sim) -> bool:
    """Or ropes or strings, in chains. In a cloth, some are always whipping or taut."""
    return 0 < sim.workspace.rods + sim.sums.count <= sim.workspace.count + FEW_BODIES


@inline
def shows_in_energy(sim: Sim, work: float) -> bool:
    return work > sim.tolerance * sim.workspace.energy


@inline
def affords_whip(sim: Sim, substep: float) -> bool:
    """Its crack is so brief that it can have far shorter substeps, but must leave some effort."""
    rounds = 4 * sim.bodies[sim.cluster[0]].rounds
    short = substep <= 2 * SHORTEST_SUBSTEP * sim.smoothed_dt
    return not short and has_effort_left(sim, rounds, sim.cluster.count)


@inline
def is_light(sim: Sim, mass: float) -> bool:
    """Beside its island, as a rope is beside its load."""
    return 250 * mass < sim.workspace.mass


@inline
def damping_limit(sim: Sim, substep: float, lost: float) -> float:
    """What damps a chain's ripples also brakes its bending, in proportion to the substep."""
    if lost == 0:
        return math.inf
    allowed = 0.2 * sim.tolerance * sim.workspace.energy * substep / sim.smoothed_dt
    return larger(substep * allowed / lost, cautious_substep(sim) / fineness(sim))


@inline
def makes_energy(sim: Sim, made: float) -> bool:
    """Rows that repeat each other, under a huge load, can seem solved and be far from it."""
    space = sim.workspace
    unseen = sim.tolerance * sim.bodies[sim.cluster[0]].size / sim.smoothed_dt  # a speed
    return (
        not made
        <= 0.01 * space.energy + 0.1 * space.mass * (space.speed - space.motion + unseen) ** 2
    )


@inline
def is_rough(sim: Sim, lost: float, twice_kinetic: float) -> bool:
    return lost > 0.1 * sim.tolerance * twice_kinetic


@inline
def largest_turn(corners: int) -> float:
    """So that no tooth or facet goes by unseen."""
    return smaller(LARGEST_TURN, math.pi / max(corners, 1))


@inline
def slide_limit(sim: Sim, size: float, speed: float) -> float:
    """So that a contact stays on the face that it was found on."""
    return larger(0.5 * size / speed, sim.smoothed_dt / 32)


@inline
def corner_limit(sim: Sim, turning: float) -> float:
    """For what goes round a corner at `turning` radians a second."""
    return 2 * track_limit(sim, turning)


@inline
def track_limit(sim: Sim, turning: float) -> float:
    """For what goes round a track at `turning` radians a second."""
    return larger(1.5 * math.sqrt(sim.tolerance) / turning, sim.smoothed_dt / _MOST_SUBSTEPS)


@inline
def _rubs(sim: Sim, place: int) -> bool:
    return sim.bodies[sim.members[place].body].floor_friction > 0


@part_of(MECHANISMS)
def _may_break(sim: Sim) -> bool:
    """Then a blow must count whole, and in one tick."""
    for place in range(sim.cluster.count):
        edge = sim.bodies[sim.cluster[place]].first_joint
        while edge != NONE:
            joint, edge = sim.constraints[edge >> 1], next_joint(sim, edge)
            if can_break(joint):
                return True
    return False


@inline
def landing_time(sim: Sim, substep: float) -> float:
    """Those of many bodies or flailing limbs come thick and fast, and their errors do not show."""
    first, bodies, jointed = sim.bodies[sim.cluster[0]], sim.cluster.count, 0
    for index in sim.cluster:
        jointed += sim.bodies[index].joint_count > 0
    many = bodies > FEW_BODIES or jointed > FEW_BODIES // 3
    brittle = many and jointed > 0 and sim.breakable and _may_break(sim)
    if many and not (brittle or shows_errors(sim, first.smooth_time, bodies)):
        return 0.0
    falling = math.sqrt(first.size / sim.typical_gravity) if sim.typical_gravity else 0.0
    return larger(substep, 0.1 * falling)


@inline
def is_sharp(sim: Sim) -> bool:
    """Whether the island's substeps end at each landing and edge."""
    return sim.workspace.landing_time > 0 and not sim.hurried


@inline
def foresight(sim: Sim, substep: float) -> float:
    """With nothing braked early, a short one will do. A long one carries a ball over a gap."""
    return sim.workspace.landing_time / LOOK_AHEAD if is_sharp(sim) else substep


@inline
def lands_sharply(sim: Sim, closing: float, size: float) -> bool:
    """With an impact: see direct/landings.py."""
    return closing * sim.workspace.landing_time > sim.tolerance * size and not sim.hurried


@inline
def landing_limit(sim: Sim, row: DirectRow) -> float:
    """What is stopped within a substep goes on by half its speed times that."""
    depth = (20 if row.of_contact else 5) * sim.tolerance * row.size
    if sim.has_floor and 2 * row.value > depth and _rubs(sim, row.a) and _rubs(sim, row.b):
        # A landing starts 1.5 substeps early, and so would the floor's friction on what is struck.
        return row.value / (-1.5 * row.start_rate)
    return 2 * (larger(row.value, 0.0) + depth) / -row.start_rate


@inline
def spring_limit(sim: Sim, stiffness: float, rate: float) -> float:
    """A path is off in a spring's energy by up to stiffness × stretch² / 8."""
    most = 40 * sim.tolerance * sim.workspace.energy / (stiffness * rate * rate + 1e-300)
    return larger(
        math.sqrt(most) if rate else math.inf, sim.smoothed_dt / (_MOST_SUBSTEPS * fineness(sim))
    )


@inline
def can_halve(sim: Sim, substep: float) -> bool:
    """For accuracy alone."""
    return substep * _MOST_SUBSTEPS * fineness(sim) > 2 * sim.smoothed_dt and not sim.hurried


@inline
def loses_ringing(sim: Sim, lost: float, held: float) -> bool:
    return lost > 0.1 * sim.tolerance * (sim.workspace.energy + held)


@inline
def newton_gap(sim: Sim) -> float:
    """In sizes, as are the next two."""
    return 0.01 * min(sim.workspace.count, 10) * sim.tolerance


@inline
def largest_straying(sim: Sim) -> float:
    return 20 * sim.tolerance


@inline
def gap_left_open(sim: Sim, sizes_moved: float) -> float:
    """Less in what is coming to rest."""
    return sim.tolerance * smaller(larger(10 * sizes_moved, 0.05), 1.0)


@inline
def shows_errors(sim: Sim, smooth_time: float, bodies: int) -> bool:
    """As a body or two do, and more once they have moved smoothly for a while."""
    return bodies <= 2 or smooth_time > 8 * sim.smoothed_dt


@inline
def stopping_limit(sim: Sim, time: float) -> float:
    """Friction turns round when the sliding stops, so a substep ends there."""
    return larger(time, sim.tolerance * sim.smoothed_dt)


@inline
def lags(sim: Sim, sizes: float) -> bool:
    """Whether it shows, if a motor is half so many sizes or radians late."""
    return sizes > 4 * sim.tolerance


@inline
def is_struggling(sim: Sim, failed: float) -> bool:
    """Its substeps keep failing, and cannot get much shorter."""
    rounds = sim.bodies[sim.cluster[0]].rounds + sim.workspace.solves
    costly = rounds * max(sim.cluster.count, 4) > 0.5 * _CROWDED * fineness(sim)
    return costly or failed <= SHORTEST_SUBSTEP * sim.smoothed_dt


@inline
def retry_limit(sim: Sim, failed: float) -> float:
    return larger(0.25 * failed, sim.smoothed_dt / (_MOST_SUBSTEPS * fineness(sim)))


@inline
def friction_precision(sim: Sim) -> float:
    return (0.1 if sim.workspace.smooth else 20) * sim.tolerance


@inline
def jerk_speed(sim: Sim) -> float:
    """A joint that parts faster takes an impact."""
    return 10 * sim.tolerance * sim.workspace.speed


# Impacts in piles.

HEMMED_IN = 3  # neighbours
LONG_ROUND = 100  # what an impact counts as in a pile, or in place: such may never end
_ENDLESS = 2000 * LONG_ROUND


@inline
def is_piled(body: Body, island: Island) -> bool:
    """For a body of the vector solver. A row of balls on the floor is no pile."""
    heaped = not island.jointed and island.bodies > max(2 * island.supports, FEW_BODIES)
    return body.pair_count > HEMMED_IN or (heaped and island.supports > 0)


@inline
def is_among_many(sim: Sim, body: Body) -> bool:
    """Then it may sink into others until the next solve. Among a few, each impact is followed."""
    return body.batched or sim.time < body.crowded_until


@inline
def is_slight(speed: float, blow: float) -> bool:
    return speed <= 0.03 * blow


@inline
def is_still_for(body: Body, blow: float) -> bool:
    rim = abs(body.angular_velocity) * (body.reach + body.size / 2)
    return is_slight(extent(body.velocity) + rim, blow)


@inline
def is_calm_for(sim: Sim, body: Body, blow: float) -> bool:
    """It lies still, or rides steadily as on a lift or a belt."""
    rides = body.held and extent(body.predicted_acceleration) < 0.2 * sim.typical_gravity
    return rides or is_still_for(body, blow)


@inline
def strikes_calm_pile(sim: Sim, a: Body, b: Body) -> bool:
    """Then it has an impact though it will not bounce. Soft contacts would take several ticks."""
    missile, struck = (b, a) if a.held else (a, b)
    lies = struck.held and struck.piled and struck.joint_count == 0
    if not lies or missile.held or a.kind != b.kind:
        return False
    passing = a.velocity - b.velocity
    return is_rushing(sim, passing, missile.size) and is_calm_for(sim, struck, extent(passing))


@inline
def lowest_hop_in_pile(sim: Sim) -> float:
    """In sizes."""
    return 250 * sim.tolerance


@inline
def briefest_hop(sim: Sim, a: Body, b: Body) -> float:
    """Of a held body. The direct solver can cut a substep short for one."""
    direct = (a.direct or b.direct) and not (a.batched or b.batched)
    return sim.smoothed_dt * (0.25 if direct else 1.0)


BEND_COSINE = 0.9  # by which bends and joints may turn a pile's whole motion in a tick
WHIP_SHARE = 0.06  # of its energy, which a whip's soft joints may store and return in one


@inline
def settling_speed(sim: Sim, island: Island) -> float:
    """At which a squashed pile may rise: for a hop too low to see, or that of a tick's fall."""
    gravity = sim.typical_gravity
    if not (island.supports and gravity):
        return 0.0
    height = gravity * (island.bodies / island.frequency_sum) ** 2 * island.bodies / island.supports
    hop = sim.tolerance * height * (not island.jointed)  # what hangs has few supports at any size
    return larger(gravity * sim.tick, math.sqrt(2 * gravity * hop))


@inline
def has_collapsed(sim: Sim, losses: float) -> bool:
    """A crowd that loses energy does so in ever more impacts. The solver ends that."""
    return losses >= 1.5 * fineness(sim)


@inline
def is_rattling(sim: Sim, body: Body) -> bool:
    """Its impacts are collapsing in one place. The direct solver can take them all at once."""
    return body.rounds >= 4 * LONG_ROUND and has_collapsed(sim, body.losses)


@inline
def most_rounds(body: Body) -> int:
    """Of impacts in a tick, before it is left to a solver."""
    return 30 * LONG_ROUND if body.piled else _ENDLESS // 2


@inline
def is_endless(body: Body) -> bool:
    """Of its impacts in this tick, as in a vice. It must then wait for the next."""
    return body.rounds > (_ENDLESS // 10 if body.piled else _ENDLESS)


@inline
def seems_endless(sim: Sim, body: Body) -> bool:
    """Of its impacts in this tick, which have gone on even in a hurry."""
    return body.rounds > _EFFORT * fineness(sim) + 30 * LONG_ROUND


@inline
def dwarfs(a: Body, b: Body) -> bool:
    """Then a is as a wall to b."""
    return a.reach + a.size > 4 * (b.reach + b.size)


@inline
def _may_stab(a: Body, b: Body) -> bool:
    """Whether something thin could go deep into the other, or across it, before the next solve."""
    size, passing = smaller(a.size, b.size), extent(a.travel - b.travel) + a.deviation + b.deviation
    return larger(a.reach, b.reach) > 2 * size and passing > size


@inline
def has_had_its_share(a: Body, b: Body) -> bool:
    """Then two dynamic bodies leave each other to the next solve. Walls still stop them."""
    if dwarfs(b, a):
        return False  # in the end a keeps beside it
    if dwarfs(a, b):
        return is_endless(b)
    if a.piled and b.piled and not _may_stab(a, b):
        return a.jammed or b.jammed
    return a.rounds > most_rounds(a) or b.rounds > most_rounds(b)
