"""What a sweep ends with: a table with a row for each cell, and its plots."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from relenv.support.tables import Table

from ..experiments.reports import Rows, write_csv
from .cell import RESULTS, Cell
from .folder import TABLE

Row = dict[str, Any]
COLUMNS = *RESULTS, "cell_seconds", "witness", "policy", "release"
MOST_LINES = 20  # of the table that a sweep shows of itself


def write_report(
    folder: Path, cells: Sequence[Cell], results: Mapping[str, Row], failed: Mapping[str, str]
) -> list[Row]:
    """Write the table and the plots of these cells alone. Returns the table's rows."""
    from .plots import write_plots

    rows: list[Row] = [
        cell.parameters
        | cell.labels
        | {key: results.get(cell.name, {}).get(key) for key in COLUMNS}
        | {"cell": cell.name, "error": failed.get(cell.name)}
        for cell in cells
    ]
    write_csv(folder / TABLE, [row | {"beta": _number(row["beta"])} for row in rows])
    write_plots(folder, [results[row["cell"]] | row for row in rows if row["cell"] in results])
    return rows


def short_table(rows: Rows, title: str) -> Table:
    """The first cells, each by what tells it from the others."""
    axes = "file", "size", "k", "noise", "adaptive", "learner", "beta", "seed"
    keys = [key for key in axes if len({row[key] for row in rows}) > 1] + ["adversary"]
    forms = {"mean": ".2f", "untrained": ".2f", "ceiling": ".2f", "share_of_ceiling": ".1%"}
    if all(row["untrained"] is None for row in rows):
        del forms["untrained"]
    lines = [
        ["" if row[key] is None else row[key] for key in keys]
        + ["failed" if row["error"] else _shown(row[key], form) for key, form in forms.items()]
        for row in rows[:MOST_LINES]
    ]
    more = len(rows) - len(lines)
    notes = [f"and {more} more, which to_frame() returns"] if more else []
    return Table([*keys, *list(forms)[:-1], "of ceiling"], lines, title, notes, range(len(keys)))


def _shown(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _number(beta: str | None) -> Any:
    return Fraction(beta) if beta and beta[0].isdigit() else beta


def distinct(names: Mapping[Any, str]) -> dict[Any, str]:
    """The same names, with each repeated one numbered by its place, as `evaluate` does."""
    keys: dict[str, Any] = {}
    for key, name in names.items():
        keys[f"{name} ({len(keys) + 1})" if name in keys else name] = key
    return {key: name for name, key in keys.items()}
