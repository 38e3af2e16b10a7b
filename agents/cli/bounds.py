"""`relenv bounds`."""

from __future__ import annotations

from . import options
from .output import show, show_json, show_table


def bounds(
    file: options.File = None,
    size: options.Size = None,
    k: options.K = None,
    noise: options.Noise = 0,
    learner: options.Learner = options.LEARNER,
    beta: options.Beta = None,
    ignore: options.Ignore = None,
    true: options.TrueValue = None,
    json: options.Json = False,
) -> None:
    """Print every proven bound on a learner's mistakes, with its source."""
    from relenv.bounds import mistake_bounds
    from relenv.bounds.report import LOWER_SOURCE

    game = options.game_keywords(file, size, k, noise, learner, beta, ignore, true)
    found = mistake_bounds(**game)
    if json:
        return show_json(found.to_json())
    show(f"No order forces more than {found.upper} mistakes.")
    ranked = sorted(found.bounds, key=found.bounds.__getitem__)
    rows = [(name, found.bounds[name], found.sources[name]) for name in ranked]
    show_table(["upper bound", "mistakes", "source"], rows, text=3)
    if found.lower is not None:
        show(f"Lower bound: {found.lower} can be forced on {LOWER_SOURCE}.")
