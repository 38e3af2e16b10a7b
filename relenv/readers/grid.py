"""The cells of a file as numbers into a list of words, so that each word is judged only once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ..checks import MAX_ENTRIES, MAX_ROWS, InputError

# Room for titles, names and ignored columns around the largest matrix.
MAX_FILLED_LINES = MAX_ROWS + 256
MAX_CELLS = 2 * MAX_ENTRIES + MAX_FILLED_LINES
MAX_LINES = 2**20  # empty ones included; as many as a spreadsheet has
MAX_WORDS = 2**21

ABSENT = 0  # the code of a cell past the end of a short line

Codes = NDArray[np.int32]


@dataclass
class Grid:
    """The lines of a table that hold something, padded to one width."""

    codes: Codes
    words: list[str]
    lines: list[int]  # the number of each in the file
    bare_lines: list[int] = field(default_factory=list)  # lines of separators alone
    comment: Sequence[str] = ()  # the cells of the last comment above the table

    def text(self, codes: Codes) -> tuple[str, ...]:
        return tuple(self.words[code] for code in codes.tolist())


def grid_of(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """Collect numbered lines of cells, stopping as soon as they pass a limit."""
    code_of: dict[str, int] = defaultdict(count(ABSENT + 1).__next__)
    filled, lines, bare_lines = [], [], []
    width = cells = 0
    for line, row in rows:
        cells += len(row)
        if any(map(str.strip, row)):
            width = max(width, len(row))
            lines.append(line)
            filled.append(np.fromiter(map(code_of.__getitem__, row), np.int32, len(row)))
        elif len(row) > 1:
            bare_lines.append(line)
        if len(lines) > MAX_FILLED_LINES or line > MAX_LINES:
            raise past_limit(f"{MAX_ROWS:,} rows")
        if max(cells, width * len(lines)) > MAX_CELLS:
            raise past_limit(f"{MAX_ENTRIES:,} entries")
        check_words(len(code_of))
    codes = np.full((len(filled), width), ABSENT, np.int32)
    for padded, known in zip(codes, filled, strict=True):
        padded[: len(known)] = known
    return Grid(codes, ["", *map(str.strip, code_of)], lines, bare_lines)


def check_words(distinct: int) -> None:
    if distinct > MAX_WORDS:
        raise past_limit(f"{MAX_WORDS:,} different names and values")


def past_limit(limit: str) -> InputError:
    return InputError(f"the table is past the limit of {limit}; give a part of it")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Report a library's failure as bad input. On a damaged file they raise almost anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).partition("; ")[0][:120] or type(error).__name__
        raise InputError(f"this is not readable {what} ({cause!r}); save it again") from None
