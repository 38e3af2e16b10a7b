"""Choosing the few entries that the network looks at, so that its cost is the same at any size."""

import math
from typing import Any, NamedTuple

import numpy as np

from relenv.envs.features import FEATURES
from relenv.envs.observations import split_observation
from relenv.support.jit import jit, routine, slot, stack

from .inputs.as_features import as_features
from .inputs.describe import describe
from .inputs.strips import INPUTS, LANES, STRIP, SUMS
from .inputs.survey import Likeness, Survey, lot

_WINDOW = 2048  # about so many entries are described, in whole blocks of columns
_FEATURES, _INPUTS = len(FEATURES), len(INPUTS)
_AT_ONCE = 8  # inputs in one vectorised loop, of which there must be a whole number
_NONE = np.float32(-1e30)
_TIE_BREAK = np.float32(1e-3)


class Shortlist(NamedTuple):
    """A batch of positions, each as its candidates. Each candidate has two ways to be shown."""

    inputs: np.ndarray  # (batch, candidates + 1, inputs); the last are means over the board
    actions: np.ndarray  # (batch, 2 * candidates) as a mistake and as none; -1 if there is none
    scores: np.ndarray  # of those actions, by the linear rule

    def legal(self, masks: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Which actions the environment's masks allow, where these are the positions of `slots`."""
        return (self.actions >= 0) & masks[slots[:, None], self.actions]

    def take(self, places: np.ndarray) -> np.ndarray:
        """For each position, the action at that place."""
        return self.actions[np.arange(len(places)), places]


class Room(NamedTuple):
    """Scratch for one position."""

    survey: Survey
    strips: np.ndarray
    values: np.ndarray  # the same memory, as plain numbers
    sums: np.ndarray
    totals: np.ndarray  # (inputs * LANES,)
    best: np.ndarray  # the scores of the candidates so far, in falling order
    places: np.ndarray  # and where they are in `strips`, counted in entries


class Screen:
    """Describes the positions of `count` slots, and keeps the entries that a linear rule likes.

    With 0 `candidates` it keeps every entry, in order.
    """

    def __init__(
        self, count: int, n: int, m: int, observation: str, adaptive: bool, candidates: int
    ) -> None:
        self.game, self.adaptive, self.candidates = (n, m, observation), adaptive, candidates
        blocks = math.ceil(m / LANES)
        if candidates:
            blocks = min(blocks, max(1, _WINDOW // (n * LANES)))
        strips = _aligned((blocks, n), STRIP)
        self.room = Room(
            Survey.allocate(n, m, blocks * LANES),
            strips,
            strips.view(np.float32).reshape(blocks, n, -1),
            _aligned((blocks,), SUMS),
            np.zeros(_INPUTS * LANES, np.float32),
            np.zeros(candidates, np.float32),
            np.zeros(candidates or n * m, np.int64),
        )
        self.likeness = stack(Likeness.allocate(n, m), count)
        self.seeds = np.zeros(count, np.int64)  # decide each slot's ties
        if not candidates:
            rows, columns = np.divmod(np.arange(n * m), m)
            self.room.places[:] = (columns // LANES * n + rows) * LANES + columns % LANES

    def __call__(
        self, observations: np.ndarray, rules: np.ndarray, slots: np.ndarray | None = None
    ) -> Shortlist:
        """The candidates of those slots, or of all, by one rule or by one for each slot.

        A rule has the shape (inputs, 2), with a column for each way to show an entry.
        """
        n, m, name = self.game
        slots = np.arange(len(observations)) if slots is None else slots
        features = observations
        if name != "features":  # a network of every entry takes a missing one for undecided
            features = as_features(features, name, n, m, self.adaptive or not self.candidates)
        inputs = np.empty((len(slots), len(self.room.places) + 1, _INPUTS), np.float32)
        shape = len(slots), 2 * len(self.room.places)
        found = Shortlist(inputs, np.empty(shape, np.int64), np.empty(shape, np.float32))
        features = np.ascontiguousarray(features, np.float32)
        split_observation(features[:0], n, m)  # checks the length
        state = self.room, self.likeness, self.seeds
        _screen(*state, features, slots, rules.reshape(-1, _INPUTS, 2), self.adaptive, found)
        return found


def _aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, as vector instructions prefer."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@jit
def _screen(
    room: Room,
    likenesses: Any,
    seeds: np.ndarray,
    features: np.ndarray,
    slots: np.ndarray,
    rules: np.ndarray,
    adaptive: bool,
    found: Shortlist,
) -> None:
    for place, index in enumerate(slots):
        likeness, rule = slot(likenesses, index), rules[index % len(rules)]
        n, m = likeness.bits.shape
        entries = features[index, : n * m * _FEATURES].reshape(n, m, _FEATURES)
        pairs = features[index, n * m * _FEATURES :].reshape(2, n, n)
        room.survey.take(entries, pairs, likeness, seeds[index])
        describe(entries, pairs[1], room.survey, likeness, room.strips, room.sums)
        if len(room.best):
            _choose(room, rule, adaptive, seeds[index])
        _gather(room, rule, adaptive, slot(found, place))
        _average(room, found.inputs[place, -1])


@jit
def _choose(room: Room, rule: np.ndarray, adaptive: bool, seed: int) -> None:
    best, places, scores, salt = room.best, room.places, room.totals, seed + room.survey.hidden()
    best[:], places[:] = _NONE, -1
    for strip in range(room.strips.size):
        x, values = room.strips.flat[strip], room.values[divmod(strip, room.strips.shape[1])]
        for j in range(LANES):
            scores[j] = scores[LANES + j] = lot(strip * LANES + j, salt) * _TIE_BREAK
        for first in range(0, _INPUTS, _AT_ONCE):
            _add_scores(scores, values[first * LANES :], rule[first:].flat)
        for j in range(LANES):
            as_none = scores[LANES + j] if _can_be_none(x, j, adaptive) else _NONE
            scores[j] = max(scores[j] if x.mistake[j] else _NONE, as_none)
        for j in range(LANES):
            if scores[j] > best[-1]:
                at = len(best) - 1
                while at and best[at - 1] < scores[j]:
                    best[at], places[at] = best[at - 1], places[at - 1]
                    at -= 1
                best[at], places[at] = scores[j], strip * LANES + j


@jit
def _add_scores(scores: np.ndarray, values: np.ndarray, rule: Any) -> None:
    for j in range(LANES):
        as_mistake, as_none = scores[j], scores[LANES + j]
        for kind in range(_AT_ONCE):
            as_mistake += rule[2 * kind] * values[kind * LANES + j]
            as_none += rule[2 * kind + 1] * values[kind * LANES + j]
        scores[j], scores[LANES + j] = as_mistake, as_none


@jit
def _can_be_none(x: Any, j: int, adaptive: bool) -> bool:
    """Whether a legal action shows the bit that the learner predicts."""
    free = adaptive & ((x.sign[j] == 0) | (x.spare[j] > 0))
    return (x.hidden[j] > 0) & (free | (x.sign[j] == x.prediction[j]))


@jit
def _gather(room: Room, rule: np.ndarray, adaptive: bool, found: Shortlist) -> None:
    inputs, actions, scores = found
    n, m = len(room.survey.edges), len(room.survey.lightest)
    for rank, place in enumerate(room.places):
        (block, i), j = divmod(max(place, 0) // LANES, n), place % LANES
        x, values, taken = room.strips[block, i], room.values[block, i], place >= 0
        for kind in range(_INPUTS):
            inputs[rank, kind] = values[kind * LANES + j] if taken else 0
        scores[2 * rank], scores[2 * rank + 1] = _score(inputs[rank], rule.flat)
        entry = i * m + room.survey.columns[block * LANES + j]
        as_none = 2 * entry + (x.prediction[j] > 0) if adaptive else entry
        actions[2 * rank] = as_none ^ adaptive if taken and (adaptive or x.mistake[j]) else -1
        actions[2 * rank + 1] = as_none if taken and (adaptive or not x.mistake[j]) else -1


@routine
def _score(inputs: np.ndarray, rule: Any) -> tuple[np.float32, np.float32]:
    as_mistake = as_none = np.float32(0)
    for kind in range(_INPUTS):
        as_mistake += inputs[kind] * rule[2 * kind]
        as_none += inputs[kind] * rule[2 * kind + 1]
    return as_mistake, as_none


@jit
def _average(room: Room, means: np.ndarray) -> None:
    totals, (blocks, n), count = room.totals, room.strips.shape, 0
    means[:] = 0
    for block in range(blocks):
        totals[:] = 0
        for i in range(n):
            values = room.values[block, i]
            for place in range(_INPUTS * LANES):
                totals[place] += values[place]
        for j in range(LANES):
            if room.survey.columns[block * LANES + j] >= 0:
                count += n
                for kind in range(_INPUTS):
                    means[kind] += totals[kind * LANES + j]
    for kind in range(_INPUTS):
        means[kind] *= np.float32(3) / np.float32(max(count, 1))  # most entries add nothing
