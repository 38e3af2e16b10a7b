"""The options that mean the same on every command, and what they resolve to."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .output import say

File = Annotated[
    Path | None,
    Argument(metavar="[FILE]", help="A matrix, in place of --size.", show_default=False),
]
Size = Annotated[str | None, Option(metavar="NxM", help="Rows and columns.  [default: 8x8]")]
K = Annotated[int | None, Option("--k", help="Row types.  [default: 2, or FILE's distinct rows]")]
NOISE = Option(help="Entries that differ from their row's type.")
Noise = Annotated[int, NOISE]
LEARNER_OPTION = Option(metavar="NAME", help="A learner's name, or module:name for your own.")
Learner = Annotated[str, LEARNER_OPTION]
Beta = Annotated[
    str | None,
    Option(metavar="NUMBER", help="Such as 0.25 or 1/4.  [default: 0, or 1/4 with noise]"),
]
Adaptive = Annotated[bool, Option("--adaptive", help="The adversary chooses the bits too.")]
SEED = Option(min=0, max=2**64 - 1, help="Decides the boards and every random choice.")
Seed = Annotated[int, SEED]
Json = Annotated[bool, Option("--json", help="Print one JSON value on standard output.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="NAME", help="Drop this column of FILE. Repeatable.")
]
TrueValue = Annotated[
    str | None, Option("--true", metavar="VALUE", help="The value of FILE that means 1.")
]

LEARNER = "learn-relation"


def resolve_learner(learner: str) -> Any:
    """A name stays a name, and `module:name` is imported."""
    from ..imports import import_named

    return import_named(learner) if ":" in learner else learner


def game_keywords(
    file: Path | None,
    size: str | None,
    k: int | None,
    noise: int,
    learner: str,
    beta: str | None,
    ignore: list[str] | None,
    true: str | None,
) -> dict[str, Any]:
    """The options as keywords of the Python functions. Says what it read from FILE."""
    import relenv
    from relenv.checks import parse_size

    game = {"k": k, "noise": noise, "learner": resolve_learner(learner), "beta": beta}
    if file is None:
        if ignore or true is not None:
            raise relenv.InputError("--ignore and --true say how to read a FILE; name one")
        n, m = parse_size(size or "8x8")
        return {"n": n, "m": m, **game}
    if size is not None:
        raise relenv.InputError(f"{file} sets the size itself; leave out --size")
    relation = relenv.read_relation(file, ignore=ignore or (), true=true)
    say(f"Read {file}: {relation}.")
    return {"matrix": relation, **game}
