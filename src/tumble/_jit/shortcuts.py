"""Spare Numba the passes and the repeated look-ups that kernels do not need."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import ir_utils, ssa, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.interpreter import Interpreter

from tumble._jit.lowering import KernelLower


class _Interpreter(Interpreter):
    def post_process(self, peepholes: list[Any], function: Any) -> Any:
        """Kernels have no `with` blocks or dictionaries."""
        needless = "peep_hole_delete_with_exit", "peep_hole_fuse_dict_add_updates"
        return super().post_process([p for p in peepholes if p.__name__ not in needless], function)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(FunctionPass):
    """From bytecode to SSA form, with no study of how long each variable lives."""

    _name = "tumble_translate"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.func_ir = ssa.reconstruct_ssa(_Interpreter(state.func_id).interpret(state.bc))
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed_passes.NativeLowering):
    _name = "tumble_lower"
    lowering_class = KernelLower


def lean_pipeline() -> Any:
    """Kernels have no closures, generators or inlined overloads, and are never inspected."""
    pipeline = PassManager("kernel")
    for one in (
        _Translate,
        untyped_passes.FixupArgs,
        typed_passes.NopythonTypeInference,
        _Lower,
        typed_passes.NoPythonBackend,
    ):
        pipeline.add_pass(one)
    pipeline.finalize()
    return pipeline


_ANSWERS: dict[tuple[Any, ...], Any] = {}


@contextmanager
def remembering_types(context: Any) -> Iterator[None]:
    """For each `+` and field, Numba tries dozens of templates in each round of typing."""
    of_call, of_attribute = context.resolve_function_type, context.resolve_getattr

    def call(function: Any, args: Any, keywords: Any) -> Any:
        key = function, tuple(args), *dict(keywords).items()
        if key not in _ANSWERS:
            _ANSWERS[key] = of_call(function, args, keywords)
        return _ANSWERS[key]

    def attribute(*key: Any) -> Any:
        if key not in _ANSWERS:
            _ANSWERS[key] = of_attribute(*key)
        return _ANSWERS[key]

    context.resolve_function_type, context.resolve_getattr = call, attribute
    try:
        yield
    finally:
        context.resolve_function_type, context.resolve_getattr = of_call, of_attribute
