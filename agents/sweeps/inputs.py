"""A user's inputs, packed so that workers need no disk in common with the driver."""

import hashlib
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from relenv.relations.relation import Relation
from relenv.support.checks import InputError, quote
from relenv.support.storage import write_atomic

from ..adversaries.imports import import_named
from ..learning.folder import MANIFEST, WEIGHTS, runs_in
from .live import Pickler, State, changed_state, fingerprint
from .sources import Sources, find_sources, importing


@dataclass(frozen=True)
class Input:
    """A matrix, a learner or an adversary."""

    name: str
    value: Any = None  # a matrix, or the name of something built in
    digest: str | None = None  # of the user's contents
    paths: list[Path] = field(default_factory=list)  # the user's files that it was read from
    sources: Sources = field(default_factory=dict)
    target: str | None = None  # module:name
    pickled: bytes | None = None  # a live object, with the state of its modules
    policy: dict[str, bytes] = field(default_factory=dict)

    def unpack(self, folder: Path) -> Any:
        if self.policy:
            for name, content in self.policy.items():
                write_atomic(folder / name, content)
            return folder
        if self.pickled:
            value, state = pickle.loads(self.pickled)
            for (owner, attribute), changed in state.items():
                setattr(import_named(owner), attribute, changed)
            return value
        return import_named(self.target) if self.target else self.value


@contextmanager
def unpacked(*inputs: Input) -> Iterator[list[Any]]:
    """The inputs' values. Their modules are imported afresh, so no cell affects the next."""
    sources = {name: source for each in inputs for name, source in each.sources.items()}
    with importing(sources), TemporaryDirectory(prefix="relenv-cell-") as scratch:
        yield [each.unpack(Path(scratch, str(at))) for at, each in enumerate(inputs)]


def pack_relation(name: str, relation: Relation, path: Path) -> Input:
    arrival = [] if relation.arrival is None else [relation.arrival.tolist()]
    contents = json.dumps([relation.lines(), relation.row_names, relation.column_names, *arrival])
    return Input(name, relation, _digest({"matrix": contents.encode()}), [path])


def pack_policy(name: str, folder: Path) -> Input:
    if not (files := policy_files(folder)):
        raise InputError(f"the folder {quote(name)} holds no policy; give one that train wrote")
    return Input(name, None, _digest(files), [folder / file for file in files], policy=files)


def pack_named(target: str, home: Path) -> Input:
    own, installed = find_sources([target.partition(":")[0]], home)
    return _pack_code(target, own, installed, {}, target=target)


def pack_live(given: Any, home: Path) -> Input:
    """A function, a model or a learner, with its modules and what was changed in them."""
    known, state = set[str](), State()
    own, installed = Sources(), Sources()
    try:
        pickler = Pickler((given, state))
        while new := (pickler.modules | pickler.imported) - known:  # the state may bring more
            known |= new
            own, installed = find_sources(known, home)
            state = changed_state(pickler, own)
            pickler = Pickler((given, state))
    except (pickle.PickleError, TypeError, AttributeError, ImportError, NameError) as error:
        raise InputError(
            f"{quote(given)} cannot be sent to a worker ({error}); name it as module:name"
        ) from None
    values = {"": fingerprint(given)} | ({":state": fingerprint(state)} if state else {})
    name = getattr(given, "__name__", type(given).__name__)
    return _pack_code(name, own, installed, values, pickled=pickler.pickled)


def _pack_code(name: str, own: Sources, installed: Sources, values: Any, **how: Any) -> Input:
    """Installed modules count in the digest, but are not sent."""
    codes = {module: code for module, (_, code) in (own | installed).items()}
    paths = [Path(path) for path, _ in own.values()]
    return Input(name, None, _digest(codes | values), paths, own, **how)


def policy_files(folder: Path) -> dict[str, bytes]:
    """What a policy needs to play, or each training run in a folder does, by relative path."""
    paths = (run / name for run in runs_in(folder) or [folder] for name in (MANIFEST, WEIGHTS))
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }


def _digest(contents: dict[str, bytes]) -> str:
    parts = [[name, hashlib.sha256(contents[name]).hexdigest()] for name in sorted(contents)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
