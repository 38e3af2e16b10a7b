"""Train with one setting changed at a time, and print the table of docs/training.md.

    python benchmarks/training.py

Each run has one core, so it needs Linux. It takes about seven core-minutes.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

import relenv_agents

GAME = {"n": 16, "m": 16, "k": 4}
SECONDS, SEEDS, BOARDS = 20, 3, 128
CHANGES: list[dict[str, Any]] = [
    {},
    {"prior": False},
    {"evolution": 0.5},
    {"evolution": 0},
    {"evolution": 0, "shaping": False},
    {"evolution": 0, "candidates": 0, "width": 24, "minibatch": 128},
]


def row(core: int, change: dict[str, Any]) -> str:
    os.sched_setaffinity(0, [core])
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            relenv_agents.train(
                out=Path(folder, str(seed)), seconds=SECONDS, seed=seed, episodes=1, **GAME | change
            )
            for seed in range(SEEDS)
        ]
        players = {"greedy": "greedy", "trained": runs}
        found = relenv_agents.evaluate(players, episodes=BOARDS, seed=1, **GAME)
    name = ", ".join(f"`{key}={value}`".lower() for key, value in change.items()) or "none"
    means = ", ".join(f"{mean:.1f}" for mean in found["trained"].scores.mean(axis=1))
    steps = sum(run.steps for run in runs) / SEEDS / 1000
    scores = f"{found['greedy'].mean:.1f} | {found['trained'].untrained:.1f} | {means}"
    return f"| {name} | {steps:.0f}k | {scores} |"


if __name__ == "__main__":
    cores = sorted(os.sched_getaffinity(0))
    print("| change | steps | greedy | untrained | trained |\n|---|--:|--:|--:|--:|")
    for start in range(0, len(CHANGES), len(cores)):
        jobs = map(delayed(row), cores, CHANGES[start:], strict=False)
        print(*Parallel(len(cores))(jobs), sep="\n", flush=True)
