"""Marking functions and classes for compiling, and finding the kernel for a call."""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import cache, partial, wraps
from types import ModuleType
from typing import Any, cast

from .interrupts import deferred_interrupts
from .states import Uncompiled
from .waits import waiting

_PYTHON_STATES = (Uncompiled, list)
_kernels: dict[tuple[Any, ...], Callable[..., Any]] = {}  # by function and argument types
_definitions: Counter[str] = Counter()


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function of positional arguments. Other compiled code inlines it."""

    @wraps(function)
    def call(*args: Any) -> Any:
        return (function if isinstance(args[0], _PYTHON_STATES) else _kernel(call, args))(*args)

    _count_definition(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, _mark(call, "inline"))


def bind[T](function: Callable[..., T], *args: Any) -> Callable[..., T]:
    """Fix all but the last argument of a `@jit` function, and skip their conversion.

    `args` ends with an example of the last argument, which later calls must match in type.
    """
    if isinstance(args[0], _PYTHON_STATES):
        return partial(inspect.unwrap(function), *args[:-1])
    return partial(_kernel(function, args, bound=True), _compiler().pack(args[:-1]))


def compiled[Class: type](cls: Class) -> Class:
    """Let compiled code call the public methods of a named tuple and of its subclasses."""
    if "_jit_role" in vars(cls):
        return cls
    # numba tells arguments apart by their classes' names, so a second class needs another name.
    if (count := _count_definition(cls.__name__)) > 1:
        cls.__name__ += f"__{count}"
    cast(Any, cls).__init_subclass__ = classmethod(compiled)
    return _mark(cls, "state")


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call a function that is not inlined, may allocate and may reorder sums.

    Called from Python, it runs as Python.
    """
    return _mark(function, "routine")


def in_python[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call back, slowly, into a Python function that returns an int."""
    return _mark(function, "python")


def linked[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a large function once. Compiled code can call it after `link`, in that process.

    numba optimises any other callee again inside each of its callers.
    """
    return _mark(jit(function), "linked")


def link(function: Callable[..., Any], *args: Any) -> None:
    """Compile or load a `@linked` function for arguments like these, if that is still to do."""
    _compiler().link(function, args)


def _mark[T](marked: T, role: str) -> T:
    cast(Any, marked)._jit_role = role
    return marked


def _count_definition(name: str) -> int:
    """How often the name has now been defined. A notebook or a reload defines it again."""
    _definitions[name] += 1
    if _definitions[name] > 1:
        _kernels.clear()
    return _definitions[name]


def _kernel(
    function: Callable[..., Any], args: tuple[Any, ...], bound: bool = False
) -> Callable[..., Any]:
    try:
        kinds = _compiler().compute_fingerprint(args)
    except NotImplementedError:  # the quick way knows only numbers, arrays and tuples
        kinds = _compiler().typeof(args)
    # A class pickled by value may bring a name that is taken.
    key = function, type(args[0]), kinds, bound
    kernel = _kernels.get(key)
    if kernel is None:
        kernel = _kernels[key] = _compiler().kernel_for(function, args, bound)
    return kernel


@cache
def _compiler() -> ModuleType:
    with deferred_interrupts(), waiting():
        from . import compiler
    return compiler
