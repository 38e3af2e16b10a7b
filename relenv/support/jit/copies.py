"""`slot` and `assign` for compiled code, where a loop over a state's fields cannot be written."""

import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.typing import signature
from numba.extending import lower_builtin, type_callable

from .states import assign, slot


def _sliced(kind: Any) -> Any:
    """The type of one slot of a stacked state."""
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_sliced(field) for field in kind], kind.instance_class)
    return kind.copy(ndim=kind.ndim - 1) if isinstance(kind, types.Array) else kind


def _are_alike(kind: Any, other: Any) -> bool:
    """Whether copying bytes turns one state into the other."""
    if isinstance(kind, types.Array):
        return kind.layout == "C" and kind == other.copy(readonly=False)
    return kind == other


@type_callable(slot)
def _type_slot(context: Any) -> Any:
    return lambda stacked, index: signature(_sliced(stacked), stacked, types.uintp)


@type_callable(assign)
def _type_assign(context: Any) -> Any:
    return lambda target, source: types.none if _are_alike(target, source) else None


@lower_builtin(slot, types.Any, types.Integer)
def _slot(context: Any, builder: Any, call: Any, values: Any) -> Any:
    def part(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            row = signature(_sliced(kind), kind, types.uintp)
            return context.get_function(operator.getitem, row)(builder, (value, values[1]))
        if isinstance(kind, types.BaseNamedTuple):
            fields = map(part, kind, cgutils.unpack_tuple(builder, value))
            return context.make_tuple(builder, _sliced(kind), list(fields))
        return value

    return part(call.args[0], values[0])


@lower_builtin(assign, types.Any, types.Any)
def _assign(context: Any, builder: Any, call: Any, values: Any) -> Any:
    def copy(kind: Any, *pair: Any) -> None:
        if isinstance(kind, types.Array):
            to, of = (context.make_array(kind)(context, builder, value) for value in pair)
            cgutils.raw_memmove(builder, to.data, of.data, of.nitems, of.itemsize)
        elif isinstance(kind, types.BaseNamedTuple):
            for fields in zip(kind, *(cgutils.unpack_tuple(builder, v) for v in pair), strict=True):
                copy(*fields)

    copy(call.args[0], *values)
    return context.get_dummy_value()
