"""Time the stages of a step, when Python has lent the engine a clock."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tumble._engine.types.state import State
from tumble._jit.compile import inline

STAGES = ("plan", "pairs", "contacts", "islands", "prepare", "solve", "impacts", "move", "sleep")
PLAN, PAIRS, CONTACTS, ISLANDS, PREPARE, SOLVE, IMPACTS, MOVE, SLEEP = range(len(STAGES))
IDLE_TIME = len(STAGES)


@intrinsic
def _read_clock(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        clock = ir.FunctionType(ir.DoubleType(), []).as_pointer()
        return builder.call(builder.inttoptr(args[0], clock), [])

    return types.float64(types.int64), emit


@inline
def lap(state: State, stage: int) -> None:
    """Charge the time since the last lap to a stage."""
    if state.clock:
        now = _read_clock(state.clock)
        state.stage_seconds[stage] += now - state.last_lap
        state.last_lap = now
