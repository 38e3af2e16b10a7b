"""Look for better records, then write docs/records.md and its plot from the stored witnesses.

python benchmarks/records.py                  # only the page and the plot
python benchmarks/records.py --seconds 60     # first attack each size, on all cores
"""

import argparse
import io
import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from relenv import Witness
from relenv.analysis.mistake_bounds import mistake_bounds
from relenv.games.setting import Setting
from relenv.support.storage import write_atomic
from relenv_agents import attack
from relenv_agents.search.plan import plan_of, unpack

DOCS = Path(__file__).parents[1] / "docs"
SIZES = [
    (6, 6, 2), (8, 8, 2), (8, 8, 4), (12, 12, 3), (16, 16, 2), (16, 16, 4), (25, 25, 2),
    (32, 32, 2), (32, 32, 4), (32, 32, 8), (49, 49, 2), (64, 64, 4), (96, 96, 4),
]  # fmt: skip
PAGE = """\
# Records

The most mistakes found so far against Learn-Relation at beta 0, where the adversary chooses the
matrix. No game beats the ceiling, so a record that meets it is optimal. Each record links to its
witness, which lists the mistakes and the entries that set them up; `relenv verify` replays it.

| size | k | best game | ceiling | Theorem 4 |
|---|---|---|---|---|
{rows}

![The records, the ceilings and Theorem 4 against n sqrt(m lg k)](records/growth.png)

`python benchmarks/records.py` writes this page from the witnesses. With `--seconds 60` it first
runs [search](search.md) on each size, and stores any better game.
"""


class Record(NamedTuple):
    size: tuple[int, int, int]
    mistakes: int
    ceiling: int
    theorem_4: int


def file_of(n: int, m: int, k: int) -> str:
    return f"records/{n}x{m}-k{k}.json"


def improve(n: int, m: int, k: int, seconds: float, seed: int, workers: int | None) -> None:
    path = DOCS / file_of(n, m, k)
    stored = Witness.load(path).mistakes if path.exists() else 0
    found = attack(n=n, m=m, k=k, seconds=seconds, seed=seed, workers=workers)
    print(f"{n}x{m}, k={k}: {found} ({found.seconds:.1f} s; stored: {stored})", flush=True)
    if found.mistakes > stored:
        line = plan_of(Setting.of(matrix=found.witness.relation), found.witness)
        replace(found.witness, order=np.stack(unpack(line.moves)[:2], axis=1)).save(path)


def records() -> list[Record]:
    """Replay every stored witness."""
    found = []
    for n, m, k in SIZES:
        witness, bounds = Witness.load(DOCS / file_of(n, m, k)), mistake_bounds(n=n, m=m, k=k)
        claims = witness.relation.shape, witness.k, witness.noise, str(witness.learner)
        if witness.faults() or claims != ((n, m), k, 0, "learn-relation, beta 0"):
            raise SystemExit(f"{file_of(n, m, k)} is not a sound game of that size")
        found.append(Record((n, m, k), witness.mistakes, bounds.upper, bounds.bounds["theorem-4"]))
    return found


def page(found: list[Record]) -> str:
    rows = [
        f"| {n}x{m} | {k} | [{best}]({file_of(n, m, k)}){', optimal' * (best == ceiling)} "
        f"| {ceiling} | {theorem_4} |"
        for (n, m, k), best, ceiling, theorem_4 in found
    ]
    return PAGE.format(rows="\n".join(rows))


def plot(found: list[Record]) -> bytes:
    sizes, best, ceiling, theorem_4 = zip(*found, strict=True)
    scale = [n * math.sqrt(m * math.log2(k)) for n, m, k in sizes]
    figure, ends = Figure(figsize=(6, 4), layout="constrained"), [min(scale), max(scale)]
    axes = figure.subplots()
    axes.loglog(scale, theorem_4, "^", color="tab:gray", label="Theorem 4")
    axes.loglog(scale, ceiling, "_", color="tab:red", markersize=12, label="ceiling")
    axes.loglog(scale, best, ".", color="tab:blue", label="best game")
    axes.loglog(ends, ends, ":", color="black", linewidth=1, label=r"$n\sqrt{m\,\lg k}$")
    axes.set(xlabel=r"$n\sqrt{m\,\lg k}$", ylabel="mistakes of Learn-Relation")
    axes.legend(frameon=False)
    figure.savefig(image := io.BytesIO(), format="png", dpi=110)
    return image.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, help="to search each size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    for size in SIZES if args.seconds is not None else []:
        improve(*size, args.seconds, args.seed, args.workers)
    found = records()
    write_atomic(DOCS / "records.md", page(found))
    write_atomic(DOCS / "records/growth.png", plot(found))


if __name__ == "__main__":
    main()
