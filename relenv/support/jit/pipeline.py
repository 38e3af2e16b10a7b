"""numba's pipeline, without the work that kernels do not need. That halves the time to compile."""

from typing import Any

from numba.core import cgutils, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NativeLowering, NopythonRewrites

from .sources import role_of


class KernelPipeline(Compiler):
    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        # These rewrites fuse arithmetic on arrays, which only code that may allocate can have.
        skipped = None if self.state.flags.nrt else NopythonRewrites
        manager.passes = [
            (_Lowering if step is NativeLowering else step, label)
            for step, label in manager.passes
            if step is not skipped
        ]
        manager.finalize()
        return [manager]


class Callee(CPUDispatcher):
    """Compiles a function only as far as LLVM's IR, which each kernel that calls it finishes.

    numba would also optimise it with its own callees, and make machine code that nothing runs.
    """

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        options = options | {"nopython": True}
        super().__init__(function, targetoptions=options, pipeline_class=_CalleePipeline)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


class _CalleePipeline(KernelPipeline):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), "callee")
        return super().define_pipelines()


class _CalleeLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Simplify each function alone. Without that, its loops may not vectorise once inlined."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Lower(Lower):
    """Gives LLVM less code to simplify."""

    def init(self) -> None:
        """Keeps arguments off the stack, from which numba would copy a whole state at each use."""
        super().init()
        for line in self.blocks[min(self.blocks)].find_insts(ir.Assign):
            name = line.target.name
            if isinstance(line.value, ir.Arg) and len(self.func_ir._definitions[name]) == 1:
                self._singly_assigned_vars.add(name)

    def delvar(self, name: str) -> None:
        if self.context.enable_nrt:
            super().delvar(name)

    def lower_inst(self, line: Any) -> None:
        """Writes `array[:] = number` as one plain loop. numba's is for any slice, and long."""
        if not (isinstance(line, ir.StaticSetItem) and line.index == slice(None)):
            return super().lower_inst(line)
        kind, given = self.typeof(line.target.name), self.typeof(line.value.name)
        is_flat = isinstance(kind, types.Array) and kind.layout == "C"
        if not (is_flat and isinstance(given, types.Number | types.Boolean)):
            return super().lower_inst(line)
        context, builder = self.context, self.builder
        array = context.make_array(kind)(context, builder, self.loadvar(line.target.name))
        value = self._cast_var(line.value, kind.dtype)
        with cgutils.for_range(builder, array.nitems) as loop:
            context.pack_value(builder, kind.dtype, value, builder.gep(array.data, [loop.index]))


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "relenv_lowering"
    lowering_class = _Lower


class _StateModel(models.TupleModel):
    """Passes a state as one argument. numba would take it apart into hundreds at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


def _model(manager: Any, kind: Any) -> Any:
    return (_StateModel if role_of(kind.instance_class) else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _model)
