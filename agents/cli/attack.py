"""`relenv attack`."""

from pathlib import Path
from typing import Any

import click
from click import option

from . import options
from .files import check_files, writing
from .output import print_json, print_line, print_note


@click.command()
@options.game
@option("--adversary", default="search", help="A name, a policy folder, an order or module:name.")
@option("--seconds", type=float, help="Time to spend.  [default: 10 to search, else one game]")
@options.search_budget
@option("--target", type=int, help="Stop on reaching this many mistakes.")
@options.beam
@option("--workers", type=int, help="Threads.  [default: all cores]")
@options.observation
@options.witness_out
@options.overwrite
@options.seed()
@options.json
def attack(
    adversary: str,
    seconds: float | None,
    iterations: int | None,
    target: int | None,
    beam: int | None,
    workers: int | None,
    observation: str | None,
    out: Path | None,
    overwrite: bool,
    seed: int,
    json: bool,
    **game: Any,
) -> None:
    """Find a bad order for FILE, or a bad matrix and order for --size."""
    from ..experiments.attack import as_status, attack
    from ..experiments.orders import save_game
    from ..experiments.progress import progress

    check_files([out], [game["file"], game["learner"], adversary], overwrite)
    with progress("Attacking") as update:
        game = options.game_keywords(**game)
        found = attack(
            adversary=adversary,
            seconds=seconds,
            iterations=iterations,
            target=target,
            beam=beam,
            seed=seed,
            workers=workers,
            observation=observation,
            progress=as_status(update),
            **game,
        )
    if found.interrupted:
        print_note("Interrupted; this is the best game so far.")
    if json:
        print_json(found.to_json())
    else:
        print_line(f"{found}.")
        if target is not None and found.mistakes < target:
            verdict = "cannot be reached" if target > found.upper else "was not reached"
            print_line(f"The target of {target} {verdict}.")
    if out is not None:
        with writing(out, overwrite) as place:
            save_game(found.witness, place)
