"""What a sweep ends with: a table with a row for each cell, and plots under the bounds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from relenv.rendering.scene import short

from ..export import Rows, draw_by_size, plot, write_csv
from .cell import RESULTS, Cell
from .folder import PLOT, TABLE

Row = dict[str, Any]
COLUMNS = *RESULTS, "cell_seconds", "witness", "policy"
PANELS = 12  # in one picture


def write_report(
    folder: Path, cells: Sequence[Cell], results: Mapping[str, Row], failed: Mapping[str, str]
) -> tuple[Path, list[Row]]:
    """Write the table and the plots of these cells alone. Returns the table's path and rows."""
    rows = [
        cell.parameters
        | {key: results.get(cell.name, {}).get(key) for key in COLUMNS}
        | {"cell": cell.name, "error": failed.get(cell.name)}
        for cell in cells
    ]
    write_csv(folder / TABLE, rows)
    _write_plots(folder / PLOT, [row for row in rows if row["cell"] in results])
    return folder / TABLE, rows


def _write_plots(first: Path, rows: Rows) -> None:
    """A panel for each game, with its sizes and files along the bottom."""
    for old in first, *first.parent.glob(f"{first.stem}-page-*{first.suffix}"):
        old.unlink(missing_ok=True)
    panels = list(_grouped(rows, _game).items())
    for page, start in enumerate(range(0, len(panels), PANELS), 1):
        path = first if page == 1 else first.with_stem(f"{first.stem}-page-{page}")
        shown = panels[start : start + PANELS]
        with plot(path, len(shown)) as axes:
            for each, (title, chosen) in zip(axes, shown, strict=True):
                points = _grouped(chosen, lambda row: (row["file"], row["size"], row["adversary"]))
                draw_by_size(each, [_over_seeds(seeds) for seeds in points.values()])
                each.set_title(title)


def _game(row: Mapping[str, Any]) -> str:
    details = [short(row["learner"], 40), f"k={row['k']}"]
    details += [f"{key} {row[key]}" for key in ("beta", "noise") if row[key]]
    return ", ".join(details + ["adaptive"] * row["adaptive"])


def _over_seeds(rows: Rows) -> Row:
    first = rows[0]
    names = {"boards": first["file"] or first["size"], "adversary": first["adversary"]}
    means = {key: fmean(row[key] for row in rows) for key in ("mean", "ceiling")}
    return {**first, **means, **{key: short(name, 60) for key, name in names.items()}}


def _grouped(rows: Rows, key: Callable[[Any], Hashable]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
