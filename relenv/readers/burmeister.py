"""Burmeister .cxt: B, a title, two counts, the row names, the column names, rows of X and dots."""

from __future__ import annotations

import re
from itertools import islice

from ..checks import InputError, brief, check_size
from ..relation import Relation
from .coding import Choices, read_bare
from .grid import grid_of

_START = re.compile(r"B\n(?:.*\n)?\s*?([0-9]{1,18})\n+([0-9]{1,18})\n")


def is_burmeister(lines: list[str]) -> bool:
    """The rows tell it from a column of numbers that is headed B."""
    last = next(filter(str.strip, reversed(lines)), "")
    return _start(lines) is not None and not last.strip(" Xx.?")


def read_burmeister(lines: list[str], choices: Choices) -> Relation:
    start = _start(lines)
    if start is None:
        raise InputError("a .cxt file starts with B, a title and two counts; correct its top lines")
    n, m = check_size(int(start[1]), int(start[2]))
    below = islice(enumerate(map(str.strip, lines), 1), _top(lines) + start[0].count("\n"), None)
    filled = [(number, line) for number, line in below if line]
    if len(filled) != 2 * n + m:
        raise InputError(
            f"{n} rows and {m} columns need {2 * n + m} lines of names and entries, "
            f"but there are {len(filled)}; restore the file, or correct the counts"
        )
    names, rows = [line for _, line in filled[: n + m]], filled[n + m :]
    for number, row in rows:
        if len(row) != m:
            raise InputError(
                f"line {number} is {brief(row)}; give one X or . for each of {m} columns"
            )
    return read_bare(grid_of(rows), choices, names[:n], names[n:])


def _top(lines: list[str]) -> int:
    return next((i for i, line in enumerate(lines) if line.strip()), 0)


def _start(lines: list[str]) -> re.Match[str] | None:
    top = _top(lines)
    return _START.match("".join(line.strip()[:200] + "\n" for line in lines[top : top + 8]))
