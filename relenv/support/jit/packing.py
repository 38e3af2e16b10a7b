"""The arguments that `bind` fixes, packed once into bytes that a kernel reads as they are.

numba would convert each of their arrays at every call, which takes longer than a trial.
"""

import struct
from itertools import count
from typing import Any, cast

import numpy as np
from numba.core import cgutils, types
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

_WORD = 8  # the bytes that each number is given


class Packed(bytes):
    """Each array's address, shape and strides, and each plain number, in order."""

    args: tuple[Any, ...]  # keeps the arrays alive

    def __reduce__(self) -> Any:
        """A copy must point at the copied arrays."""
        return pack, (self.args,)


def pack(args: tuple[Any, ...]) -> Packed:
    packed = Packed(_words(args))
    packed.args = args
    return packed


def _words(value: Any) -> bytes:
    if isinstance(value, tuple):
        return b"".join(map(_words, value))
    if isinstance(value, np.ndarray):
        numbers = value.ctypes.data, *value.shape, *value.strides
        return struct.pack(f"{len(numbers)}q", *numbers)
    if isinstance(value, int | float | np.integer | np.floating | np.bool_):
        return np.array(value).tobytes().ljust(_WORD)
    if value is None:
        return b""
    raise TypeError(f"a state holds arrays, numbers and tuples of them, not {value!r}")


class PackedType(types.Type):
    def __init__(self, kinds: tuple[Any, ...]) -> None:
        self.contents = types.Tuple(kinds)
        super().__init__(f"packed {self.contents}")

    @property
    def key(self) -> Any:
        return self.contents


register_model(PackedType)(models.OpaqueModel)


@unbox(PackedType)
def _address(kind: PackedType, given: Any, unboxing: Any) -> NativeValue:
    return NativeValue(unboxing.pyapi.bytes_as_string(given))


def _unpack(typing: Any, packed: PackedType) -> Any:
    """In compiled code: the arguments that were packed."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offsets = count(0, _WORD)

        def read(kind: Any) -> Any:
            if kind == types.none:
                return context.get_dummy_value()
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, list(map(read, cast(Any, kind))))
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder)
                parts = {"data": read(types.CPointer(kind.dtype)), "meminfo": None}
                for name in "shape", "strides":
                    parts[name] = [read(types.intp) for _ in range(kind.ndim)]
                size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
                return context.populate_array(array, itemsize=size, **parts)._getvalue()
            place = builder.gep(values[0], [cgutils.intp_t(next(offsets))])
            place = builder.bitcast(place, context.get_data_type(kind).as_pointer())
            return context.unpack_value(builder, kind, place)

        return read(packed.contents)

    return packed.contents(packed), emit


unpack: Any = intrinsic(_unpack)
