"""Optimise each entry point once, as a whole program.

Left to itself, Numba optimises and generates machine code for every function together with all
that it calls, so a kernel five calls deep is compiled five times. Here a kernel stays as plain IR
until an entry point gathers it.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core.codegen import CodeLibrary, JITCodeLibrary
from numba.core.compiler import Compiler

from tumble._jit.shortcuts import lean_pipeline

_INLINING_THRESHOLD = 100


class _KernelLibrary(JITCodeLibrary):
    """The text of a kernel's IR, which waits to be linked and is never run from here."""

    def __init__(self, codegen: Any, name: str) -> None:
        CodeLibrary.__init__(self, codegen, name)  # without a module of LLVM's
        self.callees: dict[Any, None] = {}
        self.text = ""

    @property
    def codegen(self) -> Any:
        """Numba stores a pointer in each function's machine code, and there is none."""
        return (
            SimpleNamespace(set_env=lambda name, environment: None)
            if self._finalized
            else self._codegen
        )

    def add_linking_library(self, library: Any) -> None:
        self.callees[library] = None

    def add_ir_module(self, module: Any) -> None:
        self.text, self._finalized = str(module), True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


def _merged(modules: list[Any]) -> Any:
    """In halves, since each link walks the whole module that it adds to."""
    if len(modules) == 1:
        return modules[0]
    whole = _merged(modules[: len(modules) // 2])
    whole.link_in(_merged(modules[len(modules) // 2 :]))
    return whole


class _EntryLibrary(JITCodeLibrary):
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        gathered = dict.fromkeys(self._linking_libraries)
        waiting = list(gathered)
        kernels = []
        while waiting:
            if isinstance(library := waiting.pop(), _KernelLibrary):
                kernels.append(llvm.parse_assembly(library.text))
                waiting += [callee for callee in library.callees if callee not in gathered]
                gathered |= library.callees
        if kernels:
            module = _merged(kernels)
            names = [function.name for function in module.functions if not function.is_declaration]
            self._final_module.link_in(module)
            for name in names:  # LLVM then sees every call, and drops what is unused
                self._final_module.get_function(name).linkage = "internal"
        self._linking_libraries = [x for x in gathered if not isinstance(x, _KernelLibrary)]
        self._final_module.verify()
        super().finalize()

    def _get_module_for_linking(self) -> Any:
        """Cached beside the machine code. No kernel calls an entry point, so its names suffice."""
        names = ir.Module()
        for function in self.get_defined_functions():
            if function.linkage == llvm.Linkage.external:
                ir.GlobalVariable(names, ir.IntType(8), function.name).initializer = ir.IntType(8)(
                    0
                )
        return llvm.parse_assembly(str(names))

    def _optimize_final_module(self) -> None:
        """The vectors are explicit, so unrolling and vectorising loops would only add bulk."""
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        tuning.inlining_threshold = _INLINING_THRESHOLD
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class KernelCompiler(Compiler):
    library_class: type[Any] = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        return [lean_pipeline()]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(
            self.state.targetctx.codegen(), function.__qualname__
        )
        self.state.library.enable_object_caching()
        compiled = super().compile_extra(function)
        compiled.fndesc.typemap = compiled.fndesc.calltypes = None  # they would keep all its IR
        return compiled


class EntryCompiler(KernelCompiler):
    library_class = _EntryLibrary
