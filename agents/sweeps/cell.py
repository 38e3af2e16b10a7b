"""One combination of a grid: what decides its result, and how a worker computes it."""

from __future__ import annotations

import hashlib
import json
import re
import sys
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import relenv
from relenv.checks import InputError

from ..evaluation import evaluate
from .parcels import Parcel, opened, policy_files

TRAIN = "train"  # the adversary that each cell trains for itself
RESULTS = (
    *("mean", "mean_low", "mean_high", "best", "ceiling", "share_of_ceiling"),
    *("theorem", "theorem_bound", "illegal", "game_seconds"),
)


@dataclass(frozen=True)
class Done:
    """A cell's result, its best game, and the files of the policy if it trained one."""

    result: dict[str, Any]
    witness: dict[str, Any]
    policy: dict[str, bytes]


@dataclass(frozen=True)
class Cell:
    """Holds everything that it needs, so that it runs the same on any machine."""

    parameters: dict[str, Any]  # JSON; None for what this cell does not depend on
    board: Parcel
    learner: Parcel
    adversary: Parcel
    release: str = relenv.__version__

    @cached_property
    def identity(self) -> dict[str, Any]:
        """The parameters and the contents of the user's inputs. Change one, and the name does."""
        parcels = {"file": self.board, "learner": self.learner, "adversary": self.adversary}
        inputs = {role: parcel.digest for role, parcel in parcels.items() if parcel.digest}
        given = {key: value for key, value in self.parameters.items() if value is not None}
        return given | {"inputs": inputs}

    @cached_property
    def name(self) -> str:
        words = "{size}-k{k}-{adversary:.24}-seed{seed}".format(**self.parameters)
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', words)}-{digest(self.identity)}"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def run_cell(cell: Cell) -> Done | str:
    """Compute a cell, or say why it failed."""
    try:
        with redirect_stdout(sys.stderr), TemporaryDirectory() as scratch:
            return _compute(cell, Path(scratch))
    except InputError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return " ".join(f"{type(error).__name__}: {error}".split())


def _compute(cell: Cell, scratch: Path) -> Done:
    if cell.release != relenv.__version__:
        raise InputError(f"a worker has relenv-gym {relenv.__version__}; install {cell.release}")
    began, given = time.perf_counter(), cell.parameters
    with opened(cell.board, cell.learner, cell.adversary) as (matrix, learner, adversary):
        game = {key: given[key] for key in ("n", "m", "k", "noise", "beta", "adaptive")}
        game |= {"matrix": matrix, "learner": learner}
        if adversary == TRAIN:
            from .. import train

            adversary = scratch / "policy"
            recipe = {"steps": given["steps"], "seed": given["seed"], "threads": 1, "device": "cpu"}
            if train(out=adversary, episodes=1, **recipe, **game).interrupted:
                raise KeyboardInterrupt
        evaluation = evaluate(
            {given["adversary"]: adversary},
            episodes=given["episodes"],
            seed=given["seed"],
            iterations=given["iterations"],
            observation=given["observation"] or "features",
            workers=1,
            **game,
        )
    (row,), (played,) = evaluation.rows(), evaluation.results
    result = {key: row[key] for key in RESULTS}
    result |= {"scores": played.scores.tolist(), "cell_seconds": time.perf_counter() - began}
    return Done(result, played.best.to_json(), policy_files(scratch / "policy"))
