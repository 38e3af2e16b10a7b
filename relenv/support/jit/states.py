"""Copying and slicing states. Compiled code has its own `slot`, `assign` and `prefetch`."""

import copy
from collections.abc import Callable
from typing import Any, cast

import numpy as np


class Uncompiled:
    """A learner's state that lives in Python. Its snapshot is a deep copy."""


def stack[T](state: T, count: int) -> T:
    """Repeat a state, giving each array a leading axis of slots. Plain tuples stay shared."""
    if isinstance(state, Uncompiled):
        return cast(T, [copy.deepcopy(state) for _ in range(count)])
    if isinstance(state, np.ndarray):
        return cast(T, state[None] if count == 1 else np.repeat(state[None], count, axis=0))
    return _map_fields(stack, state, count)


def slot[T](stacked: T, index: int) -> T:
    """One slot of a stacked state, as views."""
    if isinstance(stacked, np.ndarray | list):
        return stacked[index]
    return _map_fields(slot, stacked, index)


def assign[T](target: T, source: T) -> None:
    """Overwrite one state with another of the same shape."""
    if isinstance(target, Uncompiled):
        vars(target).update(copy.deepcopy(vars(source)))
    elif isinstance(target, np.ndarray):
        target[...] = source
    elif hasattr(target, "_fields"):
        for fields in zip(cast(tuple, target), cast(tuple, source), strict=True):
            assign(*fields)


def prefetch(state: Any, index: tuple[int, ...]) -> None:
    """Hint that `array[index]` will soon be used, of an array or of each array in a state.

    An index that is out of range does no harm. Uncompiled, this does nothing.
    """


def arrays_of(state: Any) -> list[np.ndarray]:
    """The arrays that each slot has to itself, in a fixed order."""
    if hasattr(state, "_fields"):
        return [array for field in state for array in arrays_of(field)]
    return [state] if isinstance(state, np.ndarray) else []


def nbytes(state: Any) -> int:
    """The memory that each slot of this state takes."""
    return sum(array.nbytes for array in arrays_of(state))


def _map_fields(function: Callable[[Any, int], Any], state: Any, argument: int) -> Any:
    if hasattr(state, "_fields"):
        return state._make(function(field, argument) for field in state)
    return state
