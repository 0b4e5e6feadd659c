"""Compile everything ahead of time."""

from importlib.util import find_spec

from tumble._jit.jobs import run_jobs
from tumble.flight.warming import warm_up_flights
from tumble.world.warming import WORLD_JOBS


def warm_up() -> None:
    """Compile, or load from the cache, all that any world, throw or `draw_world` can need.

    Otherwise each part is compiled when it is first used, which in a game would be in mid-play.
    It compiles on several cores, and shows its progress on standard error.
    """
    jobs = [*WORLD_JOBS, warm_up_flights]
    if find_spec("pygame"):
        from tumble.draw.window.surface import warm_up_drawing

        jobs.append(warm_up_drawing)
    run_jobs(jobs)
