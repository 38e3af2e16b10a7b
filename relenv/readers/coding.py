"""What each word means, and the matrix that a table's body spells."""

from __future__ import annotations

import re
import shlex
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..checks import InputError, brief, check_size
from ..relation import MISSING, Matrix, Relation
from .grid import Codes, Grid

# A cell is 0, 1, MISSING or one of these.
BLANK, OTHER = 2, 3

CROSS = "x"
PAIRS = ("0", "1"), ("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y"), (".", CROSS)
BITS = {word: bit for pair in PAIRS for bit, word in enumerate(pair)}
MISSING_WORDS = {"?", "na", "n/a", "#n/a", "<na>", "nan"}

_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,3})?")


@dataclass(frozen=True)
class Choices:
    """What the user said about the file."""

    ignore: tuple[str, ...]
    true: str | None


def plain(word: str) -> str:
    """One spelling for each value: 1.0, 1e0 and 1,0 are all "1", and Yes is "yes"."""
    word = unicodedata.normalize("NFKC", word).strip().casefold()
    if is_number(word):
        return repr(float(word.replace(",", ".")) + 0.0).removesuffix(".0")
    return word


def is_number(value: str) -> bool:
    return _NUMBER.fullmatch(value) is not None


class Coding:
    """The meaning of each word of a grid: `values` has its plain spelling, `kinds` its kind."""

    def __init__(self, grid: Grid, true: str | None) -> None:
        self.values = [plain(word) for word in grid.words]
        self.true = None if true is None else plain(true)
        meanings = BITS if self.true is None else self._chosen_bits(grid.codes, self.true)
        meanings = {"": BLANK, **dict.fromkeys(MISSING_WORDS, MISSING), **meanings}
        self.kinds = np.array([meanings.get(value, OTHER) for value in self.values], np.int8)

    def spell(self, value: str) -> NDArray[np.bool_]:
        """Which words spell this value."""
        return np.array([other == value for other in self.values])

    def tally(self, codes: Codes) -> dict[str, int]:
        """How often each value occurs in these cells, blank and missing ones aside."""
        counts = np.bincount(codes.ravel())
        tally: dict[str, int] = {}
        for code in np.flatnonzero(counts).tolist():
            if (value := self.values[code]) and value not in MISSING_WORDS:
                tally[value] = tally.get(value, 0) + int(counts[code])
        return tally

    def _chosen_bits(self, codes: Codes, true: str) -> dict[str, int]:
        """False is the value that keeps `true` company. Pairs that share neither still hold."""
        found = self.spell(true)[codes]
        if not true or not found.any():
            raise InputError(f"no cell holds {brief(true)}; give --true a value from the file")
        others = self.tally(codes)
        others.pop(true, None)
        if len(others) > 1:  # some may be names, so look away from the first row and column
            beside = np.logical_or.reduce(found)
            beside[0] &= not beside[1:].any()
            top = int(len(codes) > 1)
            for cells in codes[top:, beside], codes[top:, 1:]:
                others = {value: n for value, n in self.tally(cells).items() if value != true}
                if others:
                    break
        chosen = {true: 1} | ({max(others, key=others.__getitem__): 0} if others else {})
        kept = [pair for pair in PAIRS if chosen.keys().isdisjoint(pair)]
        return {word: BITS[word] for pair in kept for word in pair} | chosen


