"""Pickling a live object together with what the program has changed in its modules."""

import dis
import io
import pickle
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from numba.extending import is_jitted

from .sources import Sources, importing

_IMPORTS = "IMPORT_NAME", "IMPORT_FROM"
State = dict[tuple[str, str], Any]  # a value for each "module:owner" and attribute name


class Pickler(cloudpickle.Pickler):
    """Pickles a value, noting the modules that its parts come from and what its code imports."""

    def __init__(self, value: Any) -> None:
        self.modules, self.imported = set[str](), set[str]()
        super().__init__(stream := io.BytesIO())
        self.dump(value)
        self.pickled = stream.getvalue()

    def reducer_override(self, part: Any) -> Any:
        is_module = isinstance(part, ModuleType)
        self.modules.add(str(getattr(part, "__name__" if is_module else "__module__", "")))
        if isinstance(part, CodeType):
            steps = dis.get_instructions(part)
            self.imported |= {step.argval for step in steps if step.opname in _IMPORTS}
        reduced = super().reducer_override(part)
        if isinstance(part, type) and reduced is not NotImplemented and len(reduced) > 2:
            # Drop the class's random id, by which loading would overwrite the user's own class.
            make, (*arguments, _, extra), *state = reduced
            return make, (*arguments, None, extra), *state
        return reduced


class _StablePickler(Pickler):
    """Replaces the parts whose pickles differ from process to process."""

    def persistent_id(self, part: Any) -> Any:
        if type(part) in (set, frozenset):
            return sorted(map(fingerprint, part))
        if type(part).__module__ == "torch.storage":
            return part.tolist()
        return [part.py_func] if is_jitted(part) else None


def fingerprint(value: Any) -> bytes:
    """Bytes by which to tell whether two values are the same."""
    try:
        return _StablePickler(value).pickled
    except pickle.PickleError, TypeError:  # such as a lock, or something that holds one
        return re.sub(r"0x\w+", "", repr((value, getattr(value, "__dict__", None)))).encode()


def changed_state(pickler: Pickler, sources: Sources) -> State:
    """What differs from a fresh import, in the loaded modules that a pickle may come to use."""
    loaded, text = [name for name in sources if name in sys.modules], " ".join(pickler.imported)
    with importing(sources):
        pickle.loads(pickler.pickled)
        used: list[str] = []
        while found := [name for name in loaded if name not in used and _may_use(name, text)]:
            used += found
            for name in found:
                import_module(name)
                text += " " + sources[name][1].decode(errors="replace")
        fresh = {key: fingerprint(value) for key, value in _state(used).items()}
    live = _state(used)
    return {key: value for key, value in live.items() if fingerprint(value) != fresh.get(key)}


def _may_use(module: str, code: str) -> bool:
    """A module that is only mentioned in the code may be imported later, inside a function."""
    return module in sys.modules or module.rpartition(".")[2] in re.findall(r"\w+", code)


def _state(names: list[str]) -> State:
    return dict(item for name in names for item in _attributes(sys.modules[name], f"{name}:"))


def _attributes(owner: Any, path: str) -> Iterator[tuple[tuple[str, str], Any]]:
    """The attributes of a module, and of each class and function that is defined in it."""
    keys = [key for key, value in vars(owner).items() if key[:2] != "__" or callable(value)]
    values = {key: vars(owner)[key] for key in keys}
    if isinstance(owner, FunctionType):
        values |= {"__code__": owner.__code__, "__defaults__": owner.__defaults__}
        values |= {"__kwdefaults__": owner.__kwdefaults__}
    for key, value in values.items():
        yield (path, key), value
        inner = f"{path}.{key}".replace(":.", ":")
        is_definition = isinstance(value, type | FunctionType)
        if is_definition and inner == f"{value.__module__}:{value.__qualname__}":
            yield from _attributes(value, inner)
