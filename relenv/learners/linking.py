"""A large kernel that is compiled once, and that other compiled code calls by name.

numba optimises a callee again inside each of its callers. For the vote of all labellings that
would add most of a minute to the first run of every environment and adversary.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from numba.core import cgutils, types
from numba.extending import intrinsic

from ..jit import dispatcher_of


class Linked:
    """Compiled code uses `call(state, board, i, j)`, once Python has run `link` in its process."""

    def __init__(self, function: Callable[..., tuple[float, int]]) -> None:
        self._function, self._linked = function, False
        self._symbol = symbol = f"{function.__module__}.{function.__name__}"
        result = types.Tuple((types.float64, types.int64))

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            convention, kinds = context.call_conv, signature.args
            kind = convention.get_function_type(result, kinds)
            callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
            status, value = convention.call_function(builder, callee, result, kinds, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        @intrinsic
        def call(context: Any, state: Any, board: Any, i: Any, j: Any) -> Any:
            return result(state, board, types.int64, types.int64), emit

        self.call: Callable[..., tuple[float, int]] = call

    def link(self, state: Any, board: Any) -> None:
        """Compile or load the kernel for arguments like these, if that is still to do."""
        if not self._linked:
            dispatcher = dispatcher_of(self._function)
            kinds = tuple(map(dispatcher.typeof_pyval, (state, board, 0, 0)))
            dispatcher.compile(kinds)
            built = dispatcher.overloads[kinds]
            address = built.library.get_pointer_to_function(built.fndesc.llvm_func_name)
            llvmlite.binding.add_symbol(self._symbol, address)
            self._linked = True