@dataclass
class Body:
    """The cells that should be bits, with what is needed to point at one of them."""

    codes: Codes
    lines: Sequence[int]
    places: NDArray[np.intp]  # of the columns in the file, counted from 0
    header: Sequence[str] | None  # by place

    def keep(self, columns: NDArray[np.bool_] | slice) -> None:
        self.codes, self.places = self.codes[:, columns], self.places[columns]

    def name(self, column: int) -> str:
        """What --ignore calls the column: its name, or else its place."""
        place = self.places[column]
        return (self.header[place] if self.header else "") or str(place + 1)

    def flag(self, column: int) -> str:
        name = self.name(column)
        typable = name.isprintable() and len(name) <= 60
        return f"--ignore {shlex.quote(name) if typable else self.places[column] + 1}"

    def drop(self, names: Sequence[str]) -> None:
        header = np.array(self.header or (), object)
        for name in names:
            places = np.flatnonzero(header == name.strip()).tolist()
            places = places or [i for i, own in enumerate(header) if plain(own) == plain(name)]
            if not places and re.fullmatch(r"[0-9]{1,9}", name) and int(name) - 1 in self.places:
                places = [int(name) - 1]
            if not places:
                known = f"one of {brief(list(header))}, or " if self.header else ""
                raise InputError(
                    f"there is no column {brief(name)}; "
                    f"give --ignore {known}a column's place, counted from 1"
                )
            self.keep(~np.isin(self.places, places))

    def relation(self, coding: Coding, row_names: Sequence[str] | None) -> Relation:
        if not self.codes.size:
            raise InputError("there are no entries, only names; give rows and columns of 0 and 1")
        check_size(*self.codes.shape)
        names = tuple(map(self.name, range(len(self.places)))) if self.header else None
        return Relation(
            np.ascontiguousarray(self._matrix(coding)),
            None if row_names is None else tuple(row_names),
            names,
        )

    def blank_is_zero(self, coding: Coding) -> NDArray[np.bool_]:
        """For each column, whether it marks its ones and leaves its zeros blank."""
        kinds = coding.kinds[self.codes]
        crossed = coding.spell(CROSS)[self.codes].any(axis=0)
        if (kinds == 0).any():
            return crossed & ~(kinds == 0).any(axis=0)
        return np.full(len(self.places), crossed.any() or coding.true is not None)

    def _matrix(self, coding: Coding) -> Matrix:
        kinds = coding.kinds[self.codes]
        if (kinds == OTHER).any():
            raise self._not_binary(coding, kinds == OTHER)
        blank = kinds == BLANK
        if blank.any():
            zero = self.blank_is_zero(coding)
            if not zero.any() and not (kinds == 0).any():
                mark = next(iter(coding.tally(self.codes)), None)
                if mark is None:
                    raise InputError("no entry is filled in; write 0 and 1 in the table")
                raise InputError(
                    f"the table holds {brief(mark)} and blanks, which may be 0 or missing; "
                    f"give --true {mark} to read them as 0, or write NA in them"
                )
            np.copyto(kinds, np.where(zero, 0, MISSING).astype(np.int8), where=blank)
        return kinds

    def _not_binary(self, coding: Coding, other: NDArray[np.bool_]) -> InputError:
        columns = np.flatnonzero(other.any(axis=0))
        first, shown = columns[0], columns[:8]
        names = ", ".join(brief(self.name(j)) for j in shown)
        flags = " ".join(self.flag(j) for j in shown)
        if len(columns) > len(shown):
            names, flags = f"{names} and {len(columns) - len(shown):,} more", f"{flags} ..."
        row = int(other[:, first].argmax())
        fault = f"columns {names} are" if len(columns) > 1 else f"column {names} is"
        fault += f" not binary (row {self.lines[row]} of the file has"
        fault += f" {brief(coding.values[self.codes[row, first]])})"
        cure = f"drop {'them' if len(columns) > 1 else 'it'} with {flags}"
        pair = sorted(coding.tally(self.codes[:, columns]))
        if len(pair) > 2:  # a coding may still hide behind a column of counts
            pair = sorted(coding.tally(self.codes[:, first]))
        if len(pair) <= 2 and coding.true is None:
            coded = " and ".join(map(brief, pair))
            cure = f"if the coding is {coded}, say which is 1 with --true VALUE, or else {cure}"
        return InputError(f"{fault}; {cure}")


def read_bare(
    grid: Grid,
    choices: Choices,
    row_names: Sequence[str] | None = None,
    header: Sequence[str] | None = None,
) -> Relation:
    """Read a grid that holds entries alone, from a format that keeps its names apart."""
    body = Body(grid.codes, grid.lines, np.arange(grid.codes.shape[1]), header)
    body.drop(choices.ignore)
    return body.relation(Coding(grid, choices.true), row_names)
