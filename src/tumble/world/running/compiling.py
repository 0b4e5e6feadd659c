"""Compile the step, and beside it on other cores the parts that a world needs."""

from functools import partial

from tumble._engine.handles.loads import parts_lacking
from tumble._engine.runtime.parts import PARTS, load_parts
from tumble._engine.step import advance
from tumble._jit.jobs import Job, run_jobs


def compile_step() -> None:
    advance.compile("(int64, float64, int64)")  # type: ignore[attr-defined]


def jobs_for_parts(bits: int) -> list[Job]:
    return [partial(load_parts, 1 << bit) for bit in range(len(PARTS)) if bits >> bit & 1]


def compile_for(address: int) -> None:
    """Before the first step of a process, of the world at that address."""
    run_jobs([compile_step, *jobs_for_parts(parts_lacking.call(address))])
