"""`relenv train`."""

import tomllib
from pathlib import Path
from typing import Any

import click
from click import option

from . import options
from .files import check_files
from .output import print_json, print_note

_SHOWCASE = {"n": 16, "m": 16, "k": 4}  # the usual 8x8 is learned within a second


@click.command()
@options.game
@options.adaptive
@option("--seconds", type=float, help="How long to train.  [default: 45]")
@option("--steps", type=int, help="Or how many steps: reproducible.")
@option("--out", type=Path, metavar="DIR", help="An empty folder.  [default: a new one in runs/]")
@option("--resume", metavar="DIR", help="Continue a run, or fine-tune 'pretrained'.")
@option("--config", type=Path, metavar="FILE.toml", help="Settings, which flags override.")
@option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="Any setting. Repeatable.")
@option("--observation", help="features, state or blind.  [default: features]")
@option("--device", help="cpu, cuda or mps.  [default: cpu]")
@option("--episodes", type=int, help="Fresh boards to evaluate on.")
@options.overwrite
@options.seed(default=None)
@options.json
def train(
    out: Path | None,
    resume: str | None,
    config: Path | None,
    assignments: tuple[str, ...],
    episodes: int | None,
    adaptive: bool,
    overwrite: bool,
    json: bool,
    **given: Any,
) -> None:
    """Train an adversary, save it, and compare it with the baselines and the bounds.

    Without FILE or any option of the game, it trains on 16x16 boards with 4 row types.
    """
    from ..experiments.progress import progress
    from ..experiments.train import train
    from ..learning.folder import FILES
    from ..learning.recipe import GAME_KEYS, merge_settings

    if folder := out or resume:  # whether it may be in use already is for `train` to say
        outputs = [Path(folder, name) for name in FILES]
        check_files(outputs, [given["file"], given["learner"], config], overwrite=True)
    # Only what was typed may override a settings file or a resumed run.
    recipe = {key: given.pop(key) for key in ("seconds", "steps", "seed", "observation", "device")}
    game = options.game_keywords(default_size=None, **given) | {"adaptive": adaptive or None}
    assigned = {key: value for each in assignments for key, value in _parse(each).items()}
    settings = merge_settings(assigned, game | recipe)
    if not (resume or config or settings.keys() & set(GAME_KEYS)):
        settings |= _SHOWCASE
    with progress("Training") as update:
        run = train(
            out=out,
            resume=resume,
            overwrite=overwrite,
            config=config,
            episodes=episodes,
            progress=update,
            **settings,
        )
    print_note(run.summary)
    if json:
        print_json(run.to_json())
    else:
        print(run.evaluation)


def _parse(assignment: str) -> dict[str, Any]:
    from relenv.support.checks import InputError, quote

    from ..learning.recipe import check_keys

    try:
        return check_keys(tomllib.loads(assignment))
    except tomllib.TOMLDecodeError, RecursionError:
        raise InputError(
            f"--set {quote(assignment)} is not TOML; write it as width=16, and quote any text"
        ) from None
