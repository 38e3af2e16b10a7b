"""A user's inputs, packed by value: a matrix, a policy folder, `module:name` or a live object.

Workers then need no disk in common with the driver, and what a cell runs is what was digested.
"""

from __future__ import annotations

import hashlib
import io
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import cloudpickle

from relenv.checks import InputError, brief
from relenv.relation import Relation
from relenv.storage import write_atomic

from ..imports import import_named
from ..learning.folder import MANIFEST, WEIGHTS, runs_in
from .sources import Sources, gather, importing


@dataclass(frozen=True)
class Parcel:
    """`value` goes as it is, unless one of the later fields says how to rebuild the input."""

    name: str
    value: Any = None
    digest: str | None = None  # of the contents; what is built in has none
    sources: Sources = field(default_factory=dict)
    target: str | None = None
    pickled: bytes | None = None
    files: dict[str, bytes] = field(default_factory=dict)

    def unpack(self, folder: Path) -> Any:
        for name, content in self.files.items():
            write_atomic(folder / name, content)
        if self.files:
            return folder
        if self.target is not None:
            return import_named(self.target)
        return self.value if self.pickled is None else pickle.loads(self.pickled)


@contextmanager
def opened(*parcels: Parcel) -> Iterator[list[Any]]:
    """The inputs. Their modules are imported afresh, so no cell sees what another left behind."""
    sources = {name: source for parcel in parcels for name, source in parcel.sources.items()}
    with importing(sources), TemporaryDirectory() as scratch:
        yield [parcel.unpack(Path(scratch, str(at))) for at, parcel in enumerate(parcels)]


def pack_relation(name: str, relation: Relation) -> Parcel:
    contents = json.dumps([relation.lines(), relation.row_names, relation.column_names])
    return Parcel(name, relation, _digest({"matrix": contents.encode()}))


def pack_policy(name: str, folder: Path) -> Parcel:
    if not (files := policy_files(folder)):
        raise InputError(f"the folder {brief(name)} holds no policy; give one that train wrote")
    return Parcel(name, digest=_digest(files), files=files)


def pack_named(target: str, home: Path) -> Parcel:
    sources, contents = gather([target.partition(":")[0]], home)
    return Parcel(target, digest=_digest(contents), sources=sources, target=target)


def pack_object(given: Any, home: Path) -> Parcel:
    """A function, a model or a learner, with the modules that its pickle only refers to."""
    stream, modules = io.BytesIO(), set()

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            is_module = isinstance(part, ModuleType)
            modules.add(part.__name__ if is_module else getattr(part, "__module__", None))
            return super().reducer_override(part)

    try:
        Pickler(stream).dump(given)
    except (pickle.PickleError, TypeError) as error:
        raise InputError(
            f"{brief(given)} cannot be sent to a worker ({error}); name it as module:name"
        ) from None
    sources, contents = gather([name for name in modules if isinstance(name, str)], home)
    name, pickled = getattr(given, "__name__", type(given).__name__), stream.getvalue()
    return Parcel(name, digest=_digest(contents | {"": pickled}), sources=sources, pickled=pickled)


def policy_files(folder: Path) -> dict[str, bytes]:
    """What a policy needs to play, or each training run in a folder does, by relative path."""
    paths = (run / name for run in runs_in(folder) or [folder] for name in (MANIFEST, WEIGHTS))
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }


def _digest(contents: dict[str, bytes]) -> str:
    parts = [[name, hashlib.sha256(contents[name]).hexdigest()] for name in sorted(contents)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
