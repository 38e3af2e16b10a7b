"""The `relenv` command. Each command imports what it needs when it runs, to start quickly."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import typer

from .attack import attack
from .bounds import bounds
from .evaluate import evaluate
from .output import say
from .play import play
from .replay import replay
from .sweep import sweep
from .train import train
from .verify import verify

app = typer.Typer(
    help="Force mistakes on online learners of binary relations, and compare with proven bounds.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(lambda: None)
for _command in (
    train,
    evaluate,
    attack,
    verify,
    bounds,
    sweep,
    play,
    replay,
):
    app.command()(_command)


def main(args: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 when done, 1 if a check failed and 2 on bad input."""
    args = sys.argv[1:] if args is None else args
    try:
        return app(args or ["--help"], prog_name="relenv", standalone_mode=False) or 0
    except typer.Abort:
        return 130
    except Exception as error:
        from relenv import InputError

        if hasattr(error, "format_message"):  # a fault in the command line itself
            message = error.format_message()
        elif isinstance(error, MemoryError):
            message = "out of memory; use a smaller size or batch"
        elif isinstance(error, InputError | OSError):
            message = str(error)
        else:
            raise
        say(f"relenv: {message}")
        return 2
