"""From Numba's typed IR to LLVM's, by the shortest way.

Numba gives each variable a place in memory, to count its references, and LLVM must then undo that.
Kernels count none, so here a variable is a value and a phi stays a phi.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.lowering import Lower


def call(context: Any, builder: Any, callee: Any, signature: Any, args: Any) -> Any:
    """Emit a call of a kernel. If it raises, so does the caller."""
    result = cgutils.alloca_once(builder, callee.function_type.args[0].pointee)
    exception = builder.function.args[1]
    values = context.get_arg_packer(signature.args).as_arguments(builder, args)
    status = builder.call(callee, [result, exception, *values])
    with builder.if_then(builder.icmp_signed("!=", status, status.type(0)), likely=False):
        builder.ret(status)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))


def _is_phi(statement: Any) -> bool:
    return isinstance(statement, ir.Assign) and getattr(statement.value, "op", "") == "phi"


_TWO = types.literal(2)
_OPERATORS: dict[tuple[Any, Any], Any] = {}


class KernelLower(Lower):
    def init(self) -> None:
        self._values: dict[str, Any] = {}

    def loadvar(self, name: str) -> Any:
        return self._values[name]

    def lower_function_body(self) -> Any:
        entry, builder = self.builder.block, self.builder
        self.pre_lower()
        arriving: dict[int, list[tuple[str, Any]]] = {label: [] for label in self.blocks}
        for label, block in self.blocks.items():
            self.blkmap[label] = builder.append_basic_block()
            builder.position_at_end(self.blkmap[label])
            for statement in filter(_is_phi, block.body):
                name, phi = statement.target.name, statement.value
                self._values[name] = builder.phi(self.context.get_value_type(self.typeof(name)))
                for source, variable in zip(phi.incoming_blocks, phi.incoming_values, strict=True):
                    arriving[source].append((name, variable))
        for label in compute_cfg_from_blocks(self.blocks).topo_order():
            builder.position_at_end(self.blkmap[label])
            *statements, jump = self.blocks[label].body
            for statement in statements:
                self._lower(statement)
            for name, variable in arriving[label]:
                self._values[name].add_incoming(self._as(variable, name), builder.block)
            self._lower(jump)
        return entry

    def _as(self, variable: Any, target: str) -> Any:
        if variable is ir.UNDEFINED:
            return self.context.get_constant_null(self.typeof(target))
        return self._cast_var(variable, self.typeof(target))

    def _lower(self, statement: Any) -> None:
        self.loc = statement.loc
        try:
            if not isinstance(statement, ir.Assign):
                self.lower_inst(statement)
            elif not _is_phi(statement):
                name = statement.target.name
                self._values[name] = self.lower_assign(self.typeof(name), statement)
        except Exception as error:
            error.add_note(self.loc.strformat())
            raise

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        if isinstance(kind, types.Function | types.Dispatcher):  # its type says which it is
            return self.context.get_dummy_value()
        return super().lower_assign(kind, statement)

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        if function is operator.pow and self.typeof(expression.rhs.name) == _TWO:
            base = self._cast_var(expression.lhs, signature.return_type)  # Numba would call a loop
            signature = signature.return_type(signature.return_type, signature.return_type)
            function, operands = operator.mul, [base, base]
        else:
            operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        key = function, signature
        if key not in _OPERATORS:
            typing = self.context.typing_context
            kind = typing.resolve_value_type(function)
            _OPERATORS[key] = self.context.get_function(
                kind, kind.get_call_type(typing, signature.args, {})
            )
        value = _OPERATORS[key](self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def _lower_call_normal(self, function: Any, expression: Any, signature: Any) -> Any:
        if not isinstance(function, types.Dispatcher):
            return super()._lower_call_normal(function, expression, signature)
        assert not isinstance(signature.return_type, types.Optional), "it returns None at times"
        assert function.dispatcher.targetoptions.get("no_cpython_wrapper"), "call it as a Callee"
        compiled = function.dispatcher.overloads[signature.args]
        self.library.add_linking_library(compiled.library)
        callee = self.context.declare_function(self.module, compiled.fndesc)
        given = expression.args, expression.vararg, expression.kws
        args = self.fold_call_args(function, signature, *given)
        return call(self.context, self.builder, callee, signature, args)
