"""What the inputs need to know of a whole position: its rows, their pairs, and where to look."""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from relenv.envs.features import Feature
from relenv.support.jit import compiled, jit, routine

from .scales import ONE, unsquash

AT = Feature(*range(len(Feature._fields)))  # the place of each in an entry
_STRIDE = len(AT)
HIDDEN, HIDDEN_SUM, SHOWN, SHOWN_SUM = range(4)
# Of the edge from row i to row r: row i's entries that could still be mistakes by it, how much of
# it they need, those that are lost without it, and those that need it now. Then the two rows'
# agreement where both are shown, and where only row r is.
Pair = namedtuple("Pair", "chances demand fragile in_use seen unseen")
OF = Pair(*range(len(Pair._fields)))
_NEAR, _WIDE = 1.0, 5.0  # how fast similarity falls: for each difference, and for the mean distance
_DONE = 4
_EXPLORED = 4  # one column in so many is chosen by lot


@compiled
class Likeness(NamedTuple):
    """How alike each two rows are. It is kept for as long as a position has the same matrix."""

    bits: np.ndarray  # (n, m) the matrix that it was measured on; 2 before that
    near: np.ndarray  # (n, n) from 0 to 1
    wide: np.ndarray  # (n, n) the same, on the scale of this matrix's distances
    means: np.ndarray  # (2,) of those two

    @classmethod
    def allocate(cls, n: int, m: int) -> Likeness:
        near, wide = np.zeros((2, n, n), np.float32)
        return cls(np.full((n, m), 2, np.int8), near, wide, np.ones(2, np.float32))

    def measure(self, entries: np.ndarray, same_type: np.ndarray) -> None:
        (n, m), total = self.bits.shape, 0.0
        for i in range(n):
            undecided = 0.0
            for j in range(m):
                undecided += entries[i, j, AT.hidden] * (self.bits[i, j] == 0)
            for r in range(n):
                differing = np.int32(0)
                for j in range(m):
                    differing += np.int32(np.int8(self.bits[i, j] * self.bits[r, j]) < 0)
                self.near[i, r] = differing + (1 - same_type[i, r]) * undecided / 2
                total += self.near[i, r]
        wide, self.means[:] = np.float32(-_WIDE * n * n / max(total, 1)), 1 / n
        for i in range(n):
            for r in range(n):
                self.wide[i, r] = np.exp(self.near[i, r] * wide) * (i != r)
                self.near[i, r] = np.exp(self.near[i, r] * np.float32(-_NEAR)) * (i != r)
                self.means[0] += self.near[i, r] / n**2
                self.means[1] += self.wide[i, r] / n**2


@compiled
class Survey(NamedTuple):
    """Sums over whole rows, and the columns whose entries are to be described."""

    edges: np.ndarray  # (n, n) in natural units
    pairs: np.ndarray  # (n, n, `Pair`)
    tallies: np.ndarray  # (n, 4) the hidden entries, their signs' sum, and the same if shown
    cross_weight: np.ndarray  # (n,) each row's weight with rows of other types
    wealth: np.ndarray  # (n,) and with rows unlike it, whatever their type
    lightest: np.ndarray  # (m,) the order in which columns are chosen
    columns: np.ndarray  # those chosen; -1 where there are too few
    links: np.ndarray  # (n, n) the rows that each has an edge to
    degree: np.ndarray  # (n,) their number

    @classmethod
    def allocate(cls, n: int, m: int, columns: int) -> Survey:
        shapes = (n, n), (n, n, len(OF)), (n, 4), n, n, m
        places = np.zeros(columns, np.int64), np.zeros((n, n), np.uint32), np.zeros(n, np.uint32)
        return cls._make([*(np.zeros(shape, np.float32) for shape in shapes), *places])

    def take(self, entries: np.ndarray, pairs: np.ndarray, likeness: Likeness, seed: int) -> None:
        """Look at the two parts of one "features" observation."""
        if self.tally(entries, likeness.bits):
            likeness.measure(entries, pairs[1])
        _weigh(self, pairs, likeness.near)
        for place in range(len(self.columns)):
            self.columns[place] = place if place < len(self.lightest) else -1
        if len(self.columns) < len(self.lightest):
            self.choose_columns(entries, seed + self.hidden())

    def tally(self, entries: np.ndarray, bits: np.ndarray) -> bool:
        """Write the tallies, and the matrix into `bits`. Returns whether that was another one."""
        changed = np.int32(0)
        for i in range(len(bits)):
            row, hidden, hidden_sum, present, total = entries[i].flat, 0, 0, 0, 0
            for j in range(bits.shape[1]):
                bit: Any = np.int32(row[j * _STRIDE + AT.bit])
                is_hidden: Any = np.int32(row[j * _STRIDE + AT.hidden])
                changed |= bit ^ bits[i, j]
                bits[i, j] = bit
                hidden, hidden_sum = hidden + is_hidden, hidden_sum + is_hidden * bit
                present, total = present + (is_hidden | (bit & 1)), total + bit
            self.tallies[i, HIDDEN], self.tallies[i, HIDDEN_SUM] = hidden, hidden_sum
            self.tallies[i, SHOWN] = present - hidden
            self.tallies[i, SHOWN_SUM] = total - hidden_sum
        return changed != 0

    def choose_columns(self, entries: np.ndarray, salt: int) -> None:
        """Most for the lightest vote that is wrong, and some by lot, so that none is forgotten."""
        lightest = self.lightest
        lightest[:] = _DONE  # a mistake ranks from 0, another hidden entry from 1, and none from 4
        for i in range(len(entries)):
            row = entries[i].flat
            for j in range(len(lightest)):
                at = j * _STRIDE
                later = np.float32(4) - np.float32(3) * row[at + AT.hidden] - row[at + AT.mistake]
                lightest[j] = min(lightest[j], later + row[at + AT.for_] + row[at + AT.against] / 4)
        for place in range(len(self.columns)):
            best, least, by_lot = -1, np.inf, place % _EXPLORED == _EXPLORED - 1
            for j in range(len(lightest)):
                key: Any = lot(j, salt) * 1e-3 + (0 if by_lot else lightest[j])
                if lightest[j] < _DONE and key < least:
                    best, least = j, key
            self.columns[place], lightest[best] = best, _DONE

    def hidden(self) -> int:
        count = 0
        for i in range(len(self.tallies)):
            count += int(self.tallies[i, HIDDEN])
        return count


@routine
def _weigh(survey: Survey, pairs: np.ndarray, near: np.ndarray) -> None:
    for i in range(len(near)):
        cross_weight = wealth = np.float32(0)
        for r in range(len(near)):
            survey.edges[i, r] = weight = unsquash(pairs[0, i, r])
            cross_weight += weight * (ONE - pairs[1, i, r])
            wealth += weight * (ONE - near[i, r])
        survey.cross_weight[i], survey.wealth[i] = cross_weight, wealth
        count = np.uint32(0)
        for r in range(len(near)):
            survey.links[i, count] = r
            count += np.uint32(pairs[0, i, r] > 0)
        survey.degree[i] = count


@jit
def lot(item: int, salt: int) -> np.float32:
    """A number from 0 to 1 that looks random, yet is the same whenever a position is."""
    mixed = np.uint32((item + 1) * 0x9E3779B1 + salt * 0x85EBCA6B)
    mixed = np.uint32((mixed ^ (mixed >> 15)) * 0x2C1B3C6D)
    return np.float32(mixed ^ (mixed >> 13)) * np.float32(2.0**-32)
