"""`train`: learn an adversary, save it, and compare it with the baselines and the bounds."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relenv.analysis.suites import drawn_suite
from relenv.support.storage import PathLike, read_toml, write_atomic
from relenv.support.tables import Table, Tabular

from ..adversaries import Budget
from ..adversaries.baselines import Greedy, Random
from ..adversaries.imports import require_training
from ..learning.recipe import merge_settings
from .curve import Curve, first_boards
from .evaluate import compare
from .progress import Update, or_notebook
from .results import Evaluation

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..learning.trainer import Trainer

NAME = "trained"
_ENTRIES, _MOST_BOARDS = 2**14, 256  # in the closing evaluation
_GRACE = 1.2  # the seconds that it may take beyond the budget


@dataclass(frozen=True, repr=False)
class Training(Tabular):
    """A finished run. It is a path too, so it can be passed wherever an adversary is taken.

    Attributes:
        folder: The folder that holds the policy.
        steps: The number of steps that it has been trained for.
        seconds: The time that those steps took.
        interrupted: Whether Ctrl-C ended the training.
        evaluation: The closing evaluation, in which the new policy is named "trained".

    Examples:
        >>> import relenv_agents
        >>> run = relenv_agents.train(n=3, m=3, steps=100, episodes=2)
        >>> relenv_agents.evaluate(run, n=5, m=4, episodes=2).size
        (5, 4)
    """

    folder: Path
    steps: int
    seconds: float
    interrupted: bool
    evaluation: Evaluation

    def __fspath__(self) -> str:
        return str(self.folder)

    def to_json(self) -> dict[str, Any]:
        """The closing evaluation and the other attributes, as plain data."""
        run = {key: getattr(self, key) for key in ("steps", "seconds", "interrupted")}
        return self.evaluation.to_json() | run | {"folder": str(self.folder)}

    def to_frame(self) -> DataFrame:
        """A DataFrame of the closing evaluation, with a line for each adversary."""
        return self.evaluation.to_frame()

    @property
    def summary(self) -> str:
        ending = "Interrupted" if self.interrupted else "Finished"
        spent = f"{self.steps:,} steps in {self.seconds:.0f} s"
        return f"{ending} after {spent}. The policy is in {self.folder}."

    def _table(self) -> Table:
        return replace(self.evaluation._table(), notes=[self.summary])


def train(
    *,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    overwrite: bool = False,
    config: PathLike | None = None,
    episodes: int | None = None,
    progress: Update | None = None,
    **settings: Any,
) -> Training:
    """Train a policy, save it, and compare it with the baselines.

    Ctrl-C ends the training early, and keeps what was learned.

    Args:
        out: The folder for the policy, which must be empty. The default is a new one under runs/.
        resume: A run's folder, to finish that run, or with a new budget to train it that much more.
            With `out` too, or with "pretrained", a new run starts from those weights.
        overwrite: Whether an earlier run in `out` may be replaced.
        config: A TOML file of settings.
        episodes: The number of boards in the closing evaluation. The default depends on the size.
        progress: A function that is called with a status and the share done.
        **settings: The keywords of the game, `adaptive`, and training settings such as `seconds`,
            `steps` and `seed`, which docs/training.md lists. They override those in `config`.

    Returns:
        The run, with its folder and its closing evaluation.

    Examples:
        >>> import relenv_agents
        >>> run = relenv_agents.train(n=3, m=3, steps=100, episodes=2, out="runs/tiny")
        >>> run.evaluation["trained"].mean <= run.evaluation.ceiling
        True
    """
    require_training()
    from ..learning.adversary import PolicyAdversary
    from ..learning.run import Run

    given = merge_settings({} if config is None else read_toml(config, "recipe"), settings)
    run = Run(given, resume, out)
    setting, seed = run.setting, run.recipe.seed
    usual = min(_MOST_BOARDS, max(1, _ENTRIES // (setting.n * setting.m)))
    suite = drawn_suite(setting, usual if episodes is None else episodes, seed)
    with run.folder(overwrite) as folder, or_notebook(progress, "Training") as update:
        trainer, interrupted = run.trainer(folder), False
        policy = PolicyAdversary(run.network, run.recipe.observation, NAME)
        rivals = [Random(), Greedy(), policy.untrained(), policy]
        # Boards that the user asked for are played to the end, however long that takes.
        deadline = trainer.recipe.seconds if episodes is None else None
        curve = Curve(policy, first_boards(suite, usual))

        def watch(trainer: Trainer) -> None:
            curve.watch(trainer)
            if deadline is not None:  # the closing evaluation takes about three passes
                closing = max(3 * (curve.seconds or 0) - _GRACE / 2, 0)
                trainer.clock.seconds = deadline - min(closing, deadline / 2)

        try:
            trainer.run(watch, lambda trainer: update(_status(trainer), trainer.clock.share_used()))
        except KeyboardInterrupt:
            interrupted = True
        left = None if deadline is None else max(deadline - trainer.seconds, 0) + _GRACE
        found = compare(
            {each.name: [each] for each in rivals},
            suite if deadline is None else curve.suite,
            Budget(left, grace=0).from_now(),
            progress=lambda name, done: update(f"playing {name}", done),
        )
        training = Training(folder, trainer.steps, trainer.seconds, interrupted, found)
        found[NAME].best.save(folder / "witness.json")
        write_atomic(folder / "evaluation.json", json.dumps(training.to_json()) + "\n")
        curve.close(trainer, found, NAME)
    return training


def _status(trainer: Trainer) -> str:
    score = f", {trainer.curve[-1][1]:.1f} mistakes a game" if trainer.curve else ""
    return f"{trainer.steps:,} steps{score}"
