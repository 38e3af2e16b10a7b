"""What compiled code does with states: slots, copies, fills and bound arguments."""

import copy
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.errors import TypingError

from relenv.support.jit import assign, bind, compiled, jit, prefetch, slot, stack
from relenv.support.jit.packing import pack


@compiled
class Mixed(NamedTuple):
    grid: np.ndarray
    flags: np.ndarray
    scale: np.float32
    on: bool
    shared: tuple[np.ndarray, int]

    def total(self):
        return self.on * self.scale * self.grid[1, 2] + self.shared[0][1] * self.shared[1]


def mixed():
    shared = np.arange(10.0)[::-3], -7
    return Mixed(
        np.arange(6, dtype=np.int16).reshape(2, 3), np.zeros(5, bool), np.float32(0.5), True, shared
    )


@jit
def total(state, extra, nothing, plus):
    prefetch(state, (10**9,))
    return state.total() + extra + plus


@jit
def copy_slot(states, to, of):
    assign(slot(states, to), slot(states, of))


@jit
def fill(state, value):
    state.grid[:] = value
    state.flags[:] = value
    state.shared[0][:] = value


def test_a_bound_kernel_reads_every_kind_of_field_and_sees_later_writes():
    state = mixed()
    bound = bind(total, state, 0.25, None, 0)
    assert bound(1) == total(state, 0.25, None, 1) == 0.5 * 5 - 6 * 7 + 1.25
    state.grid[1, 2] = 7
    assert bound(1) == 0.5 * 7 - 6 * 7 + 1.25


def test_a_copy_of_a_bound_kernel_reads_the_copied_arrays():
    state = mixed()
    twin, bound = copy.deepcopy((state, bind(total, state, 0.25, None, 0)))
    state.grid[:], twin.grid[:] = 0, 100
    assert bound(0) == pytest.approx(twin.total() + 0.25)


def test_a_field_that_cannot_be_packed_is_named():
    with pytest.raises(TypeError, match="'text'"):
        pack((mixed()._replace(on="text"),))


def test_a_slot_is_copied_whole_and_alone():
    states = stack(mixed(), 3)
    states.grid[2] += 10
    states.flags[2, 4] = True
    copy_slot(states, 0, 2)
    assert states.grid[:, 1, 2].tolist() == [15, 5, 15]
    assert states.flags[:, 4].tolist() == [True, False, True]


def test_arrays_of_different_types_are_not_copied_as_bytes():
    with pytest.raises(TypingError):
        jit(lambda to, of: assign(to, of))(np.zeros(4, np.int8), np.zeros(4))


def test_a_fill_converts_its_value_and_keeps_to_a_strided_view():
    state = mixed()
    fill(state, 2)
    assert (state.grid == 2).all() and state.flags.view(np.int8).tolist() == [1] * 5
    assert state.shared[0].base.tolist() == [2, 1, 2, 2, 4, 5, 2, 7, 8, 2]


@jit
def _say(value):
    print("value", value)


def test_a_callee_can_print(capsys):
    jit(lambda value: _say(value))(3)
    assert capsys.readouterr().out == "value 3\n"
