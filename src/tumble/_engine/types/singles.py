"""The solver's records in single precision, where a batch of the same size holds eight links.

A level of many blocks is solved on these, by the same source. Positions stay in double precision,
since the solver sees only offsets.
"""

from typing import Any

from tumble._engine.types.solver import Batch, Block, Frame, Level, Lines, Mover, Pins
from tumble._jit.lanes import Lanes, Quad, Singles
from tumble._jit.rows import IndexLanes, IndexSingles, recaster, retyped

IN_SINGLES: dict[Any, Any] = {row: retyped(row, {Lanes: Quad}) for row in (Mover, Frame)}
for batch in Batch, Pins, Lines:
    IN_SINGLES[batch] = retyped(batch, {Lanes: Singles, IndexLanes: IndexSingles})
for holder in Block, Level:
    IN_SINGLES[holder] = retyped(holder, IN_SINGLES)

in_singles = recaster(IN_SINGLES[Level])

FEWEST_BODIES = 300
"""In a level of many blocks."""
