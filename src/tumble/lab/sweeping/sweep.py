"""`sweep`: run a function over many rows, and return them as a table."""

import inspect
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tumble._checks import flag, show, whole_number
from tumble._files import FilePath, as_path
from tumble._machine import spare_memory
from tumble.errors import InputError
from tumble.lab.sweeping.chunk import Function
from tumble.lab.sweeping.dispatch import Dispatcher
from tumble.lab.sweeping.identity import Identity
from tumble.lab.sweeping.plan import Plan, make_plan
from tumble.lab.sweeping.pools import Cluster, Pool, Processes, ThisProcess
from tumble.lab.sweeping.progress import Summary, progress_bar, summarise
from tumble.lab.sweeping.results import Results
from tumble.lab.sweeping.store import Store, open_folder
from tumble.lab.sweeping.task import pickle_task

Over = Mapping[str, Any] | pd.DataFrame | Sequence[Mapping[str, Any]] | Plan


def sweep(
    function: Function,
    over: Over,
    *,
    samples: int | None = None,
    seed: int = 0,
    vectorized: bool = False,
    out: FilePath | None = None,
    keep_finished: bool = False,
    load: bool = True,
    workers: int | None = None,
    client: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Call `function(**row)` for each row, on every core. It returns a dict of numbers.

    `over` is a dict of lists, for every combination with the last changing fastest; a DataFrame or
    a list of dicts, for those rows; or with `samples`, a dict of (low, high) for a Sobol sample.
    A `vectorized` function takes and returns arrays.

    The table has the inputs, the outputs, and an `error` column for the rows that raised.
    `table.attrs["summary"]` counts them.

    `out` is a folder that is saved as the sweep goes, and resumed by the same call. After mending
    the function, `keep_finished=True` accepts the rows of the old one. With `load=False` the rows
    stay in the folder, and the table has only their columns and the summary.

    `workers=1` runs in this process, and `client` on a Dask cluster.
    """
    plan = make_plan(over, samples, seed)
    folder = None if out is None else as_path(out)
    if folder is None and (keep_finished or not load):
        raise InputError("keep_finished=True and load=False need a folder. Give one as out=.")
    if folder and folder.suffix.lower() in (".csv", ".xlsx"):
        raise InputError(f"out is {folder}. Name a folder, and write a file from the table.")
    if flag("load", load):
        _check_memory(plan)
    with run_sweep(
        function,
        plan,
        folder,
        vectorized=flag("vectorized", vectorized),
        keep_finished=flag("keep_finished", keep_finished),
        workers=workers,
        client=client,
        progress=flag("progress", progress),
    ) as (results, summary):
        parts = results.tables()
        table: pd.DataFrame = (pa.concat_tables(parts) if load else next(parts)[:0]).to_pandas()
    if summary.failed:
        print(f"tumble: {summary}", file=sys.stderr)
    table.attrs["summary"] = asdict(summary)
    table.attrs["inputs"] = list(plan.names)
    return table


def sweep_scene(
    source: FilePath,
    over: Over,
    *,
    measures: str | Sequence[str] = (),
    overrides: Mapping[str, object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Run a scene for each row, with `measures` such as "ball.max_y" as its outputs.

    `source` and the keys of `over` and `overrides` are as for `load_scene`. `over` and the other
    options are as for `sweep`.
    """
    from tumble.lab.sweeping.jobs import scene_job  # which loads the engine

    return _sweep_job(partial(scene_job, source), over, measures, overrides, options)


def sweep_throw(
    over: Over,
    *,
    measures: str | Sequence[str] = (),
    overrides: Mapping[str, object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Make a throw for each row, with the keys and measures of `tumble sweep throw`.

    `overrides` holds the values that every row shares. `over` and the other options are as for
    `sweep`.
    """
    from tumble.lab.sweeping.jobs import throw_job

    return _sweep_job(throw_job, over, measures, overrides, options)


def _sweep_job(
    make_job: Callable[..., Any], over: Over, measures: Any, overrides: Any, options: dict[str, Any]
) -> pd.DataFrame:
    if not isinstance(overrides, Mapping | None):
        raise InputError(f"overrides is {show(overrides)}. Give a dict of keys and their values.")
    settings = {str(key): value for key, value in (overrides or {}).items()}
    plan = make_plan(over, options.pop("samples", None), options.pop("seed", 0))
    job = make_job(plan, settings, [str(name) for name in np.ravel(measures)])
    return sweep(job.function, plan, vectorized=job.vectorized, **options)


@contextmanager
def run_sweep(
    function: Function,
    plan: Plan,
    folder: Path | None,
    *,
    vectorized: bool,
    keep_finished: bool,
    workers: int | None,
    client: Any,
    progress: bool,
) -> Iterator[tuple[Results, Summary]]:
    """Run every row, and yield the results while the folder is still held."""
    began = time.perf_counter()
    _check_signature(function, plan.names)
    pool = _choose_pool(function, vectorized, workers, client)
    opening: AbstractContextManager[Store] = (
        open_folder(folder, plan, Identity((function, version("tumble"))).digest, keep_finished)
        if folder
        else nullcontext(Store())
    )
    with opening as store:
        results = Results(plan, store)
        with closing(pool), progress_bar(results, progress) as update:
            try:
                Dispatcher(results, pool, vectorized).run(update)
            finally:
                results.save()
        results.finish()
        yield results, summarise(results, time.perf_counter() - began)


def _choose_pool(function: Function, vectorized: bool, workers: int | None, client: Any) -> Pool:
    if workers is not None:
        if client is not None:
            raise InputError("A cluster has workers of its own. Leave out the number of workers.")
        if whole_number("workers", workers, 1) == 1:
            return ThisProcess(function, vectorized)
    task = pickle_task(function, Identity(function).modules, vectorized)
    if client is None:
        return Processes(task, workers)
    return Cluster(task, client)


def _check_signature(function: Function, names: list[str]) -> None:
    if not callable(function):
        raise InputError(f"function is {show(function)}. Give a function, and then the rows.")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:  # compiled functions need not have one
        return
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise InputError(
            f"The function takes ({', '.join(signature.parameters)}), and the sweep gives "
            f"({', '.join(names)}): {error}. Use the same names in both."
        ) from None


def _check_memory(plan: Plan) -> None:
    needed = 8 * plan.count * (len(plan.names) + 2)  # with one output, and the errors
    if needed > spare_memory(needed):
        raise InputError(
            f"A table of {plan.count:,} rows needs over {needed // 10**9:,} GB, more than is free. "
            "Use a coarser grid, or leave the rows on disk with out= and load=False."
        )
