"""Reveal: the matrix is fixed, and the action `i * m + j` shows entry (i, j)."""

from typing import NamedTuple

import numpy as np

from ..relations.generators import draw
from ..relations.relation import MISSING, Relation
from ..support.jit import assign, compiled
from ..support.rng import Rng


@compiled
class Reveal(NamedTuple):
    """The rules of one episode: its matrix, its legal actions, and what they mean."""

    matrix: np.ndarray  # (n, m)
    types: np.ndarray  # (n,)
    mask: np.ndarray  # (n * m,) the legal actions
    templates: np.ndarray  # (k, m) the row types last drawn; none if the matrix is given
    noise: int
    given: tuple[np.ndarray, np.ndarray]  # the matrix and types that every slot plays

    def deal(self, rng: Rng) -> None:
        """Choose the next episode's matrix."""
        if len(self.templates):
            draw(rng, self.matrix, self.types, self.templates, self.noise)
        else:
            assign(self.matrix, self.given[0])
            assign(self.types, self.given[1])

    def open(self) -> int:
        """Hide every entry. Returns how many there are to ask."""
        entries, count = self.matrix.flat, 0
        for action in range(len(self.mask)):
            self.mask[action] = entries[action] != MISSING
            count += int(self.mask[action])
        return count

    def decode(self, action: int) -> tuple[int, int, int]:
        """An action's row, column and bit."""
        i, j = divmod(np.uint32(action), np.uint32(self.matrix.shape[1]))  # the quickest division
        return int(i), int(j), int(self.matrix[i, j])

    def encode(self, i: int, j: int, bit: int) -> int:
        return i * self.matrix.shape[1] + j

    def allows(self, i: int, j: int, bit: int) -> bool:
        """Whether some legal action shows this bit here."""
        return self.mask[self.encode(i, j, bit)] & (self.matrix[i, j] == bit)

    def has(self, entry: int) -> bool:
        """Whether the entry `i * m + j` is part of the game."""
        return self.matrix.flat[entry] != MISSING

    def misleads(self, entry: int, prediction: bool) -> bool:
        """Whether some legal action shows that entry, with the bit that was not predicted."""
        return self.mask[entry] & (self.matrix.flat[entry] != prediction)

    def spare_noise(self) -> int:
        return 0

    def play(self, i: int, j: int, bit: int) -> bool:
        """Take a legal action. Returns whether that changed anything outside column j."""
        self.mask[self.encode(i, j, bit)] = False
        return False


def make_reveal(n: int, m: int, k: int, noise: int, given: Relation | None) -> Reveal:
    """Allocate a game that draws its matrices, or one that plays `given`."""
    shared = np.zeros((0, 0), np.int8), np.zeros(0, np.int32)
    return Reveal(
        matrix=np.zeros((n, m), np.int8),
        types=np.zeros(n, np.int32),
        mask=np.zeros(n * m, np.bool_),
        templates=np.zeros((k if given is None else 0, m), np.int8),
        noise=noise,
        given=shared if given is None else (given.matrix.copy(), np.array(given.types)),
    )
