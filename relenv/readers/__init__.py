"""Reading users' files. Each format has a module; `read_relation` picks one by the content."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ..checks import InputError, brief
from ..relation import Relation
from ..storage import PathLike
from .arrays import read_matrix_market, read_npy
from .burmeister import is_burmeister, read_burmeister
from .coding import Choices
from .layout import read_table
from .text import decode, text_grid
from .workbook import workbook_grid

MAX_BYTES = 2**29  # the largest matrix takes 400 MiB in the default format of numpy.savetxt


def read_relation(
    path: PathLike, *, ignore: str | int | Iterable[str | int] = (), true: object = None
) -> Relation:
    """Read a matrix with its names and missing entries from text, xlsx, npy, mtx or cxt.

    `ignore` drops columns, each given by its name or by its place in the file, counted from 1.
    `true` says which of two values stands for 1, in a coding such as 1/2 or present/absent.
    """
    dropped = [ignore] if isinstance(ignore, str | int) else ignore
    choices = Choices(tuple(map(str, dropped)), None if true is None else str(true))
    shown = str(path) if str(path).isprintable() else brief(str(path))
    try:
        return _read(Path(path), choices)
    except OSError as error:
        raise InputError(f"cannot read {shown}: {error.strerror}; check the path") from None
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None


def _read(path: Path, choices: Choices) -> Relation:
    content = _content(path)
    if content.startswith(b"\x93NUMPY"):
        return read_npy(content, choices)
    if content.startswith(b"PK\x03\x04"):
        return read_table(workbook_grid(content, choices), choices)
    lines = decode(content)
    del content  # may be hundreds of megabytes
    if next(filter(str.strip, lines), "").lstrip().lower().startswith("%%matrixmarket"):
        return read_matrix_market(lines, choices)
    if path.suffix.lower() == ".cxt" or is_burmeister(lines):
        return read_burmeister(lines, choices)
    return read_table(text_grid(lines), choices)


def _content(path: Path) -> bytes:
    if path.stat().st_size <= MAX_BYTES:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # a pipe has no size to ask for
        if len(content) <= MAX_BYTES:
            return content
    raise InputError(f"the file is past the limit of {MAX_BYTES >> 20} MiB; give a part of it")
