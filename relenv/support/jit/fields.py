"""`slot`, `assign` and `prefetch` for compiled code, which cannot loop over a state's fields."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import signature
from numba.extending import lower_builtin, type_callable

from .states import assign, prefetch, slot

_STATES: Any = types.BaseNamedTuple
_HINT = [cgutils.int32_t(value) for value in (0, 3, 1)]  # to read, into all caches, as data


@type_callable(slot)
def _type_slot(context: Any) -> Any:
    return lambda stacked, index: signature(_sliced(stacked), stacked, types.uintp)


@type_callable(assign)
def _type_assign(context: Any) -> Any:
    return lambda target, source: types.none if _are_alike(target, source) else None


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    return lambda state, index: types.none if isinstance(index, types.BaseTuple) else None


@lower_builtin(slot, types.Any, types.Integer)
def _slot(context: Any, builder: Any, call: Any, values: Any) -> Any:
    def part(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return _row(context, builder, kind, value, values[1])
        if isinstance(kind, _STATES):
            fields = map(part, kind, cgutils.unpack_tuple(builder, value), strict=True)
            return context.make_tuple(builder, _sliced(kind), list(fields))
        return value

    return part(call.args[0], values[0])


@lower_builtin(assign, types.Any, types.Any)
def _assign(context: Any, builder: Any, call: Any, values: Any) -> Any:
    targets, sources = (_arrays(context, builder, call.args[0], value) for value in values)
    for (_, target), (_, source) in zip(targets, sources, strict=True):
        cgutils.raw_memmove(builder, target.data, source.data, source.nitems, source.itemsize)
    return context.get_dummy_value()


@lower_builtin(prefetch, types.Any, types.BaseTuple)
def _prefetch(context: Any, builder: Any, call: Any, values: Any) -> Any:
    given = zip(cgutils.unpack_tuple(builder, values[1]), call.args[1], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0")
    for kind, array in _arrays(context, builder, call.args[0], values[0]):
        if kind.ndim >= len(index):
            padded = index + [cgutils.intp_t(0)] * (kind.ndim - len(index))
            place = cgutils.get_item_pointer(context, builder, kind, array, padded)
            builder.call(function, [builder.bitcast(place, cgutils.voidptr_t), *_HINT])
    return context.get_dummy_value()


def _row(context: Any, builder: Any, kind: Any, value: Any, index: Any) -> Any:
    """`value[index]`, in a fraction of the instructions that numba's indexing would take."""
    array, row = context.make_array(kind)(context, builder, value), _sliced(kind)
    count, *shape = cgutils.unpack_tuple(builder, array.shape)
    step, *strides = cgutils.unpack_tuple(builder, array.strides)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, count)
    start = builder.bitcast(array.data, cgutils.voidptr_t)
    data = builder.bitcast(builder.gep(start, [builder.mul(index, step)]), array.data.type)
    parts = {"data": data, "shape": shape, "strides": strides, "itemsize": array.itemsize}
    view = context.make_array(row)(context, builder)
    return context.populate_array(view, meminfo=None, **parts)._getvalue()


def _arrays(context: Any, builder: Any, kind: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """The type and the parts of each array that `arrays_of` would list."""
    if isinstance(kind, types.Array):
        yield kind, context.make_array(kind)(context, builder, value)
    elif isinstance(kind, _STATES):
        for field in zip(kind, cgutils.unpack_tuple(builder, value), strict=True):
            yield from _arrays(context, builder, *field)


def _sliced(kind: Any) -> Any:
    """The type of one slot of a stacked state."""
    if isinstance(kind, _STATES):
        return types.BaseTuple.from_types([_sliced(field) for field in kind], kind.instance_class)
    return kind.copy(ndim=kind.ndim - 1) if isinstance(kind, types.Array) else kind


def _are_alike(kind: Any, other: Any) -> bool:
    """Whether copying the bytes of its arrays turns one state into the other."""
    if isinstance(kind, types.Array):
        return kind.layout == "C" and kind == other.copy(readonly=False)
    if isinstance(kind, _STATES):
        return len(kind) == len(other) and all(map(_are_alike, kind, other, strict=True))
    return True
