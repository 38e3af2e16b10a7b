"""A whole sweep: find what is missing, run it, and write the table and the plot."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joblib import cpu_count

import relenv
from relenv.support.checks import InputError, check_int
from relenv.support.storage import PathLike
from relenv.support.tables import Table, Tabular, data_frame

from ..experiments.progress import Update, or_notebook
from .backends import run_cells
from .data_files import file_digest
from .folder import TABLE, check_inputs, load, locked, store
from .grid import Grid, read_grid
from .report import short_table, write_report

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_WORKERS = 1024


@dataclass(frozen=True, repr=False)
class Sweep(Tabular):
    """What a sweep's folder holds, as `sweep` returns it.

    Attributes:
        table: The path of the CSV file of results.
        rows: The rows of that table, one for each cell, in the grid's order.
        reused: The number of cells that the folder already had.
        failed: The error of each cell that has no result.

    Examples:
        >>> import relenv_agents
        >>> grid = {"sizes": "3x3", "adversaries": "greedy", "episodes": 2}
        >>> found = relenv_agents.sweep(grid, "greedy", workers=1)
        >>> found.table.name, found.rows[0]["adversary"]
        ('results.csv', 'greedy')
    """

    table: Path
    rows: list[dict[str, Any]]
    reused: int
    failed: dict[str, str]

    @property
    def ran(self) -> int:
        """The number of cells that this call ran to a result."""
        return len(self.rows) - self.reused - len(self.failed)

    def to_json(self) -> dict[str, Any]:
        """The counts, the errors and the rows, as plain data."""
        return {"ran": self.ran, "reused": self.reused, "failed": self.failed, "results": self.rows}

    def to_frame(self) -> DataFrame:
        """A DataFrame with a line for each cell."""
        return data_frame(self.rows)

    def _table(self) -> Table:
        return short_table(self.rows, f"{self}. The table is {self.table}.")

    def __str__(self) -> str:
        others = {row["release"] for row in self.rows} - {None, relenv.__version__}
        note = f" (with results of release {', '.join(sorted(others))})" if others else ""
        return f"Cells: {self.ran} run, {self.reused} reused{note}, {len(self.failed)} failed"


def sweep(
    grid: PathLike | Mapping[str, Any] | Grid,
    out: PathLike,
    *,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Update | None = None,
) -> Sweep:
    """Evaluate each combination in a grid, except those cells that the folder already has.

    A cell that fails is tried again next time.

    Args:
        grid: A TOML file, or a dict with its keys. docs/sweeps.md lists them.
        out: The folder for the results. It must be new, empty or a sweep's folder.
        workers: The number of processes. The default is one for each core.
        ray: The address of a Ray cluster, to run the cells there in place of `workers`.
        overwrite: Whether `out` may be any other folder, in which the sweep's files are replaced.
        progress: A function that is called with a status and the share done.

    Returns:
        The results of all the grid's cells.

    Examples:
        >>> import relenv_agents
        >>> grid = {"sizes": "3x3", "adversaries": ["random", "greedy"], "episodes": 2}
        >>> print(relenv_agents.sweep(grid, "results", workers=1))
        Cells: 2 run, 0 reused, 0 failed
    """
    if workers is not None and ray is not None:
        raise InputError("a Ray cluster runs a cell on each of its CPUs; leave out workers")
    workers = check_int("workers", cpu_count() if workers is None else workers, 1, MAX_WORKERS)
    grid = grid if isinstance(grid, Grid) else read_grid(grid)
    check_inputs(folder := Path(out), [], grid.paths)
    with locked(folder, overwrite), or_notebook(progress, "Sweeping") as update:
        digest_of = cache(file_digest)
        results = {cell.name: old for cell in grid.cells if (old := load(folder, cell, digest_of))}
        reused, failed = len(results), dict(grid.impossible)
        ended = results.keys() | failed.keys()
        missing = [cell for cell in grid.cells if cell.name not in ended]
        # The largest go first, so that no worker is left with one at the end while others idle.
        missing.sort(key=lambda cell: -cell.parameters["n"] * cell.parameters["m"])
        check_inputs(folder, missing, grid.paths)

        def report_progress() -> None:
            status = f"{len(results)} of {len(grid.cells)} cells, {len(failed)} failed"
            update(status, (len(results) + len(failed)) / len(grid.cells))

        report_progress()
        with closing(run_cells(missing, workers, ray if missing else None)) as outcomes:
            for cell, outcome in outcomes:
                if isinstance(outcome, str):
                    failed[cell.name] = outcome
                else:
                    results[cell.name] = store(folder, cell, outcome)
                report_progress()
        read = {Path(path) for each in results.values() for path in each.get("data_files", ())}
        check_inputs(folder, [], read)
        rows = write_report(folder, grid.cells, results, failed)
    errors = {row["cell"]: row["error"] for row in rows if row["error"]}
    return Sweep(folder / TABLE, rows, reused, errors)
