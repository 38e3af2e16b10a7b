"""AdaptiveReveal: the action `2 * (i * m + j) + bit` decides entry (i, j) and shows it.

A segment is the shown entries of one type in one column, and its noise is min(zeros, ones). A bit
is legal while the noise of all segments stays within the limit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..relations.relation import MISSING
from ..support.jit import compiled
from ..support.rng import Rng


@compiled
class NoiseRule(NamedTuple):
    """Keeps the noise of a matrix that is made up entry by entry within its limit."""

    lead: np.ndarray  # (k, m) ones less zeros, in each segment
    spare: np.ndarray  # (1,) the noise that may still be added
    limit: int

    @classmethod
    def allocate(cls, k: int, m: int, limit: int) -> NoiseRule:
        return cls(np.zeros((k, m), np.int16), np.zeros(1, np.int64), limit)

    def clear(self) -> None:
        self.lead[:] = 0
        self.spare[0] = self.limit

    def is_noise(self, t: int, j: int, bit: int) -> bool:
        """Whether this bit goes against the majority of type t in column j."""
        return self.lead[t, j] * (2 * bit - 1) < 0

    def allows(self, t: int, j: int, bit: int) -> bool:
        return (self.spare[0] > 0) | (not self.is_noise(t, j, bit))

    def add(self, t: int, j: int, bit: int) -> bool:
        """Count a shown bit. Returns whether it is noise."""
        noisy = self.is_noise(t, j, bit)
        self.spare[0] -= noisy
        self.lead[t, j] += 2 * bit - 1
        return noisy


@compiled
class AdaptiveReveal(NamedTuple):
    """It has the methods of `Reveal`, which documents them."""

    matrix: np.ndarray  # (n, m) a hidden entry holds its segment's majority, or MISSING for a tie
    types: np.ndarray  # (n,) in rising order
    mask: np.ndarray  # (2 * n * m,) the legal actions
    rule: NoiseRule
    starts: tuple[np.ndarray]  # the first row of each type, then n

    def deal(self, rng: Rng) -> None:
        self.matrix[:] = MISSING

    def open(self) -> int:
        self.mask[:] = True
        self.rule.clear()
        return self.matrix.size

    def decode(self, action: int) -> tuple[int, int, int]:
        i, j = divmod(np.uint32(action >> 1), np.uint32(self.matrix.shape[1]))
        return int(i), int(j), int(action & 1)

    def encode(self, i: int, j: int, bit: int) -> int:
        return 2 * (i * self.matrix.shape[1] + j) + bit

    def allows(self, i: int, j: int, bit: int) -> bool:
        return self.mask[self.encode(i, j, bit)]

    def has(self, entry: int) -> bool:
        return True

    def misleads(self, entry: int, prediction: bool) -> bool:
        zero = np.uint64(2 * entry)  # an index with no sign lets a loop over entries vectorise
        return (self.mask[zero] & prediction) | (self.mask[zero + np.uint64(1)] > prediction)

    def spare_noise(self) -> int:
        return self.rule.spare[0]

    def play(self, i: int, j: int, bit: int) -> bool:
        self.mask[self.encode(i, j, 0)] = self.mask[self.encode(i, j, 1)] = False
        self.matrix[i, j] = bit
        t = self.types[i]
        was_tied = self.rule.lead[t, j] == 0
        noisy = self.rule.add(t, j, bit)
        if noisy and self.rule.spare[0] == 0:
            for each in range(len(self.rule.lead)):
                for column in range(self.matrix.shape[1]):
                    self.constrain(each, column)
        elif noisy or was_tied:
            self.constrain(t, j)
        return noisy

    def constrain(self, t: int, j: int) -> None:
        """Write a segment's majority and its legal bits into its hidden entries."""
        lead = self.rule.lead[t, j]
        allows_zero, allows_one = self.rule.allows(t, j, 0), self.rule.allows(t, j, 1)
        for i in range(self.starts[0][t], self.starts[0][t + 1]):
            zero = self.encode(i, j, 0)
            if self.mask[zero] | self.mask[zero + 1]:
                self.matrix[i, j] = MISSING if lead == 0 else int(lead > 0)
                self.mask[zero], self.mask[zero + 1] = allows_zero, allows_one


def make_adaptive(m: int, type_sizes: Sequence[int], noise: int) -> AdaptiveReveal:
    n, k = sum(type_sizes), len(type_sizes)
    return AdaptiveReveal(
        matrix=np.zeros((n, m), np.int8),
        types=np.repeat(np.arange(k, dtype=np.int32), type_sizes),
        mask=np.zeros(2 * n * m, np.bool_),
        rule=NoiseRule.allocate(k, m, noise),
        starts=(np.cumsum([0, *type_sizes]),),
    )
