"""Finding the bits among the labels: a table's titles, header, row names and padding."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..checks import InputError
from ..relation import Relation
from .coding import BLANK, OTHER, PAIRS, Body, Choices, Coding, is_number, plain
from .grid import ABSENT, Codes, Grid

MAX_TITLES = 256
INDEX_NAMES = {"", "id", "index", "unnamed: 0"}


def read_table(grid: Grid, choices: Choices) -> Relation:
    """Read a grid whose header and row names, if it has them, are still among the cells."""
    if not grid.lines:
        raise InputError("there is no table in it; give rows of 0 and 1")
    coding = Coding(grid, choices.true)
    if len(grid.lines) == 1 and not np.isin(coding.kinds[grid.codes], (0, 1)).any():
        raise InputError("its one line holds no bits; add rows of 0 and 1, or give --true VALUE")
    start, header = _Top(grid, coding).find()
    codes = grid.codes[start:]
    body = Body(codes, grid.lines[start:], np.arange(codes.shape[1]), header)
    body.drop(choices.ignore)
    bare_columns = _drop_padding(body, coding)
    ragged = _ragged(body, codes)
    row_names = None
    if body.codes.size and _has_row_names(body, coding):
        row_names = grid.text(body.codes[:, 0])
        body.keep(slice(1, None))
    marks = body.blank_is_zero(coding)
    if ragged and not marks.all():
        raise InputError(ragged)
    if marks.any() and marks.all():
        # Where blank means 0, only a name tells a row or column of zeros from padding.
        top = grid.lines[start - 1] if header and start else body.lines[0]
        bare = [f"row {line}" for line in grid.bare_lines if line > top and row_names is None]
        bare += [f"column {place + 1}" for place in bare_columns if header is None]
        if bare:
            raise InputError(
                f"{bare[0]} of the file is blank and has no name, so it may be zeros or padding; "
                "write a 0 in each of its cells, or delete it"
            )
    return body.relation(coding, row_names)


class _Top:
    """The lines above the entries: any number of titles, then perhaps a header."""

    def __init__(self, grid: Grid, coding: Coding) -> None:
        self.grid, self.coding = grid, coding
        self.kinds = coding.kinds[grid.codes]
        self.widths = np.count_nonzero(grid.codes != ABSENT, axis=1)
        lower = self.widths[len(self.widths) // 2 :]
        self.width = int(np.sort(lower)[len(lower) // 2])
        # The last line shows which columns hold bits; the first of them may yet be an index.
        self.left = int((self.kinds[:, : self.width] != BLANK).any(axis=0).argmax())
        bits = np.flatnonzero(self.kinds[-1, : self.width] != OTHER)
        bits = bits[bits > self.left]
        self.columns = bits if len(bits) else np.arange(self.left, self.width)[-1:]

    def find(self) -> tuple[int, Sequence[str] | None]:
        """Return the first row of entries, and the header at the grid's width."""
        headers = []
        for i in range(min(len(self.widths) - 1, MAX_TITLES)):
            if self._is_header(i):
                headers.append(i)
                if self._closes_top(i):
                    break
            elif not self._may_be_title(i):
                break
        if headers:
            head = max(headers, key=self._merit)
            start, header = head + 1, self.grid.text(self.grid.codes[head, : self.widths[head]])
            if self._is_short(head):
                header = ("", *header)
        else:
            start = next(i for i in range(len(self.widths)) if not self._is_lone_title(i))
            header = tuple(map(str.strip, self.grid.comment))
            if len(header) != self.width:
                return start, None
        return start, header + ("",) * (self.kinds.shape[1] - len(header))

    def _values(self, codes: Codes) -> list[str]:
        return [value for code in codes.tolist() if (value := self.coding.values[code])]

    def _spelt(self, codes: Codes) -> list[str]:
        return list(filter(None, self.grid.text(codes)))

    def _is_short(self, i: int) -> bool:
        """R's write.table and pandas' to_string put no cell above the row names."""
        last = self.kinds[i + 1 :, self.width - 1]
        return self.widths[i] == self.width - 1 and bool((last != BLANK).any())

    def _closes_top(self, i: int) -> bool:
        """Right under a full header come entries, however much they look like names."""
        full = np.count_nonzero(self.kinds[i] != BLANK) >= max(2, self.width - self.left - 1)
        adjacent = self.grid.lines[i + 1] == self.grid.lines[i] + 1
        return bool(full and adjacent and self.widths[i] == self.widths[i + 1])

    def _is_header(self, i: int) -> bool:
        row, short = self.grid.codes[i], self._is_short(i)
        fits = self.widths[i] >= self.width - 1 and (self.kinds[i, self.width :] == BLANK).all()
        # Lines of marks may stop early, and then their header is the widest line.
        widest = self.widths[i] == self.widths[i:].max() and len(set(self.widths[i + 1 :])) > 1
        if not (fits or widest):
            return False
        cells = np.roll(row, 1) if short else row
        if self._counts_columns(cells, i):
            return True
        under = self.grid.codes[i + 1 :]
        if not (self.kinds[i] == OTHER).any() and len(set(row.tolist())) < self.widths[i] - 1:
            return False
        if _are_names(cells[self.columns], under, self.coding):
            return True
        if (self.kinds[i, self.columns] == BLANK).any():
            return False
        names, index = self._values(cells), under[:, self.left]
        if self.coding.kinds[cells[self.left]] == BLANK and len(set(names)) == len(names) > 1:
            return _are_names(index, under[:, 1:], self.coding)  # the one row with no name
        # A name above a first column of bits also counts: "z,y" over y and n.
        first = self.coding.kinds[index]
        return bool(np.isin(first, (0, 1)).all()) and _are_names(cells, under, self.coding)

    def _counts_columns(self, cells: Codes, i: int) -> bool:
        """Whether this is a header 0, 1, ... as pandas writes, which may look like bits."""
        corner, names = cells[self.left], cells[self.left + 1 :]
        under = self.grid.codes[i + 1 :]
        index = under[:, self.left]
        if not is_number(self.coding.values[corner]) and _counts(self._spelt(names)):
            if self.coding.kinds[corner] == BLANK and _are_names(index, under[:, 1:], self.coding):
                return True
            return self.coding.kinds[corner] in (BLANK, OTHER) and _counts(self.grid.text(index))
        if not _counts(self._spelt(cells)) or (self.kinds[i] == BLANK)[: self.width].any():
            return False
        # Above 1.0 or True, a plain 0 or 1 is a name. Above plain bits it is an entry.
        plain_bits = np.array([word in ("0", "1") for word in self.grid.words])
        return OTHER in self.kinds[i] or (
            not plain_bits[under].any() and bool(np.isin(self.kinds[i + 1 :], (0, 1)).any())
        )

    def _has_prose(self, i: int) -> bool:
        others = self.grid.codes[i][self.kinds[i] == OTHER]
        return any(not is_number(v) and any(map(str.isalpha, v)) for v in self._values(others))

    def _may_be_title(self, i: int) -> bool:
        return self._has_prose(i) and (
            self.widths[i] != self.width or np.count_nonzero(self.kinds[i] != BLANK) == 1
        )

    def _is_lone_title(self, i: int) -> bool:
        """With no header below it, a title must not be mistakable for a row."""
        if i + 1 == len(self.widths) or not self._may_be_title(i):
            return False
        if np.isin(self.kinds[i], (0, 1)).any():
            return False
        named = self.kinds[-1, self.left] == OTHER
        apart = self.grid.lines[i + 1] > self.grid.lines[i] + 1
        ragged = len(set(self.widths[i + 1 :])) > 1
        return not named or apart or (self.widths[i] != self.width and not ragged)

    def _merit(self, i: int) -> tuple[int, bool, int]:
        """Of several lines of names, the header is the last that names every column apart."""
        names = self._values(self.grid.codes[i])
        apt = len(set(names)) == len(names) and (self._has_prose(i) or _counts(names))
        return min(len(names), len(self.columns)), apt, i if apt else -i


