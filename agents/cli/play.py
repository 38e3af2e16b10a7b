"""`relenv play`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options
from .files import check_files, writing
from .output import print_line

if TYPE_CHECKING:
    from .session import Session


@click.command()
@options.game
@options.adaptive
@options.witness_out
@options.overwrite
@options.seed()
def play(adaptive: bool, out: Path | None, overwrite: bool, seed: int, **game: Any) -> None:
    """Be the adversary: choose the entries, and make the learner guess wrong."""
    from relenv.games.setting import Setting

    from ..experiments.orders import save_game
    from .session import Session

    check_files([out], [game["file"], game["learner"]], overwrite)
    game = options.game_keywords(**game)
    session = Session(Setting.of(adaptive=adaptive, **game).drawn(seed))
    try:
        _converse(session)
    except EOFError, KeyboardInterrupt:
        print_line()
    witness = session.witness()
    print_line(f"You forced {witness.mistakes}; no order forces more than {session.ceiling}.")
    if out is not None:
        with writing(out, overwrite) as place:
            save_game(witness, place)


def _converse(session: Session) -> None:
    """Answer commands until the game ends. A person is asked again; piped input must be right."""
    from relenv import InputError
    from relenv.rendering.text import watch

    usage = f"Type {session.move_form}, hint, undo or quit."
    news, hinting = "You score when the learner guesses the entry wrong.", False
    while True:
        watch([session.scene(hinting)], pause=0)
        for line in news.split("\n"):
            print_line(line)
        if session.over:
            return
        print_line(usage)
        try:
            words = input("> ").lower().replace(",", " ").split()
        except UnicodeDecodeError as error:
            raise InputError(f"the input is not text: {error}") from None
        hinting = words in (["hint"], ["h"])
        try:
            if words in (["quit"], ["q"]):
                return
            if words in (["undo"], ["u"]):
                news = session.undo()
            elif words:
                news = session.hint() if hinting else session.move(words)
        except InputError as error:
            if not sys.stdin.isatty():
                raise
            news = f"Not played: {error}."
