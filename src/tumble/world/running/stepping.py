"""Drive the compiled step: give it room when it asks, and explain when it cannot go on."""

from collections.abc import Callable
from contextlib import ExitStack

from tumble._engine.policy import MOST_TICKS
from tumble._engine.runtime.parts import load_parts
from tumble._engine.step import advance, observe
from tumble._engine.types.sim import (
    DONE,
    NEEDS_PART,
    NOT_FINITE,
    STEP_TOO_LONG,
    TOO_MANY_PAIRS,
    WANTS_HELP,
)
from tumble.errors import InputError, SimulationError
from tumble.world.fields.stepping import step_in_fields
from tumble.world.registry import Registry
from tumble.world.running.compiling import compile_for
from tumble.world.running.impulses import ROUNDING, stretches
from tumble.world.running.threads import workers
from tumble.world.sand.flow import after_step, before_step

_compiled_steps = advance.overloads  # type: ignore[attr-defined]


def take_steps(
    registry: Registry, length: float, count: int, on_pause: Callable[[], object] | None = None
) -> None:
    registry.lock.acquire()  # faster than `with`
    try:
        registry.begin_step()
        if registry.fields or registry.impulses or registry.sand.acts_each_step:
            _take_steps_one_by_one(registry, length, count, on_pause)
        else:
            _advance(registry, length, count, on_pause)
    except BaseException:
        # The step is over, and so are the forces that were meant for it.
        registry.storage.columns["step_force"][:] = registry.storage.columns["step_torque"][:] = 0
        registry.storage.probed = 0
        raise
    finally:
        registry.lock.release()


def _advance(
    registry: Registry, length: float, count: int, on_pause: Callable[[], object] | None
) -> None:
    if not _compiled_steps:
        compile_for(registry.storage.address)
    status = advance(registry.storage.address, length, count)
    if status == DONE:
        return
    with ExitStack() as stack:
        while status != DONE:
            _raise_if_stuck(registry, status, length)
            if status == WANTS_HELP:
                stack.enter_context(workers(registry.storage, registry.threads))
            elif status == NEEDS_PART:
                load_parts(registry.storage.sim["parts_needed"])
            else:
                registry.serve()
                if on_pause:
                    on_pause()
            status = advance(registry.storage.address, length, 0)


def _take_steps_one_by_one(
    registry: Registry, length: float, count: int, on_pause: Callable[[], object] | None
) -> None:
    """Python has work within and after each step, so the rows of a recording are counted here."""
    sim = registry.storage.sim
    per_row, since_row = int(sim["steps_per_row"]), int(sim["steps_since_row"])

    def take_part(time: float) -> None:
        later = sim["to_come"] - time
        sim["to_come"] = later if later > ROUNDING * length else 0.0
        _advance(registry, time, 1, None)
        sim["goes_on"] = True

    try:
        sim["steps_per_row"] = 0
        for _ in range(count):
            before_step(registry, length)
            sim["goes_on"], sim["to_come"] = False, length
            for stretch in stretches(registry, length):
                if registry.fields:
                    step_in_fields(registry, stretch, float(sim["tolerance"]), take_part)
                else:
                    take_part(stretch)
            after_step(registry, length)
            since_row += 1
            if since_row == per_row:
                since_row = 0
                observe(registry.storage.address, True)
            if on_pause:
                on_pause()
    finally:
        sim["steps_per_row"], sim["steps_since_row"] = per_row, since_row
        sim["goes_on"], sim["to_come"] = False, 0.0


def _raise_if_stuck(registry: Registry, status: int, length: float) -> None:
    sim = registry.storage.sim
    if status == NOT_FINITE:
        slot = int(sim["culprit"])
        velocity = tuple(registry.storage.columns["velocity"][slot].tolist())
        raise SimulationError(
            f"The motion of {registry.entries[slot].label!r} overflows at t = {sim['time']:g} s, "
            f"with velocity {velocity}. Reduce its speed or the forces on it, or remove it."
        )
    if status == TOO_MANY_PAIRS:
        raise SimulationError(
            f"The {len(registry.entries):,} bodies make {sim['contacts']['needed']:,} close pairs "
            "or more, so most of them must lie on top of each other. Spread them out, or put them "
            "in one group= so that they do not collide."
        )
    if status == STEP_TOO_LONG:
        raise InputError(
            f"A step of {length:g} s needs over {MOST_TICKS:g} rounds of collision for bodies this "
            "small under this gravity. Take a shorter step."
        )
