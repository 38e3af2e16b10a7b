"""A whole sweep: find what is missing, run it, and write the table and the plot."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from joblib import cpu_count

from relenv.checks import InputError, whole
from relenv.storage import PathLike

from ..evaluation import Progress
from .backends import on_ray, on_this_machine
from .cell import Done
from .folder import SweepFolder
from .grid import Grid, read_grid
from .report import write_report

MAX_WORKERS = 1024


@dataclass(frozen=True)
class Sweep:
    """What a sweep holds now. `rows` are those of `table`, in the grid's order."""

    table: Path
    rows: list[dict[str, Any]] = field(repr=False)
    reused: int
    failed: dict[str, str]  # the error of each cell that has no result

    @property
    def ran(self) -> int:
        return len(self.rows) - self.reused - len(self.failed)

    def to_json(self) -> dict[str, Any]:
        return {"ran": self.ran, "reused": self.reused, "failed": self.failed, "results": self.rows}

    def __str__(self) -> str:
        return f"Cells: {self.ran} run, {self.reused} reused, {len(self.failed)} failed"


def sweep(
    grid: PathLike | Mapping[str, Any] | Grid,
    out: PathLike,
    *,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run the cells of a grid that `out` lacks: in `workers` processes, or on the cluster `ray`.

    `grid` is a TOML file or a dict with its keys. A cell that fails is tried again next time.
    """
    if workers is not None and ray is not None:
        raise InputError("a Ray cluster runs a cell on each of its CPUs; leave out workers")
    workers = whole("workers", cpu_count() if workers is None else workers, 1, MAX_WORKERS)
    grid = grid if isinstance(grid, Grid) else read_grid(grid)
    folder = SweepFolder.open(out)
    results = {cell.name: found for cell in grid.cells if (found := folder.load(cell))}
    reused, failed = len(results), dict(grid.impossible)
    missing = [cell for cell in grid.cells if cell.name not in results and cell.name not in failed]
    # The largest go first, so that no worker is left with one at the end while the others idle.
    missing.sort(key=lambda cell: -cell.parameters["n"] * cell.parameters["m"])

    def tell() -> None:
        if progress is not None:
            status = f"{len(results)} of {len(grid.cells)} cells, {len(failed)} failed"
            progress(status, (len(results) + len(failed)) / len(grid.cells))

    tell()
    if missing:
        outcomes = on_this_machine(missing, workers) if ray is None else on_ray(missing, ray)
        with closing(outcomes):
            for cell, outcome in outcomes:
                if isinstance(outcome, Done):
                    results[cell.name] = folder.store(cell, outcome)
                else:
                    failed[cell.name] = outcome
                tell()
    table, rows = write_report(folder.path, grid.cells, results, failed)
    return Sweep(table, rows, reused, {row["cell"]: row["error"] for row in rows if row["error"]})
