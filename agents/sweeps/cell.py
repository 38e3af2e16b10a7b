"""One combination of a grid: what decides its result, and how a worker computes it."""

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
from relenv.support.checks import InputError

from ..experiments.evaluate import evaluate
from ..experiments.train import train
from .data_files import record_reads
from .inputs import Input, policy_files, unpacked

TRAIN = "train"  # the adversary that each cell trains for itself
RESULTS = (
    *("mean", "mean_low", "mean_high", "best", "ceiling", "share_of_ceiling"),
    *("theorem", "theorem_bound", "illegal", "game_seconds", "untrained"),
)


@dataclass(frozen=True)
class CellOutput:
    """A cell's result, its best game, and the files of the policy if it trained one."""

    result: dict[str, Any]
    witness: dict[str, Any]
    policy: dict[str, bytes]


@dataclass(frozen=True)
class Cell:
    """One evaluation, with all its inputs."""

    parameters: dict[str, Any]  # JSON; None for what this cell does not depend on
    matrix: Input
    learner: Input
    adversary: Input
    labels: dict[str, str]  # the learner's and the adversary's names in the table
    release: str = relenv.__version__

    @property
    def inputs(self) -> dict[str, Input]:
        return {"file": self.matrix, "learner": self.learner, "adversary": self.adversary}

    @cached_property
    def identity(self) -> dict[str, Any]:
        """The parameters and the digests of the user's inputs, which decide the cell's name."""
        inputs = {role: each.digest for role, each in self.inputs.items() if each.digest}
        given = {key: value for key, value in self.parameters.items() if value is not None}
        return given | {"inputs": inputs}

    @cached_property
    def name(self) -> str:
        words = "{size}-k{k}-{adversary:.24}-seed{seed}".format(**self.parameters)
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', words)}-{digest(self.identity)}"

    @property
    def modules(self) -> list[str]:
        return sorted({path for each in self.inputs.values() for path, _ in each.sources.values()})


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def run_cell(cell: Cell) -> CellOutput | str:
    """Compute a cell, or say why it failed."""
    try:
        with redirect_stdout(sys.stderr), TemporaryDirectory(prefix="relenv-cell-") as scratch:
            return _compute(cell, Path(scratch))
    except InputError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return " ".join(f"{type(error).__name__}: {error}".split())


def _compute(cell: Cell, scratch: Path) -> CellOutput:
    if cell.release != relenv.__version__:
        raise InputError(f"a worker has relenv-gym {relenv.__version__}; install {cell.release}")
    began, given, reads = time.perf_counter(), cell.parameters, record_reads()
    with unpacked(cell.matrix, cell.learner, cell.adversary) as (matrix, learner, adversary):
        game = {key: given[key] for key in ("n", "m", "k", "noise", "beta", "adaptive")}
        game |= {"matrix": matrix, "learner": learner}
        if adversary == TRAIN:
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
        data_files = dict(reads)
    (row,), (played,) = evaluation.rows(), evaluation.results
    result = {key: row[key] for key in RESULTS}
    result |= {"scores": played.scores.tolist(), "cell_seconds": time.perf_counter() - began}
    result["ceilings"] = evaluation.ceilings
    if data_files and any(each.target or each.pickled for each in cell.inputs.values()):
        # Code that has moved may read other files, so its place is kept too.
        result |= {"data_files": data_files, "modules": cell.modules}
    return CellOutput(result, played.best.to_json(), policy_files(scratch / "policy"))
