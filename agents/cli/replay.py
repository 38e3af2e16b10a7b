"""`relenv replay`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options
from .output import say


def replay(
    file: Annotated[Path, Argument(metavar="W.json", help="The witness.")],
    gif: Annotated[Path | None, Option(metavar="OUT", help="Write an animation instead.")] = None,
    fps: Annotated[int, Option(min=1, max=50, help="Frames per second.")] = 4,
    learner: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Your own learner, if it played this game.")
    ] = None,
) -> None:
    """Watch a witness in the terminal, or make a GIF of it."""
    from relenv import Witness
    from relenv.rendering.matrix import replay_scenes
    from relenv.storage import check_writable

    if gif is not None:
        check_writable(gif)
    witness = Witness.load(file, None if learner is None else options.resolve_learner(learner))
    if gif is not None:
        from relenv.rendering.picture import save_gif

        save_gif(replay_scenes(witness), gif, fps)
        say(f"Wrote {gif}.")
    else:
        from relenv.rendering.text import watch

        *earlier, last = replay_scenes(witness)
        for scene in [*earlier, last] if sys.stdout.isatty() else [last]:
            watch([scene], pause=1 / fps)
    if faults := witness.faults():
        say(f"{file}: FALSE: {'; '.join(faults)}")
        raise Exit(1)
