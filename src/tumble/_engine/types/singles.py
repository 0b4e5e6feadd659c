"""The solver's records in single precision, where a batch of the same size has eight lanes.

A group of many blocks is solved on these, by the same source. Positions stay in double precision,
since the solver sees only offsets.
"""

from typing import Any

from tumble._engine.types.solver import (
    AxisBatch,
    Block,
    BodyExtra,
    ContactBatch,
    PointBatch,
    SolverBody,
    SubstepGroup,
)
from tumble._jit.lanes import Lanes, Quad, Singles
from tumble._jit.rows import IndexLanes, IndexSingles, recaster, retyped

IN_SINGLES: dict[Any, Any] = {row: retyped(row, {Lanes: Quad}) for row in (SolverBody, BodyExtra)}
for batch in ContactBatch, PointBatch, AxisBatch:
    IN_SINGLES[batch] = retyped(batch, {Lanes: Singles, IndexLanes: IndexSingles})
for holder in Block, SubstepGroup:
    IN_SINGLES[holder] = retyped(holder, IN_SINGLES)

in_singles = recaster(IN_SINGLES[SubstepGroup])

FEWEST_BODIES = 300
"""In a substep group of many blocks."""
