"""Time a first start with nothing cached, and how closely commands keep to `--seconds`.

    python benchmarks/waits.py

It prints those two tables of docs/performance.md. Run it in a clone, on an idle machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from relenv_agents.cli import main as relenv

ROOT, RELEASE, ROUNDS = Path(__file__).resolve().parents[1], "fbfe10c", 5  # the commit of 0.1.0
STEP = "import gymnasium; e = gymnasium.make('relenv:relenv/Reveal-v0'); e.reset(seed=0); e.step(0)"
STARTS = {
    "`reset` and `step`": ["-c", STEP],
    "`relenv attack --size 8x8`": ["-m", "relenv_agents", "attack", "--size", "8x8"],
}
COMMANDS = [
    "attack --size 200x200 --adversary pretrained --seconds 2",
    "attack --size 4096x64 --noise 100 --seconds 2",
    "attack --size 20x20 --learner partition-vote --noise 4 --seconds 2",
    "train --size 128x128 --seconds 3",
    "attack --size 2500x1500 --adversary geometric --seconds 2",
    "attack --size 18x150 --learner partition-vote --noise 9 --seconds 2",
    "evaluate greedy --size 3000x90 --noise 500 --episodes 1 --seconds 2",
    "train --size 19x24 --learner partition-vote --noise 3 --seconds 3",
]


def installed(commit: str, scratch: Path) -> Path:
    """A folder with both packages as they were at a commit, as pip would leave them."""
    folder = scratch / commit
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "relenv", "agents"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    (folder / "agents").rename(folder / "relenv_agents")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return folder


def first_start(folder: Path, words: list[str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        began, env = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, *words]
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
        return time.perf_counter() - began


def second_run(command: str) -> float:
    """The seconds that a command takes once a first run has imported and compiled all it needs."""
    for _ in range(2):
        began = time.perf_counter()
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as errors:
            assert relenv(command.split()) == 0, errors.getvalue()
    return time.perf_counter() - began


def main(scratch: Path) -> None:
    versions = installed("HEAD", scratch), installed(RELEASE, scratch)
    print("| with nothing cached | seconds | in 0.1.0 | ratio | goal |\n|---|--:|--:|--:|--:|")
    for name, words in STARTS.items():
        rounds = [[first_start(folder, words) for folder in versions] for _ in range(ROUNDS)]
        now, then = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {name} | {now:.1f} | {then:.1f} | {now / then:.2f} | 0.5 |", flush=True)
    print("\n| command | seconds |\n|---|--:|")
    for command in COMMANDS:
        print(f"| `{command}` | {second_run(command):.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(Path(scratch))
