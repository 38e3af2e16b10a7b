"""Splitting text into cells: by a separator, by spaces, or letter by letter."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from charset_normalizer import from_bytes

from ..checks import MAX_ENTRIES, MAX_ROWS, InputError
from .coding import BITS, CROSS, plain
from .grid import MAX_CELLS, MAX_FILLED_LINES, MAX_LINES, Grid, grid_of, parsing, past_limit

SEPARATORS = "\t;,|"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SAMPLE_LINES, SAMPLE_LENGTH = 24, 4000

_COMMENT = re.compile(r"#(\s|$)|sep=.$|```")
_GAP = re.compile(r"\s{2,}")
_STRING = re.compile(r'(?:(.{0,200}?[^\s,;])[\s,;]{1,200})?"?([01?]{2,}|[Xx.?]{2,})"?[,;]?')

Rows = Iterator[tuple[int, Sequence[str]]]
Splitter = Callable[[Iterable[str]], Rows]


def decode(content: bytes) -> list[str]:
    """The lines of a text file."""
    text = from_bytes(content, cp_isolation=ENCODINGS, threshold=10).best()
    if text is None or content.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError("this is neither UTF-8 text nor xlsx or npy; save it as CSV in UTF-8")
    lines = str(text).replace("\r\n", "\n").replace("\r", "\n")
    if lines.count("\n") > MAX_ENTRIES + MAX_LINES:  # Matrix Market has a line per entry
        raise past_limit(f"{MAX_ENTRIES:,} entries")
    return lines.split("\n")


def text_grid(lines: list[str]) -> Grid:
    if len(lines) > MAX_LINES:
        raise past_limit(f"{MAX_ROWS:,} rows")
    if max(map(len, lines)) > 2 * MAX_CELLS:
        raise past_limit(f"{2 * MAX_CELLS:,} characters in a line")
    comments = [i for i, line in enumerate(lines) if _COMMENT.match(line)]
    table = lines.copy()
    for i in comments:
        table[i] = ""
    filled = [line for line in table if line.strip(SEPARATORS + ' "')]
    # Titles and the header are at the top, so the lower half shows how entries are written.
    split = _splitter(filled[len(filled) // 2 :][-SAMPLE_LINES:], filled)
    with parsing("as a table"):
        grid = grid_of(split(table))
        above = [lines[i] for i in comments if grid.lines and i < grid.lines[0]]
        if above and above[-1].startswith("#") and '"' not in above[-1]:
            grid.comment = next(split([above[-1][1:].lstrip(" ")]))[1]  # as numpy.savetxt writes
    return grid


def _splitter(sample: list[str], filled: list[str]) -> Splitter:
    strings = [_STRING.fullmatch(line.strip()) for line in sample]
    if all(strings) and not all(s and _STRING.fullmatch(s[1] or "") for s in strings):
        return _by_letter
    sample = [line[:SAMPLE_LENGTH] for line in sample]
    merits = {separator: _merit(sample, separator) for separator in SEPARATORS + " "}
    separator = max(merits, key=merits.__getitem__)
    if separator != " " and merits[separator][1]:
        return partial(_by_separator, separator=separator)
    words = {word for line in sample for word in line[:SAMPLE_LENGTH].lower().split()}
    if CROSS in words and not any(BITS.get(word) == 0 for word in words):
        if len(filled) > MAX_FILLED_LINES or len(filled) * max(map(len, filled)) > 4 * MAX_CELLS:
            raise past_limit(f"{MAX_ROWS:,} rows or {MAX_ENTRIES:,} entries")
        return _by_position
    width = _aligned_width(sample)
    return partial(_by_gap, width=width) if width else _by_space


def _merit(sample: list[str], separator: str) -> tuple[bool, bool, bool, int]:
    """A separator should free some bits and split most lines. Spaces are the last resort."""
    rows = [next(csv.reader([s], delimiter=separator, skipinitialspace=True)) for s in sample]
    splits = 2 * sum(len(row) > 1 for row in rows) >= len(rows)
    bits = sum(plain(cell) in BITS for row in rows for cell in row)
    marked = any(len(row) > 2 and not row[-1].strip() + row[-2].strip() for row in rows)
    return splits and (bits > 0 or marked), splits, separator != " ", bits


def _aligned_width(sample: list[str]) -> int:
    """The number of columns, if wide gaps part them and single spaces occur only in names."""
    rows = [_GAP.split(line.strip()) for line in sample]
    if any(len(row) < 2 or any(" " in cell for cell in row[1:]) for row in rows):
        return 0
    names = [[plain(word) for word in row[0].split()] for row in rows]
    if all(len(name) > 1 and name[-1] in BITS for name in names):
        return 0
    if any(len(name) > 1 and name[0] in BITS for name in names):
        return 0
    cut = any(len(line) == SAMPLE_LENGTH for line in sample)
    return 0 if cut or any('"' in line for line in sample) else len(rows[-1])


def _by_separator(lines: Iterable[str], separator: str) -> Rows:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from ((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise InputError(
            f"cannot split row {reader.line_num} of the file ({str(error)!r}); check its quotes"
        ) from None


def _by_space(lines: Iterable[str]) -> Rows:
    return _by_separator((line.strip().replace("\t", " ") for line in lines), " ")


def _by_gap(lines: Iterable[str], width: int) -> Rows:
    for number, line in enumerate(lines, 1):
        cells = _GAP.split(line.strip())
        yield number, cells if len(cells) in (width - 1, width) else line.split()


def _by_position(lines: Iterable[str]) -> Rows:
    """Blank zeros leave no trace between spaces, so the columns come from the alignment."""
    import pandas as pd

    filled = {number: line.expandtabs() for number, line in enumerate(lines, 1) if line.strip()}
    text = io.StringIO("\n".join(filled.values()))
    table = pd.read_fwf(text, header=None, dtype=str, na_filter=False, infer_nrows=len(filled))
    return zip(filled, table.to_numpy().tolist(), strict=True)


def _by_letter(lines: Iterable[str]) -> Rows:
    """Rows typed as 0101 or X..X, perhaps after a name."""
    for number, line in enumerate(lines, 1):
        if string := _STRING.fullmatch(line.strip()):
            yield number, [string[1].strip('"'), *string[2]] if string[1] else string[2]
        else:
            yield number, [line]