def _counts(values: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    start = int("1" in values[:1])
    return bool(values) and all(value == str(i) for i, value in enumerate(values, start))


def _are_names(cells: Codes, rest: Codes, coding: Coding) -> bool:
    """Whether a row or column holds names, rather than bits with a slip among them."""
    kinds = coding.kinds[cells]
    tally = coding.tally(cells)
    filled, others = sum(tally.values()), int(np.count_nonzero(kinds == OTHER))
    distinct = len(tally) == filled
    if all(map(is_number, tally)):
        # Numbers that repeat are counts or another coding, and are never dropped unasked.
        return distinct and others > 0 and (_counts(list(tally)) or 2 * others > filled)
    if distinct:
        # x, y, n, t and f are names too, where the rest of the table does not use them.
        letters = [pair for pair in PAIRS if len(pair[1]) == 1 and pair[1].isalpha()]
        letters = [pair for pair in letters if tally.keys() & set(pair)]
        used = coding.tally(rest).keys() if letters else set()
        unused = [tally.keys() & set(pair) for pair in letters if used and used.isdisjoint(pair)]
        if others or len(unused) > 1:
            others += sum(map(len, unused))
    return 2 * others > filled or (
        distinct and 2 * others == filled and "0" not in tally and "1" not in tally
    )


def _has_row_names(body: Body, coding: Coding) -> bool:
    first = body.codes[:, 0]
    if len(body.places) == 1:
        return False
    name = plain(body.header[body.places[0]]) if body.header else None
    values = [coding.values[code] for code in first]
    if name == "":
        if len(set(values)) == len(values) or (coding.kinds[first] == OTHER).any():
            return True
        raise InputError(
            f"column {body.name(0)} has no name in the header, so it may be row names or entries; "
            f"name it, or drop it with {body.flag(0)}"
        )
    return (name in INDEX_NAMES and _counts(values)) or _are_names(first, body.codes[:, 1:], coding)


def _drop_padding(body: Body, coding: Coding) -> list[int]:
    """Drop the blank columns that have no name. Return the places of those the file spells out."""
    padding = (coding.kinds[body.codes] == BLANK).all(axis=0)
    if body.header:
        padding &= np.array([not body.header[place] for place in body.places], bool)
    else:  # one between the entries is a column like them
        filled = np.flatnonzero(~padding)
        if len(filled):
            padding[filled[0] : filled[-1]] = False
    spelt_out = body.places[padding & (body.codes != ABSENT).all(axis=0)].tolist()
    body.keep(~padding)
    return spelt_out


def _ragged(body: Body, codes: Codes) -> str | None:
    """The complaint about lines of unequal length, if that leaves a gap in the body."""
    if not (body.codes == ABSENT).any():
        return None
    widths = np.count_nonzero(codes != ABSENT, axis=1)
    usual = np.bincount(widths).argmax()
    odd = (widths != usual).argmax()
    if widths[odd] == usual:
        usual = body.places[-1] + 1
    return (
        f"row {body.lines[odd]} of the file has {widths[odd]} cells where others have {usual}; "
        "write NA for a missing entry, and quote names that hold a separator"
    )
