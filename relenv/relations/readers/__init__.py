"""Reading users' files, by one rule: a cell that could be an entry is never dropped or changed
unasked. Where two readings are possible, the file is refused with the option that settles it."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np

from ...support.checks import InputError, check_choice, check_fraction, quote
from ...support.storage import PathLike
from ..relation import Relation
from .coding import Options, plain
from .formats import burmeister_grid, matrix_market_grid, npy_grid
from .grid import Grid, limit, parsing
from .layout import Layout
from .table import Table
from .text import decode, text_grid

OPTIONS = Options._fields
MAX_BYTES = 2**29  # the largest matrix takes 400 MiB in the default format of numpy.savetxt


def read_relation(path: PathLike, **options: Any) -> Relation:
    r"""Read a matrix with its names from a file.

    Args:
        path: A text, xlsx, npy, mtx or cxt file, gzipped or not.
        **options: The keywords below. In each, a column goes by its name or by its place, from 1.

    Keyword Args:
        header (bool): Whether the table has column names. None leaves that to the file.
        row_names (bool): Whether the table has row names. None leaves that to the file.
        ignore (list): The columns to drop.
        true (str): Which of two values stands for 1.
        missing (list): The values that are missing entries.
        at_least (float): Read the numbers from here up as 1, and the others as 0.
        long (tuple): The columns `(row, column, value)` of a table with one entry on each line, or
            `(row, column)` of one with an edge on each line.
        time (str): The column that sorts those lines into their order of arrival.

    Returns:
        The relation.

    Examples:
        >>> import pathlib, relenv
        >>> _ = pathlib.Path("pets.csv").write_text("name,barks,purrs\ndog,1,0\ncat,0,1\n")
        >>> pets = relenv.read_relation("pets.csv")
        >>> pets.row_names, pets.lines()
        (('dog', 'cat'), ['10', '01'])
    """
    return read_and_describe(path, **options)[0]


def read_and_describe(path: PathLike, **options: Any) -> tuple[Relation, str]:
    """Read as `read_relation` does, and say in one line what was read and how."""
    given = Options(**{key: _checked(key, v) for key, v in options.items() if v is not None})
    if given.time and not given.long:
        raise InputError("--time sorts the lines of a long table; give --long ROW,COLUMN,VALUE too")
    shown = str(path) if str(path).isprintable() else quote(str(path))
    try:
        if not (grid := _grid(Path(path), given)).lines:
            raise InputError("there is no table in it; give rows of 0 and 1")
        if grid.bare and (given.long or ((given.header or given.row_names) and not grid.row_names)):
            raise InputError("this is a bare matrix; leave out --long, --header and --row-names")
        if given.long:
            from .long import read_long  # pandas is slow to import

            return read_long(grid)
        return Table(grid, slice(None), None).read() if grid.bare else Layout(grid).read()
    except OSError as error:
        raise InputError(f"cannot read {shown}: {error.strerror}; check the path") from None
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None


def _checked(key: str, value: Any) -> Any:
    """An option as `Options` holds it."""
    if check_choice("an option", key, OPTIONS) == "at_least":
        return float(check_fraction(key, value))
    if key in ("header", "row_names"):
        if not isinstance(value, bool):
            raise InputError(f"{key} is {quote(value)}; give true or false, or leave it out")
        return value
    items = value.split(",") if key == "long" and isinstance(value, str) else value
    single, literal = key in ("true", "time"), key in ("true", "missing")
    items = [items] if single or np.isscalar(items) or not np.iterable(items) else list(items)
    if not all(np.isscalar(i) and (literal or not isinstance(i, bool | float)) for i in items):
        raise InputError(f"{key} is {quote(value)}; give names, places or values from the file")
    words = tuple(plain(str(item)) if literal else str(item) for item in items)
    return (words[0] or None) if single else words


def _grid(path: Path, options: Options) -> Grid:
    with path.open("rb") as file:
        zipped = file.peek().startswith(b"\x1f\x8b")
        with parsing("as gzip" if zipped else "as a file"):
            content = (gzip.GzipFile(fileobj=file) if zipped else file).read(MAX_BYTES + 1)
    limit(len(content) > MAX_BYTES, MAX_BYTES >> 20, "MiB, unpacked")
    if content.startswith(b"\x93NUMPY"):
        return npy_grid(content, options)
    if content.startswith(b"PK\x03\x04"):
        from .workbook import workbook_grid  # openpyxl is slow to import

        return workbook_grid(content, options)
    lines = decode(content)
    del content  # may be hundreds of megabytes
    first, last = (next(filter(str.strip, each), "").strip() for each in (lines, reversed(lines)))
    if first.lower().startswith("%%matrixmarket"):
        return matrix_market_grid(lines, options)
    counted = first == "B" and any(map(str.isdecimal, lines[:9])) and not last.strip("Xx.?")
    return (burmeister_grid if counted or path.suffix == ".cxt" else text_grid)(lines, options)
