"""Race `search` against another program on one core, giving it a quarter of the other's time.

    python benchmarks/search.py PROGRAM BOARDS.json [--scale 0.1] [--boards 4]

`PROGRAM SECONDS SEED given` reads rows of 0 and 1 and prints JSON with its "mistakes". BOARDS.json
maps each size to a list of {"matrix": rows, "seconds": the program's time}. The exit status is 1
if search has the lower mean at some size.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from relenv_agents import attack

TIME_SHARE = 0.25


def race(program: Path, rows: list[str], seconds: float, seed: int) -> tuple[int, int, int, float]:
    """The program's mistakes, those of search, the ceiling, and the seconds that search took."""
    command = [str(program.resolve()), str(seconds), str(seed), "given"]
    printed = subprocess.check_output(command, input="\n".join(rows), text=True)
    found = attack(rows, seconds=seconds * TIME_SHARE, seed=seed, workers=1)
    return json.loads(printed)["mistakes"], found.mistakes, found.upper, found.seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every time")
    parser.add_argument("--boards", type=int, help="the most boards of each size")
    args = parser.parse_args()
    print("| size | boards | baseline | seconds | search | seconds | ceiling |")
    print("|---|---|---|---|---|---|---|")
    behind = False
    for size, listed in json.loads(args.file.read_text()).items():
        boards = [(board["matrix"], board["seconds"] * args.scale) for board in listed]
        boards = boards[: args.boards]
        races = [race(args.program, *board, seed) for seed, board in enumerate(boards)]
        baseline, ours, ceiling, spent = map(fmean, zip(*races, strict=True))
        allowed = fmean(seconds for _, seconds in boards)
        figures = " | ".join(f"{x:.2f}" for x in (baseline, allowed, ours, spent, ceiling))
        print(f"| {size} | {len(boards)} | {figures} |", flush=True)
        behind |= ours < baseline
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
