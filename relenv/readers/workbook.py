"""The sheet of an xlsx workbook that holds the table."""

from __future__ import annotations

import io
import warnings
import zipfile
from contextlib import closing
from typing import Any

import numpy as np

from ..checks import InputError, brief
from .coding import BITS, Choices, plain
from .grid import Grid, grid_of, parsing, past_limit

MAX_UNPACKED = 2**30  # a cell takes about 40 bytes of XML


def workbook_grid(content: bytes, choices: Choices) -> Grid:
    """Pick the one sheet of bits, passing over sheets of notes."""
    import openpyxl

    found: dict[str, Grid] = {}
    largest = grid_of([])
    with parsing("as an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise past_limit(f"{MAX_UNPACKED >> 20} MiB, unpacked")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                grid = _sheet_grid(sheet)
                largest = max(largest, grid, key=lambda grid: grid.codes.size)
                if _holds_bits(grid, choices):
                    found[sheet.title] = grid
                if len(found) > 1:
                    raise InputError(
                        f"sheets {' and '.join(map(brief, found))} both hold a table of bits; "
                        "save the one you mean as a file of its own"
                    )
    return next(iter(found.values()), largest)


def _sheet_grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    grid = grid_of((line, ["" if v is None else str(v) for v in row]) for line, row in rows)
    # A sheet has no short rows and no visible edge: the table is the box around its values.
    filled = np.flatnonzero(np.array([bool(word) for word in grid.words])[grid.codes].any(axis=0))
    grid.words.append("")
    grid.codes = np.where(grid.codes, grid.codes, np.int32(len(grid.words) - 1))
    if grid.lines:
        grid.codes = grid.codes[:, : filled[-1] + 1]
        grid.bare_lines = sorted(set(range(grid.lines[0], grid.lines[-1])) - set(grid.lines))
    return grid


def _holds_bits(grid: Grid, choices: Choices) -> bool:
    bits = {*BITS, plain(choices.true or "1")}
    counts = np.bincount(grid.codes.ravel(), minlength=len(grid.words))
    filled = counts[[bool(word) for word in grid.words]].sum()
    return bool(4 * counts[[plain(word) in bits for word in grid.words]].sum() > filled)
