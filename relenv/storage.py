"""Writing files whole or not at all, and reading the project's versioned JSON."""

from __future__ import annotations

import json
import os
import tempfile
import uuid
from pathlib import Path
from typing import Any

from .checks import InputError, brief

PathLike = str | os.PathLike[str]


def write_atomic(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one step, so that a kill or a full disk leaves the old one whole."""
    path = Path(path).resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(path: PathLike) -> Path:
    """Refuse a file that could not be written, before the work that would fill it."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file; name a file to write")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from None
    return path


def read_versioned(path: PathLike, what: str, newest: int) -> dict[str, Any]:
    """Read a JSON object whose "format" is one that this release knows."""
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut off or is not the JSON of a {what}: {error}") from None
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f'{path} is not a {what}: it has no "format" number')
    if version > newest:
        raise InputError(
            f"{path} has format {brief(version)}, and this release reads up to {newest}; "
            "upgrade relenv-gym"
        )
    return data
