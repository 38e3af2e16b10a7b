"""`relenv replay`."""

import sys
from pathlib import Path

import click
from click import argument, option

from . import options
from .files import check_files, writing
from .output import print_note


@click.command()
@argument("file", metavar="W.json", type=Path)
@option("--gif", type=Path, metavar="OUT", help="Write an animation instead.")
@option("--fps", type=click.IntRange(1, 50), default=4, help="Frames per second.")
@options.own_learner
@options.overwrite
def replay(file: Path, gif: Path | None, fps: int, learner: str | None, overwrite: bool) -> None:
    """Watch a witness in the terminal, or make a GIF of it."""
    from relenv import Witness
    from relenv.rendering.matrix import replay_scenes

    from ..experiments.progress import progress

    check_files([gif], [file, learner], overwrite)
    with progress(f"Replaying {file}"):
        witness = Witness.load(file, options.resolve_learner(learner))
        faults = witness.faults()
    if gif is not None:
        from relenv.rendering.picture import save_gif

        with writing(gif, overwrite) as place, progress("Drawing"):
            save_gif(replay_scenes(witness), place, fps)
    else:
        from relenv.rendering.text import watch

        with progress("Drawing"):
            *earlier, last = replay_scenes(witness)
        for scene in [*earlier, last] if sys.stdout.isatty() else [last]:
            watch([scene], pause=1 / fps)
    if faults:
        print_note(f"{file}: FALSE: {'; '.join(faults)}")
        raise click.exceptions.Exit(1)
