"""Orders of entries: checking one, and playing it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..relations.relation import MISSING, Matrix, as_array
from ..support.checks import InputError, quote
from ..support.jit import jit
from ..support.stages import Stop, stages
from .contract import Learner, State
from .trial import Shown, nothing_shown, trial

Order = NDArray[np.int32]  # (trials, 2): a row and a column


def as_order(order: Any, matrix: Matrix) -> Order:
    """Check (row, column) pairs, or indices `i * m + j`: each a different entry of the matrix."""
    n, m = matrix.shape
    steps = as_array(list(order) if isinstance(order, Iterator) else order)
    if steps.shape in ((0,), (0, 2)):
        return np.zeros((0, 2), np.int32)
    if steps.dtype.kind not in "iu" or steps.ndim == 0 or steps.shape[1:] not in ((), (2,)):
        raise InputError(f"the order is {quote(order)}; give [row, column] pairs of whole numbers")
    pairs = steps if steps.ndim == 2 else np.stack(np.divmod(steps.astype(np.int64), m), axis=1)

    def refuse(faulty: Any, fault: str) -> None:
        if faulty.any():
            step = int(faulty.argmax())
            raise InputError(f"step {step} of the order asks for {steps[step].tolist()}, {fault}")

    outside = ((pairs < 0) | (pairs >= (n, m))).any(axis=1)
    refuse(outside, f"which is outside the {n}x{m} matrix; count rows and columns from 0")
    pairs = np.ascontiguousarray(pairs, np.int32)
    entries, step = pairs[:, 0] * m + pairs[:, 1], np.arange(len(pairs), dtype=np.int32)
    refuse(matrix.ravel()[entries] == MISSING, "which is missing and is never asked; leave it out")
    first = np.full(n * m, len(pairs), np.int32)
    np.minimum.at(first, entries, step)
    refuse(first[entries] != step, "which is already shown; ask for each entry once")
    return pairs


def predictions(
    learner: Learner, matrix: Matrix, order: Order, stop: Stop = None
) -> NDArray[np.int8]:
    """The learner's prediction at each trial of a checked order, until `stop` says so."""
    return _play(learner, matrix, order, stop)[2]


def state_after(learner: Learner, matrix: Matrix, order: Order) -> tuple[State, Shown]:
    """The learner's state and the shown entries at the end of a checked order."""
    return _play(learner, matrix, order)[:2]


def mistaken(
    learner: Learner, matrix: Matrix, order: Order, stop: Stop = None
) -> NDArray[np.bool_]:
    """Whether each trial of a checked order is a mistake, until `stop` says so."""
    predicted = predictions(learner, matrix, order, stop)
    return predicted != matrix[tuple(order[: len(predicted)].T)]


def _play(
    learner: Learner, matrix: Matrix, order: Order, stop: Stop = None
) -> tuple[State, Shown, NDArray[np.int8]]:
    state, shown = learner.state(*matrix.shape), nothing_shown(*matrix.shape)
    bits = matrix[order[:, 0], order[:, 1]]
    predicted = np.zeros_like(bits)
    for part in stages(len(order), stop):
        _predict(state, shown, part.start == 0, order[part], bits[part], predicted[part])
    return state, shown, predicted[: part.stop]


@jit
def _predict(
    learner: State,
    shown: Shown,
    restart: bool,
    order: Order,
    bits: np.ndarray,
    predicted: np.ndarray,
) -> None:
    if restart:
        learner.reset()
    for step in range(len(order)):
        predicted[step] = trial(learner, shown, order[step, 0], order[step, 1], bits[step])
