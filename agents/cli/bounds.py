"""`relenv bounds`."""

from typing import Any

import click

from . import options
from .output import print_json


@click.command()
@options.game
@options.json
def bounds(json: bool, **game: Any) -> None:
    """Print every proven bound on a learner's mistakes, with its source."""
    from relenv.analysis.mistake_bounds import mistake_bounds

    from ..experiments.progress import progress

    with progress("Working out the bounds"):
        found = mistake_bounds(**options.game_keywords(**game))
    if json:
        return print_json(found.to_json())
    print(found)
