"""`relenv train`."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import options
from .evaluate import show_evaluation
from .output import progress, say, show_json


def train(
    file: options.File = None,
    size: options.Size = None,
    k: options.K = None,
    noise: Annotated[int | None, options.NOISE] = None,
    learner: Annotated[str | None, options.LEARNER_OPTION] = None,
    beta: options.Beta = None,
    adaptive: options.Adaptive = False,
    seconds: Annotated[float | None, Option(help="How long to train.  [default: 45]")] = None,
    steps: Annotated[int | None, Option(help="Or how many steps: reproducible.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="An empty folder.  [default: a new one in runs/]")
    ] = None,
    resume: Annotated[
        str | None, Option(metavar="DIR", help="Continue a run, or fine-tune 'pretrained'.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="Settings.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Any setting, as in TOML. Repeatable."),
    ] = None,
    observation: Annotated[str | None, Option(help="features, state or blind.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or mps.  [default: auto]")] = None,
    episodes: Annotated[int | None, Option(help="Fresh boards to evaluate on.")] = None,
    seed: Annotated[int | None, options.SEED] = None,
    ignore: options.Ignore = None,
    true: options.TrueValue = None,
    json: options.Json = False,
) -> None:
    """Train an adversary, save it, and compare it with the baselines and the bounds."""
    from .. import training
    from ..learning.recipe import merge_settings

    # Only what was typed may override a settings file or a resumed run.
    game = options.game_keywords(file, size, k, 0, learner or options.LEARNER, beta, ignore, true)
    game |= {"noise": noise, "adaptive": adaptive or None}
    game |= {} if learner else {"learner": None}
    game |= {} if size else {"n": None, "m": None}
    recipe = {"seconds": seconds, "steps": steps, "seed": seed}
    recipe |= {"observation": observation, "device": device}  # type: ignore[dict-item]
    settings = merge_settings(*map(_parse, assignments or []), game, recipe)
    with progress("Training") as update:
        run = training.train(
            out=out, resume=resume, config=config, episodes=episodes, progress=update, **settings
        )
    ending = "Interrupted" if run.interrupted else "Finished"
    say(
        f"{ending} after {run.steps:,} steps in {run.seconds:.0f} s. The policy is in {run.folder}."
    )
    if json:
        show_json(run.to_json())
    else:
        show_evaluation(run.evaluation)


def _parse(assignment: str) -> dict[str, Any]:
    from relenv.checks import InputError, brief

    from ..learning.recipe import check_keys

    try:
        return check_keys(tomllib.loads(assignment))
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(
            f"--set {brief(assignment)} is not TOML; write it as width=16, and quote any text"
        ) from None
