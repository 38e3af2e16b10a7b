"""A relation: a 0/1 matrix, perhaps with missing entries, names and a known partition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.checks import InputError, check_size, quote

MISSING = -1
"""The value in `Relation.matrix` of an entry that has no bit, and so is never asked.

Examples:
    >>> import relenv
    >>> (relenv.as_relation(["0?"]).matrix == relenv.MISSING).tolist()
    [[False, True]]
"""

Matrix = NDArray[np.int8]
Types = NDArray[np.int32]
Pairs = NDArray[np.int32]  # one (row, column) on each line


@dataclass(frozen=True, eq=False)
class Relation:
    """A checked, read-only matrix. Build one with `as_relation` or `read_relation`.

    The arrays that it is given are copied.

    Attributes:
        matrix: An int8 array of 0, 1 and `MISSING`. A missing entry is never asked.
        row_names: The name of each row, if the rows have names.
        column_names: The name of each column, if the columns have names.
        types: The cluster of each row, where a partition is known. A generator plants one.
        arrival: Entries as (row, column), in the order in which a long table gave them.

    Examples:
        >>> import relenv
        >>> relation = relenv.as_relation(["01?", "010"])
        >>> relation.shape, relation.missing, relation.distinct_rows
        ((2, 3), 1, 1)
    """

    matrix: Matrix
    row_names: tuple[str, ...] | None = None
    column_names: tuple[str, ...] | None = None
    types: Types | None = None
    arrival: Pairs | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", _checked_matrix(self.matrix))
        n, m = self.matrix.shape
        if self.types is not None:
            object.__setattr__(self, "types", _checked_types(self.types, n))
        if self.arrival is not None:
            object.__setattr__(self, "arrival", _checked_arrival(self.arrival, self.matrix))
        for what, names, count in ("row", self.row_names, n), ("column", self.column_names, m):
            if names is not None and len(names) != count:
                raise InputError(f"there are {len(names)} {what} names for {count} {what}s")

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        n, m = self.matrix.shape
        return n, m

    @property
    def missing(self) -> int:
        """The number of missing entries."""
        return int(np.count_nonzero(self.matrix == MISSING))

    @property
    def distinct_rows(self) -> int:
        """The number of different rows, with missing entries read as 0."""
        return int(row_types(self.matrix).max()) + 1

    def lines(self) -> list[str]:
        """The rows as strings of 0, 1 and ?."""
        return [row.tobytes().decode() for row in np.frombuffer(b"01?", np.uint8)[self.matrix]]

    def given_order(self) -> Pairs:
        """Every entry that is not missing: those of `arrival` first, then the others row by row."""
        listed = np.empty((0, 2), np.int32) if self.arrival is None else self.arrival
        others = self.matrix != MISSING
        others[tuple(listed.T)] = False
        return np.concatenate([listed, np.argwhere(others)], dtype=np.int32)

    def to_json(self) -> dict[str, Any]:
        """The relation as plain data. `as_relation` reads that back."""
        types = None if self.types is None else self.types.tolist()
        optional = {"types": types, "row_names": self.row_names, "column_names": self.column_names}
        optional["arrival"] = None if self.arrival is None else self.arrival.tolist()
        given = {key: value for key, value in optional.items() if value is not None}
        return given | {"matrix": self.lines()}

    def __str__(self) -> str:
        n, m = self.shape
        return f"{n}x{m}, {self.distinct_rows} distinct rows, {self.missing} missing"


def _checked_matrix(matrix: Any) -> Matrix:
    values = as_array(matrix)
    if values.ndim != 2 or values.dtype.kind not in "biu" or np.ma.is_masked(matrix):
        raise InputError(
            f"the matrix is {quote(matrix)}; give a two-dimensional array of integers, "
            "or use as_relation(matrix)"
        )
    check_size(*values.shape)
    if values.min() < MISSING or values.max() > 1:
        i, j = np.argwhere((values < MISSING) | (values > 1))[0]
        raise InputError(f"entry ({i}, {j}) of the matrix is {values[i, j]}; use 0, 1 and MISSING")
    copy = np.array(values, np.int8, order="C")
    copy.setflags(write=False)
    return copy


def _checked_types(types: Any, n: int) -> Types:
    """The kernels use these labels as indices, and check no bounds."""
    labels = as_array(types)
    if (
        labels.shape != (n,)
        or labels.dtype.kind not in "iu"
        or labels.min() < 0
        or labels.max() >= n
    ):
        raise InputError(
            f"types is {quote(types)}; give a whole number from 0 to {n - 1} for each of {n} rows"
        )
    return np.array(labels, np.int32)


def _checked_arrival(arrival: Any, matrix: Matrix) -> Pairs:
    pairs = as_array(arrival)
    if pairs.shape in ((0,), (0, 2)):
        pairs = np.empty((0, 2), np.int32)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InputError(f"arrival is {quote(arrival)}; give a list of (row, column) pairs")
    if ((pairs < 0) | (pairs >= matrix.shape)).any() or (matrix[tuple(pairs.T)] == MISSING).any():
        raise InputError("arrival has a pair that is missing or outside the matrix; leave it out")
    copy = np.array(pairs, np.int32, order="C")
    if len(np.unique(np.ravel_multi_index(tuple(copy.T), matrix.shape))) < len(copy):
        raise InputError("arrival has a pair twice; list each entry once")
    copy.setflags(write=False)
    return copy


def row_types(matrix: Matrix) -> Types:
    """Label equal rows alike, from 0 in order of first appearance; missing entries read as 0."""
    labels: dict[bytes, int] = {}
    rows = np.packbits(matrix == 1, axis=1)
    return np.array([labels.setdefault(row.tobytes(), len(labels)) for row in rows], np.int32)


def as_array(values: Any) -> np.ndarray:
    """An array of the values, or else an array of no shape, which every check refuses."""
    try:
        return np.asarray(values)
    except ValueError, RuntimeError:  # ragged values; a torch tensor with a gradient
        return np.asarray(None)


def as_types(types: Any, n: int) -> Types:
    """Check a partition given as one label per row, and number its clusters from 0."""
    labels = as_array(types)
    if labels.shape != (n,) or labels.dtype.kind not in "biuU":
        raise InputError(f"types is {quote(types)}; give one whole number for each of {n} rows")
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def as_relation(matrix: Any) -> Relation:
    """Check a matrix, and return it as a `Relation`.

    Args:
        matrix: An array, a DataFrame, nested lists, strings of 0, 1 and ?, or the result of
            `Relation.to_json`. None and NaN are missing entries, like ?.

    Returns:
        The relation. A DataFrame's index and columns become its names.

    Examples:
        >>> import relenv
        >>> relenv.as_relation([[0, 1], [1, None]]).lines()
        ['01', '1?']
    """
    if isinstance(matrix, Relation):
        return matrix
    if isinstance(matrix, Mapping):
        return _from_json(matrix)
    if isinstance(matrix, str | bytes) or not hasattr(matrix, "__len__"):
        raise InputError(
            f"the matrix is {quote(matrix)}; give rows of 0 and 1, or read_relation(path)"
        )
    if isinstance(matrix, Sequence):
        _check_rows(matrix)
        if all(isinstance(row, str) for row in matrix):
            return Relation(_from_lines(matrix))
    bits = _from_values(matrix)
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        return Relation(bits, _names(matrix.index), _names(matrix.columns))
    return Relation(bits)


def _from_json(data: Mapping[str, Any]) -> Relation:
    def strings(key: str) -> Any:
        value = data.get(key)
        if not isinstance(value, list | tuple) or not all(isinstance(text, str) for text in value):
            raise InputError(f'"{key}" is {quote(value)}; it must be a list of strings')
        return tuple(value)

    matrix, types = as_relation(strings("matrix")).matrix, data.get("types")
    names = {key: strings(key) for key in ("row_names", "column_names") if key in data}
    types = None if types is None else as_types(types, len(matrix))
    return Relation(matrix, **names, types=types, arrival=data.get("arrival"))


def _names(axis: Any) -> tuple[str, ...] | None:
    """The labels of a pandas index, unless it is the default 0, 1, 2, ..."""
    import pandas as pd

    default = isinstance(axis, pd.RangeIndex) and axis.equals(pd.RangeIndex(len(axis)))
    return None if default else tuple(map(str, axis))


def _check_rows(rows: Sequence[Any]) -> None:
    for i, row in enumerate(rows):
        if not hasattr(row, "__len__"):
            raise InputError(f"row {i} of the matrix is {quote(row)}; give a list of rows")
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {i} has {len(row)} entries but row 0 has {len(rows[0])}; "
                "give rows of equal length"
            )
    check_size(len(rows), len(rows[0]) if rows else 0)


def _from_lines(lines: Sequence[str]) -> Matrix:
    letters = np.array(lines).view("U1").reshape(len(lines), -1)
    if letters.shape[1] != len(lines[0]):
        raise InputError("the matrix holds NUL characters; use 0, 1 and ?")
    return _bits(letters, letters == "0", letters == "1", letters == "?")


def _from_values(matrix: Any) -> Matrix:
    try:
        if hasattr(matrix, "isna"):  # a pandas table, which has its own marks for missing
            matrix = np.ma.array(matrix.to_numpy(), mask=matrix.isna().to_numpy())
        values, absent = np.ma.getdata(matrix), np.ma.getmask(matrix)
        if values.dtype.kind not in "biufc":
            cells = np.where(absent, np.nan, np.array(matrix, object))
            values = np.where(cells == "?", np.nan, cells).astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the matrix is not a table of 0 and 1: {error}") from None
    if values.ndim != 2:
        raise InputError(f"the matrix has shape {values.shape}; give rows and columns only")
    check_size(*values.shape)
    # A relation's own int8 matrix marks missing entries with -1; a matrix of signs has no 0.
    marked = values.dtype == np.int8 and (values == 0).any() and values == MISSING
    return _bits(values, values == 0, values == 1, np.isnan(values) | absent | marked)


def _bits(values: np.ndarray, zero: np.ndarray, one: np.ndarray, missing: np.ndarray) -> Matrix:
    known = zero | one | missing
    if not known.all():
        i, j = np.unravel_index(known.argmin(), known.shape)
        raise InputError(
            f"entry ({i}, {j}) of the matrix is {quote(values[i, j].item())}; "
            "use 0 and 1, and None, NaN or ? where one is missing"
        )
    return np.where(missing, np.int8(MISSING), one)
