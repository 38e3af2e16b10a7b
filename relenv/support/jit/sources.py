"""Finding all that a kernel is compiled from: functions, methods and the constants they name.

It reads the loaded code and no file, so it holds for notebooks and for files edited since import.
"""

import dis
import hashlib
import inspect
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import is_jitted

from .states import assign, prefetch, slot

_LIBRARIES = {"builtins", "cmath", "math", "numba", "numpy", "operator", "_operator", "random"}
_CONSTANTS = (int, float, complex, str, bytes, slice, np.generic, np.dtype, type(None), type(...))
_TUPLES: Any = (tuple, types.BaseTuple)
_PLAIN_TYPES = (types.Number, types.Boolean, types.Array, types.NoneType, types.UnicodeType)


def role_of(value: Any) -> str | None:
    """How a function or class was marked for compiling, if it was."""
    is_markable = inspect.isfunction(value) or isinstance(value, type)
    return getattr(value, "_jit_role", None) if is_markable else None


def methods_of(cls: type) -> dict[str, Any]:
    """The methods that compiled code may call. Only a `@compiled` class has any."""
    members = inspect.getmembers(cls, inspect.isfunction) if role_of(cls) else []
    return {name: method for name, method in members if not name.startswith("_")}


class Source:
    """What a function reaches when it is called with arguments of these numba types."""

    def __init__(self, function: Any, kinds: tuple[Any, ...]) -> None:
        self.functions: list[Any] = []  # the marked functions and the methods
        self.complete = True  # false if it uses code that could change without changing `digest`
        self._seen: dict[Any, int] = {}
        description = self._function(function), self._describe(kinds)
        self.digest = hashlib.sha256(repr(description).encode()).hexdigest()

    def _describe(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """Plain data that stands for a value. Of a module, only the given names count."""
        if isinstance(value, _CONSTANTS):
            return type(value).__name__, repr(value)
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.strides, value.tobytes()
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        if isinstance(value, _TUPLES):
            cls = getattr(value, "instance_class", type(value))
            return self._class(cls), [self._describe(item) for item in value]
        if isinstance(value, _PLAIN_TYPES):
            return str(value)
        if isinstance(value, CodeType):
            code = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            return code, value.co_argcount, self._describe(value.co_consts)
        if isinstance(value, ModuleType):
            return self._module(value, names)
        if isinstance(value, type) and issubclass(value, tuple):
            return self._class(value)
        if role_of(value):
            return role_of(value), self._function(value)
        home = getattr(value, "__module__", None) or type(value).__module__
        is_built_in = value is slot or value is assign or value is prefetch
        if is_built_in or (_is_library(home) and hasattr(value, "__name__")):
            return home, value.__name__
        # numba may compile anything else from code that is registered elsewhere.
        self.complete = False
        if is_jitted(value) or inspect.isfunction(value):
            return id(value), self._body(inspect.unwrap(value))
        return id(value)

    def _function(self, function: Any) -> Any:
        self.functions.append(function)
        if role_of(function) == "python":
            # numba stores an importable function by name, and any other with its code.
            self.complete &= function.__module__.partition(".")[0] == __name__.partition(".")[0]
            return function.__module__, function.__qualname__
        return self._body(inspect.unwrap(function))

    def _body(self, function: Any) -> Any:
        if not self._is_new(function):
            return self._seen[function]
        code, scope = function.__code__, function.__globals__
        global_names, names = _names(code)
        values = [scope.get(name) for name in global_names]
        values += [cell.cell_contents for cell in function.__closure__ or ()]
        values += [code, function.__defaults__]
        return function.__qualname__, [self._describe(value, names) for value in values]

    def _class(self, cls: Any) -> Any:
        if not hasattr(cls, "_fields"):
            return None
        if not self._is_new(cls):
            return self._seen[cls]
        methods = [(name, self._function(method)) for name, method in methods_of(cls).items()]
        defaults = self._describe(cls.__new__.__defaults__)
        return cls.__module__, cls.__qualname__, cls._fields, defaults, methods

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> Any:
        if _is_library(module.__name__) or not self._is_new((module, names)):
            return module.__name__
        return [self._describe(vars(module).get(name), names) for name in names]

    def _is_new(self, value: Any) -> bool:
        count = len(self._seen)
        return self._seen.setdefault(value, count) == count


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@cache
def _names(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals that code loads, and all the names in it, with those of its inner functions."""
    loaded = tuple(op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    names = code.co_names
    for inner_loaded, inner_names in map(_names, filter(inspect.iscode, code.co_consts)):
        loaded, names = loaded + inner_loaded, names + inner_names
    return loaded, names
