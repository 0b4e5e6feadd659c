"""Cutting the rows into chunks of a fraction of a second, and keeping a pool busy with them."""

import math
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from tumble.lab.sweeping.chunk import Outcome, Rows
from tumble.lab.sweeping.pools import Pool, WorkerDied
from tumble.lab.sweeping.results import Results

_CHUNK_SECONDS = 0.25  # long beside the cost of sending one, and short enough to lose
_GROWTH = 8
_WAKE_SECONDS = 0.25
_DIED = "WorkerDied: the process ended twice while it ran this row. It may need more memory."


class Dispatcher:
    def __init__(self, results: Results, pool: Pool, vectorized: bool) -> None:
        self._results, self._pool, self._vectorized = results, pool, vectorized
        self._unfinished = results.unfinished()
        self._waiting: deque[Rows] = deque()
        self._running: dict[Future[Any], Rows] = {}
        self._deaths: Counter[int] = Counter()
        self._size, self._quickest = 1, math.inf

    def run(self, on_progress: Callable[[], object]) -> None:
        """Until every row has its results or its error."""
        while self._fill():
            self._results.save_if_due()  # while the workers are busy
            on_progress()
            for future in wait(self._running, _WAKE_SECONDS, FIRST_COMPLETED).done:
                rows = self._running.pop(future)
                try:
                    self._accept(rows, self._pool.collect(future))
                except WorkerDied:
                    self._retry(rows)

    def _fill(self) -> bool:
        while len(self._running) < self._pool.room() and (rows := self._take()) is not None:
            self._running[self._pool.submit(self._results.plan.inputs(rows))] = rows
        return bool(self._running)

    def _take(self) -> Rows | None:
        rows = self._waiting.popleft() if self._waiting else next(self._unfinished, None)
        if rows is None:
            return None
        if len(rows) > self._size:
            self._waiting.appendleft(rows[self._size :])
        return rows[: self._size]

    def _accept(self, rows: Rows, outcome: Outcome) -> None:
        self._results.record(rows[: outcome.count], outcome)
        if outcome.count < len(rows):
            self._waiting.appendleft(rows[outcome.count :])
        aim = _CHUNK_SECONDS
        if self._vectorized:  # a call may have a fixed cost, which only more rows can spread
            self._quickest = min(self._quickest, outcome.seconds)
            aim = max(aim, 2 * self._quickest)
        scale = aim / max(outcome.seconds, 1e-9)
        self._size = max(1, min(round(outcome.count * scale), _GROWTH * self._size, 2**31))

    def _retry(self, rows: Rows) -> None:
        """A row that kills its worker is found by halving, and gets a second chance."""
        if len(rows) > 1:
            self._waiting.extendleft([rows[len(rows) // 2 :], rows[: len(rows) // 2]])
            return
        self._deaths[rows.item()] += 1
        if self._deaths[rows.item()] < 2:
            self._waiting.appendleft(rows)
        else:
            self._results.record(rows, Outcome(1, errors={0: _DIED}))
