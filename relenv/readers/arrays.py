"""Formats that hold numbers alone: NumPy's npy and Matrix Market."""

from __future__ import annotations

import io
import warnings

import numpy as np

from ..checks import InputError, brief, check_size
from ..relation import Relation
from .coding import Choices, read_bare
from .grid import Grid, check_words, parsing


def read_npy(content: bytes, choices: Choices) -> Relation:
    npy, file = np.lib.format, io.BytesIO(content)
    with parsing("as an npy array"), warnings.catch_warnings(action="ignore"):
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(file)
        if len(shape) != 2 or dtype.kind not in "biufU":
            raise InputError(
                f"the array has shape {brief(shape)} and type {brief(dtype.name)}; "
                "save numbers or booleans in two dimensions, rows by columns"
            )
        n, m = check_size(*shape)
        # Unlike numpy.load, this allocates nothing on the word of the header.
        values = np.frombuffer(content, dtype, n * m, file.tell())
        grid = _grid(values.reshape((n, m), order="F" if by_column else "C"))
    return read_bare(grid, choices)


def read_matrix_market(lines: list[str], choices: Choices) -> Relation:
    """Read nonzero as 1, unless the user names the true value."""
    from scipy.io import mminfo

    filled = filter(None, map(str.strip, lines))
    banner = next(filled)
    sizes = next((line for line in filled if not line.startswith("%")), "")
    with parsing("as Matrix Market"), warnings.catch_warnings(action="ignore"):
        n, m, count, form, field, symmetry = mminfo(io.BytesIO(f"{banner}\n{sizes}\n".encode()))
        check_size(n, m)
        mirrored, skew = symmetry != "general", symmetry == "skew-symmetric"
        if mirrored and n != m:
            raise InputError(f"a {n}x{m} matrix cannot be {symmetry}; declare it general")
        if form == "array" and mirrored:
            count = n * (n + 1) // 2 - n * skew
        indices = 2 * (form == "coordinate")
        width = indices + {"pattern": 0, "complex": 2}.get(field, 1)
        # scipy's mmread takes "0,5" for 0 and trusts the declared count; loadtxt is strict.
        entries = np.loadtxt(filled, comments="%", ndmin=2)
        if len(entries) != count or entries.size != count * width:
            raise InputError(
                f"it declares {count:,} entries of {width} numbers but has {len(entries):,} "
                f"of {entries.shape[1]}; restore the file, or correct its first lines"
            )
        entries = entries.reshape(count, width)
        if indices:
            rows, columns = _positions(entries[:, 0], n), _positions(entries[:, 1], m)
        else:  # column by column; of a symmetric matrix, the lower triangle
            columns, rows = np.triu_indices(n, skew) if mirrored else np.divmod(np.arange(count), n)
        numbers = entries[:, indices:]
        if choices.true is None or numbers.shape[1] != 1:
            values = np.abs(numbers).max(axis=1, initial=field == "pattern")
            values, skew = np.sign(values).astype(np.float16), False
        else:
            values = numbers[:, 0]
        matrix = np.zeros((n, m), values.dtype)
        stored = values != 0
        rows, columns, values = rows[stored], columns[stored], values[stored]
        if mirrored:
            matrix[columns, rows] = -values if skew else values
        matrix[rows, columns] = values
    return read_bare(_grid(matrix), choices)


def _positions(indices: np.ndarray, size: int) -> np.ndarray:
    valid = (indices >= 1) & (indices <= size) & (indices == np.floor(indices))
    if not valid.all():
        i = valid.argmin()
        raise InputError(f"entry {i + 1} has the index {indices[i]:g}; count from 1 to {size}")
    return indices.astype(np.int32) - 1


def _grid(values: np.ndarray) -> Grid:
    if values.dtype == np.float16:  # NumPy sorts and searches these slowly
        values = values.astype(np.float32)
    distinct = np.unique(values)
    check_words(len(distinct))
    codes = np.searchsorted(distinct, values).astype(np.int32) + 1
    words = distinct.astype(np.int8) if values.dtype == bool else distinct
    return Grid(codes, ["", *map(str, words)], list(range(1, len(values) + 1)))
