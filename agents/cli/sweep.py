"""`relenv sweep`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options
from .output import progress, say, show, show_json


def sweep(
    grid: Annotated[Path, Argument(metavar="GRID.toml", help="The values of each axis.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where results go, and resume from.")],
    workers: Annotated[int | None, Option(help="Cells at a time.  [default: all cores]")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Run every combination in a grid. Run it again to do only what is missing."""
    from .. import sweeps

    with redirect_stdout(sys.stderr), progress("Sweeping") as update:
        found = sweeps.sweep(grid, out, workers=workers, ray=ray, progress=update)
    for cell, error in found.failed.items():
        say(f"{cell} failed: {error}")
    if json:
        show_json(found.to_json())
    else:
        show(f"{found}. The table is {found.table}.")
    raise Exit(int(bool(found.failed)))
