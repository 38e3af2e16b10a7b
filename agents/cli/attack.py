"""`relenv attack`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from . import options
from .output import progress, say, show, show_json


def attack(
    file: options.File = None,
    size: options.Size = None,
    k: options.K = None,
    noise: options.Noise = 0,
    learner: options.Learner = options.LEARNER,
    beta: options.Beta = None,
    adversary: Annotated[
        str, Option(metavar="NAME", help="A name, a folder that train wrote, or module:name.")
    ] = "search",
    seconds: Annotated[
        float | None, Option(help="Time to spend.  [default: 10 to search, else one game]")
    ] = None,
    iterations: Annotated[
        int | None, Option(help="A budget in steps, which reproduces with the seed.")
    ] = None,
    target: Annotated[int | None, Option(help="Stop on reaching this many mistakes.")] = None,
    workers: Annotated[int | None, Option(help="Threads.  [default: all cores]")] = None,
    observation: Annotated[str, Option(help="What a module:name adversary sees.")] = "features",
    out: Annotated[Path | None, Option(metavar="W.json", help="Write the witness.")] = None,
    seed: options.Seed = 0,
    ignore: options.Ignore = None,
    true: options.TrueValue = None,
    json: options.Json = False,
) -> None:
    """Find a bad order for FILE, or a bad matrix and order for --size."""
    from relenv.storage import check_writable

    from .. import attacking

    if out is not None:
        check_writable(out)
    game = options.game_keywords(file, size, k, noise, learner, beta, ignore, true)
    with progress("Attacking") as update:
        found = attacking.attack(
            adversary=adversary,
            seconds=seconds,
            iterations=iterations,
            target=target,
            seed=seed,
            workers=workers,
            observation=observation,
            progress=lambda best, upper: update(f"{best}, ceiling {upper}", best / max(upper, 1)),
            **game,
        )
    if found.interrupted:
        say("Interrupted; this is the best game so far.")
    if json:
        show_json(found.to_json())
    else:
        show(f"{found}.")
        if target is not None and found.mistakes < target:
            verdict = "cannot be reached" if target > found.upper else "was not reached"
            show(f"The target of {target} {verdict}.")
    if out is not None:
        found.witness.save(out)
        say(f"Wrote {out}.")
