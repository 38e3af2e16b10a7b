"""A sweep's folder. Only the driver writes it, and a cell's own file is written last."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from relenv.checks import InputError
from relenv.storage import PathLike, check_writable, read_versioned, write_atomic

from .cell import Cell, Done, digest

FORMAT = 1
MANIFEST = "sweep.json"
TABLE = "results.csv"
PLOT = "results.png"


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    @classmethod
    def open(cls, out: PathLike) -> Self:
        """Make the folder, or check that this release can resume it."""
        path = Path(out)
        for name in MANIFEST, TABLE, PLOT, "cells/any.json", "witnesses/any.json":
            check_writable(path / name)
        if (path / MANIFEST).exists():
            read_versioned(path / MANIFEST, "sweep", FORMAT)
        else:
            _write(path / MANIFEST, {"format": FORMAT})
        for draft in path.glob("cells/.*.part"):  # left by a kill
            draft.unlink(missing_ok=True)
        return cls(path)

    def load(self, cell: Cell) -> dict[str, Any] | None:
        """A cell's result, unless it is missing or damaged or has lost one of its files."""
        try:
            stored = read_versioned(self._file(cell), "cell", FORMAT)
        except InputError:
            return None
        result: Any = stored.get("result")
        if stored.get("cell") != cell.identity or stored.get("checksum") != digest(result):
            return None
        files = result["witness"], result["policy"]
        return result if all((self.path / name).exists() for name in files if name) else None

    def store(self, cell: Cell, done: Done) -> dict[str, Any]:
        """Keep a finished cell. Returns what `load` then will."""
        witness, policy = f"witnesses/{cell.name}.json", f"policies/{cell.name}"
        _write(self.path / witness, done.witness)
        for name, content in done.policy.items():
            write_atomic(self.path / policy / name, content)
        result = done.result | {"witness": witness, "policy": policy if done.policy else None}
        record = {"release": cell.release, "cell": cell.identity, "result": result}
        _write(self._file(cell), {"format": FORMAT, **record, "checksum": digest(result)})
        return result

    def _file(self, cell: Cell) -> Path:
        return self.path / "cells" / f"{cell.name}.json"


def _write(path: Path, value: Any) -> None:
    write_atomic(path, json.dumps(value, separators=(",", ":")) + "\n")
