"""`relenv evaluate`."""

import os
from pathlib import Path
from typing import Any

import click
from click import argument, option

from . import options
from .files import check_files, writing
from .output import print_json


@click.command()
@argument("adversaries", metavar="ADVERSARY... [FILE]", nargs=-1, required=True)
@option("--size", "sizes", metavar="NxM", multiple=True, help="Repeatable.  [default: 8x8]")
@options.rules(several=True)
@options.adaptive
@option(
    "--suite",
    "suites",
    metavar="NAME",
    multiple=True,
    help="Frozen boards, such as 16x16-k4-v1, or a folder. Repeatable.",
)
@option("--episodes", type=int, help="Boards.  [default: 100; all of a suite; 5 to search FILE]")
@option("--best-of", metavar="N", default=1, help="Also report the best of N games.")
@options.beam
@option("--seconds", type=float, help="The time for each board.")
@options.search_budget
@options.observation
@option("--csv", type=Path, metavar="OUT", help="Write the results as CSV.")
@option("--plot", type=Path, metavar="OUT", help="Plot the results, with intervals: png, svg, pdf.")
@options.overwrite
@options.seed()
@options.json
def evaluate(
    adversaries: tuple[str, ...],
    sizes: tuple[str, ...],
    suites: tuple[str, ...],
    learner: tuple[str, ...],
    beta: tuple[str, ...],
    csv: Path | None,
    plot: Path | None,
    overwrite: bool,
    json: bool,
    **given: Any,
) -> None:
    """Play adversaries on the same boards, beside the proven bounds.

    An ADVERSARY is random, greedy, search, exact, geometric, contradict, pretrained, as-given, a
    witness or order file, a folder that train wrote, a folder of such folders, or module:name.
    """
    from ..adversaries import Budget
    from ..experiments import reports
    from ..experiments.evaluate import compare, prepare
    from ..experiments.progress import progress
    from ..experiments.tables import Comparison

    check_files([csv, plot], [*adversaries, *suites, *learner], overwrite)
    if plot is not None:
        reports.check_plot_path(plot)
    names, file = _split(adversaries)
    rules = {key: given.pop(key) for key in ("k", "noise")}
    budget = Budget(given.pop("seconds"), given.pop("iterations"))
    best_of = given.pop("best_of")
    with progress("Playing") as update:
        games = []
        if file is not None or sizes or not suites:
            games += [options.game_keywords(file, size, **rules) for size in sizes or (None,)]
        games += [
            {"suite": s, **options.rule_keywords(**rules), **options.reading()} for s in suites
        ]
        learners = _learners(learner, beta)
        jobs = [prepare(names, **given, **game, **each) for game in games for each in learners]
        found = [compare(*job, budget, best_of, update, optimize=file is not None) for job in jobs]
    if json:
        print_json(found[0].to_json() if len(found) == 1 else [each.to_json() for each in found])
    elif len(learners) > 1:
        print(Comparison.of(found).table())
    else:
        print(*found, sep="\n\n")
    if csv is not None:
        with writing(csv, overwrite) as place:
            reports.write_csv(place, [row for each in found for row in each.rows()])
    if plot is not None:
        from ..experiments import plots

        with writing(plot, overwrite) as place:
            plots.plot(found, place)


def _learners(names: tuple[str, ...], betas: tuple[str, ...]) -> list[dict[str, Any]]:
    """The keywords of each learner at each beta. Beside others, one that has no beta plays once."""
    from relenv.learners import DEFAULT, make_learner

    learners = [options.resolve_learner(name) for name in dict.fromkeys(names)] or [DEFAULT]
    has_beta = ["beta" in make_learner(each, n=2, m=2, k=2).parameters() for each in learners]
    return [
        {"learner": learner, "beta": beta}
        for learner, takes_one in zip(learners, has_beta, strict=True)
        for beta in (dict.fromkeys(betas) if betas and (takes_one or not any(has_beta)) else [None])
    ]


def _split(arguments: tuple[str, ...]) -> tuple[list[str], Path | None]:
    """Tell FILE from the adversaries."""
    from relenv import InputError

    from ..experiments.orders import holds_order
    from ..experiments.registry import ADVERSARIES

    paths = [a for a in arguments if a not in ADVERSARIES and os.path.isfile(a)]  # noqa: PTH113
    files = [path for path in paths if not holds_order(path)]
    if not files and options.reading():  # an order file can be read as a long table, too
        files = paths[-1:]
    if len(files) > 1:
        raise InputError(f"{len(files)} files are named; put them in a folder and use --suite")
    return [name for name in arguments if name not in files], Path(files[0]) if files else None
