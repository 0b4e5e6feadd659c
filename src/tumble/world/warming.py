"""Compile all that a world can need."""

from typing import Any

from tumble._engine.batch.playing import play
from tumble._engine.dynamics.paths import lift_on
from tumble._engine.edits import install_bodies
from tumble._engine.gravity import attraction_on
from tumble._engine.record_buffer import sand_moments
from tumble._engine.step import measure_forces
from tumble._engine.water import water_on
from tumble._jit.jobs import Job
from tumble._jit.quick import load_quick_kernels
from tumble.world.batch.batch import Batch
from tumble.world.running.compiling import compile_step, jobs_for_parts
from tumble.world.running.threads import start_workers
from tumble.world.world import World


def _one_ball() -> World:
    world = World()
    world.add_circle((0, 0), 1)
    return world


def _warm_up_steps() -> None:
    compile_step()  # or the first step would start jobs of its own
    _one_ball().run(0.01)
    start_workers()


def _warm_up_measures() -> None:
    entry: Any
    for entry in measure_forces, sand_moments:
        entry.compile("(int64,)")
    for entry in install_bodies, attraction_on, lift_on, water_on:
        entry.compile("(int64, int64)")
    nothing = World().bodies
    _ = nothing.energy, nothing.acceleration


def _warm_up_queries() -> None:
    world = _one_ball()
    world.raycast([(-2, 0)] * 100, (2, 0))
    world.add_sand((2, 0, 3, 1), radius=0.2)


def _warm_up_batches() -> None:
    # A batch would compile it on a thread of its own, unknown to the other processes.
    play.compile("(int64, int64, int64)")  # type: ignore[attr-defined]
    batch = Batch(World(), 2)
    batch.step()
    batch.raycast((0, 3), (0, 0))


WORLD_JOBS: tuple[Job, ...] = (
    _warm_up_steps,
    load_quick_kernels,
    _warm_up_measures,
    _warm_up_queries,
    _warm_up_batches,
    *jobs_for_parts(~0),
)
