"""Compiling with numba, so that one source serves compiled learners and users' Python ones.

State is a `@compiled` named tuple of arrays, with methods. A `@jit` function runs as machine code,
unless its first argument is `Uncompiled`; then the same lines run as Python. Compiled code
allocates nothing and counts no references, which makes array views and nested tuples free.
numba is imported at the first call, because importing it takes longer than most commands.
"""

from __future__ import annotations

import copy
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)
T = TypeVar("T")

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {**_OPTIONS, "forceinline": True}
_unregistered: list[Callable[[Any], Any]] = []
_methods: dict[str, Any] = {}
_classes: dict[str, type] = {}
_lock = threading.Lock()


class Uncompiled:
    """A learner's state that lives in Python. Its snapshot is a deep copy."""


def jit(function: Function) -> Function:
    """Compile a function of positional arguments. Other compiled code inlines it."""

    @wraps(function)
    def call(*args: Any) -> Any:
        return function(*args) if _is_python(args[0]) else dispatcher_of(function)(*args)

    _overload(call, lambda *types: function)
    return cast(Function, call)


def bind(function: Callable[..., T], *args: Any) -> Callable[..., T]:
    """Fix all but the last argument of a `@jit` function, and skip its dispatch on types.

    `args` ends with an example of the last argument, which later calls must match in type.
    """
    source = inspect.unwrap(function)
    if _is_python(args[0]):
        return partial(source, *args[:-1])
    dispatcher = dispatcher_of(source)
    return partial(dispatcher.compile(tuple(map(dispatcher.typeof_pyval, args))), *args[:-1])


def compiled(cls: Class) -> Class:
    """Let compiled code call a named tuple's methods, with positional arguments.

    To numba, a method's name belongs to all named tuples: it has one number of arguments, and it
    hides any field of that name.
    """
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            if name not in _methods:
                _unregistered.append(partial(_register_method, name))
            first = _methods.setdefault(name, method)
            if first.__code__.co_argcount != method.__code__.co_argcount:
                raise TypeError(f"rename {method.__qualname__}: see {first.__qualname__}")
    return cls


def in_python(function: Function) -> Function:
    """Let compiled code call back, slowly, into a Python function that returns an int."""

    def register(numba: Any) -> None:
        def callback(*args: Any) -> int:
            with numba.objmode(result="int64"):
                result = function(*args)
            return result

        options = {"_nrt": True, "nogil": False, "forceinline": False}
        numba.extending.overload(function, options, strict=False)(lambda *types: callback)

    _unregistered.append(register)
    return function


def stack(state: T, count: int) -> T:
    """Repeat a state, giving each array a leading axis of slots. Plain tuples stay shared."""
    if isinstance(state, Uncompiled):
        return cast(T, [copy.deepcopy(state) for _ in range(count)])
    if isinstance(state, np.ndarray):
        return cast(T, state[None] if count == 1 else np.repeat(state[None], count, axis=0))
    return _map_fields(stack, state, count)


def slot(stacked: T, index: int) -> T:
    """One slot of a stacked state, as views."""
    if isinstance(stacked, np.ndarray | list):
        return stacked[index]
    return _map_fields(slot, stacked, index)


def assign(target: T, source: T) -> None:
    """Overwrite one state with another of the same shape."""
    if isinstance(target, Uncompiled):
        vars(target).update(copy.deepcopy(vars(source)))
    elif isinstance(target, np.ndarray):
        target[...] = source
    elif hasattr(target, "_fields"):
        for fields in zip(cast(tuple, target), cast(tuple, source), strict=True):
            assign(*fields)


def nbytes(state: Any) -> int:
    """The memory that each slot of this state takes."""
    return sum(map(nbytes, state)) if hasattr(state, "_fields") else getattr(state, "nbytes", 0)


def _map_fields(function: Callable[[Any, int], Any], state: Any, argument: int) -> Any:
    if hasattr(state, "_fields"):
        return state._make(function(field, argument) for field in state)
    return state


def _is_python(state: Any) -> bool:
    return isinstance(state, Uncompiled | list)


def _overload(function: Callable[..., Any], choose: Callable[..., Any]) -> None:
    _unregistered.append(
        lambda numba: numba.extending.overload(function, _INLINED, strict=False)(choose)
    )


def _register_method(name: str, numba: Any) -> None:
    @wraps(_methods[name])
    def choose(state: Any, *types: Any) -> Any:
        return getattr(state.instance_class, name, None)

    named_tuple = numba.types.BaseNamedTuple
    numba.extending.overload_method(named_tuple, name, jit_options=_INLINED, strict=False)(choose)


def _paths(kind: Any, path: str, leaf: Callable[[str], str], group: str) -> str:
    """Spell out an expression over a state's arrays; numba cannot loop over mixed tuples."""
    if hasattr(kind, "fields") and hasattr(kind, "instance_class"):
        parts = [_paths(field, f"{path}[{i}]", leaf, group) for i, field in enumerate(kind)]
        _classes[kind.instance_class.__name__] = kind.instance_class
        return f"{group.format(kind.instance_class.__name__)}({', '.join(parts)},)"
    return leaf(path) if hasattr(kind, "ndim") else f"state{path}"


def _compiled_slot(kind: Any, index: Any) -> Any:
    body = _paths(kind, "", lambda path: f"state{path}[index]", "{}")
    return eval(f"lambda state, index: {body}", dict(_classes))


def _compiled_assign(kind: Any, source: Any) -> Any:
    body = _paths(kind, "", lambda path: f"copy(state{path}, source{path})", "")
    return eval(f"lambda state, source: ({body}, None)[1]", {"copy": _copy_array})


@jit
def _copy_array(target: np.ndarray, source: np.ndarray) -> None:
    to, of = target.flat, source.flat
    for index in range(source.size):
        to[index] = of[index]


_overload(slot, _compiled_slot)
_overload(assign, _compiled_assign)


def dispatcher_of(function: Callable[..., Any]) -> Any:
    """numba's dispatcher for a plain function, cached on disk."""
    if _unregistered:
        import numba.extending

        with _lock:
            while _unregistered:
                _unregistered[-1](numba)
                _unregistered.pop()
    return _cached(function)


@cache
def _cached(function: Any) -> Any:
    import numba

    # numba's cache notices edits to the function's own file only, so the name covers the rest.
    package = function.__module__.partition(".")[0]
    function.__qualname__ += "_" + _digest(__package__) + _digest(package)
    options: Any = {**_OPTIONS, "nogil": True, "no_cfunc_wrapper": True}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder is writable
        return numba.njit(function, **options)


@cache
def _digest(package: str) -> str:
    folders = getattr(sys.modules.get(package), "__path__", [])
    sources = [path.read_bytes() for top in folders for path in sorted(Path(top).rglob("*.py"))]
    return hashlib.sha256(b"".join(s for s in sources if b"jit import" in s)).hexdigest()[:8]
