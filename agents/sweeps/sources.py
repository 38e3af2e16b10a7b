"""Finding the source files behind a user's module, and importing them again from memory."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import invalidate_caches
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, spec_from_loader
from pathlib import Path
from typing import Any, NamedTuple

_EVERYWHERE = {*sys.stdlib_module_names, "__main__", "relenv", "relenv_agents"}


class Source(NamedTuple):
    path: str  # on the driver; it stays the module's `__file__`
    code: bytes


Sources = dict[str, Source]


def gather(modules: Iterable[str], home: Path) -> tuple[Sources, dict[str, bytes]]:
    """The sources to send, and the contents to digest, each by module name.

    The user's own modules are followed through their import statements. An installed package is
    digested only if it is among `modules`, and never sent: workers must have it installed too.
    """
    invalidate_caches()
    places = [str(home), *sys.path, str(Path.cwd())]
    named = {module.partition(".")[0] for module in modules}
    sources: Sources = {}
    contents: dict[str, bytes] = {}
    waiting, seen = set(named), set(_EVERYWHERE)
    while waiting := waiting - seen:
        seen.add(top := waiting.pop())
        for path in _locations(top, places):
            installed = any(path.parent.glob("*.dist-info"))
            for name, source in _read(top, path) if top in named or not installed else ():
                contents[name] = source.code
                if not installed and source.path.endswith(".py"):
                    sources[name] = source
                    waiting |= _imports(source.code)
    return sources, contents


@contextmanager
def importing(sources: Sources) -> Iterator[None]:
    """Serve these modules from memory, in place of any that are loaded or on disk."""
    finder = _Finder(sources)
    displaced = {name: sys.modules.pop(name) for name in sources if name in sys.modules}
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in sources:
            sys.modules.pop(name, None)
        sys.modules.update(displaced)


class _Finder(MetaPathFinder, SourceLoader):  # type: ignore[misc]  # the stubs disagree
    def __init__(self, sources: Sources) -> None:
        self.sources, self.code = sources, dict(sources.values())

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return spec_from_loader(name, self) if name in self.sources else None

    def get_filename(self, name: str) -> str:
        return self.sources[name].path

    def get_data(self, path: str) -> bytes:
        return self.code[path] if path in self.code else Path(path).read_bytes()


def _locations(top: str, places: list[str]) -> list[Path]:
    """The file of a top-level module, or the folders of a package."""
    spec = None
    with suppress(ValueError):  # a loaded module may have no spec
        spec = top.isidentifier() and (PathFinder.find_spec(top, places) or find_spec(top))
    if not spec:
        return []
    found = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
    return [Path(each).absolute() for each in found]


def _read(top: str, path: Path) -> Iterator[tuple[str, Source]]:
    if path.is_file():
        yield top, Source(str(path), path.read_bytes())
    for file in sorted(path.rglob("*.py")):
        parts = file.relative_to(path).with_suffix("").parts
        for depth in range(len(parts)):  # a package need not have an __init__.py
            init = path.joinpath(*parts[:depth], "__init__.py")
            if not init.exists():
                yield ".".join([top, *parts[:depth]]), Source(str(init), b"")
        yield (
            ".".join([top, *parts]).removesuffix(".__init__"),
            Source(str(file), file.read_bytes()),
        )


def _imports(code: bytes) -> set[str]:
    """The top-level modules that import statements name. Importing will report bad syntax."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}
