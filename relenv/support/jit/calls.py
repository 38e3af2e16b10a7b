"""Teaching numba the calls that compiled code makes: to marked functions and to methods."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding
import numba
from numba.core import cgutils, types
from numba.core.dispatcher import ObjModeLiftedWith
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import lower_builtin, overload

from . import fields  # noqa: F401 - registers its functions with numba
from .pipeline import Callee
from .sources import Source, methods_of, role_of

# A callee would inherit any option left out here from its first caller.
OPTIONS: Any = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": False,
    "forceinline": False,
    "no_cfunc_wrapper": True,
}
_INLINED = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
_ROUTINE = _INLINED | {"forceinline": False, "_nrt": True, "fastmath": {"reassoc", "contract"}}

linked: dict[Any, Any] = {}  # numba's result for each `@linked` function
_dispatchers: dict[tuple[Any, str], Any] = {}


def prepare(source: Source) -> None:
    """Make all that a kernel reaches callable, as it is now defined."""
    _dispatcher.cache_clear()
    for function in source.functions:
        _register(function)


def publish(function: Any, kernel: Any) -> None:
    """Give compiled callers the address of a `@linked` function's kernel."""
    address = kernel.library.get_pointer_to_function(kernel.fndesc.llvm_func_name)
    llvmlite.binding.add_symbol(_symbol(function), address)
    linked[function] = kernel


def is_callback(dispatcher: Any) -> bool:
    """Whether this is the part of a kernel that calls an `@in_python` function."""
    lifted = isinstance(dispatcher, ObjModeLiftedWith)
    return lifted and dispatcher.func_ir.func_id.modname == __name__


@cache
def _register(function: Any) -> Any:
    """Tell numba how to type and emit calls of a function. Returns the template that types them."""
    if role_of(function) == "python":
        return overload(function, OPTIONS | {"_nrt": True}, strict=False)(_callback(function))
    is_linked = role_of(function) == "linked"

    class Call(AbstractTemplate):
        key = function
        this = None  # numba sets it to the state's type, for a method

        def generic(self, kinds: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            if is_linked:
                return linked[function].signature
            kinds = kinds if self.this is None else (self.this, *kinds)
            callee = types.Dispatcher(_dispatcher(function, kinds))
            signature = callee.get_call_type(self.context, kinds, keywords)
            return signature if self.this is None else signature.as_method()

    @lower_builtin(function, types.VarArg(types.Any))
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if is_linked:
            return _call_symbol(_symbol(function), context, builder, signature, values)
        dispatcher = _dispatcher(function, signature.args)
        dispatcher.compile(signature.args)
        callee = dispatcher.overloads[signature.args]
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)

    infer_global(function, types.Function(Call))
    return Call


@cache
def _dispatcher(function: Any, kinds: tuple[Any, ...]) -> Any:
    """The compiler of a callee. Kernels share it until anything that the callee reaches changes."""
    key = function, Source(function, kinds).digest
    if key not in _dispatchers:
        options = _ROUTINE if role_of(function) == "routine" else _INLINED
        _dispatchers[key] = Callee(inspect.unwrap(function), options)
    return _dispatchers[key]


def _callback(function: Any) -> Callable[..., Any]:
    def callback(*args: Any) -> int:
        with numba.objmode(result="int64"):
            result = function(*args)
        return result

    return lambda *kinds: callback


def _symbol(function: Any) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _call_symbol(symbol: str, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    convention, result, kinds = context.call_conv, signature.return_type, signature.args
    kind = convention.get_function_type(result, kinds)
    callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
    status, value = convention.call_function(builder, callee, result, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


@infer_getattr
class _Methods(AttributeTemplate):
    key = types.BaseNamedTuple

    def resolve(self, state: Any, name: str) -> Any:
        method = None if name in state.fields else methods_of(state.instance_class).get(name)
        return method and types.BoundFunction(_register(method), state)
