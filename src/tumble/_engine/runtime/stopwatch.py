"""Time the stages of a step, when Python has lent the engine a clock."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tumble._engine.types.sim import Sim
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
def lap(sim: Sim, stage: int) -> None:
    """Charge the time since the last lap to a stage."""
    if sim.clock:
        now = _read_clock(sim.clock)
        sim.stage_seconds[stage] += now - sim.last_lap
        sim.last_lap = now
