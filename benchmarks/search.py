"""Race `search` against another program on one core, in a quarter of its time and in all of it.

    python benchmarks/search.py PROGRAM BOARDS.json [--scale 0.1] [--boards 4]

`PROGRAM SECONDS SEED given` reads rows of 0 and 1 and prints JSON with its "mistakes". BOARDS.json
maps each size to a list of {"matrix": rows, "seconds": the program's time}. The exit status is 1
if search, in a quarter of the time, has the lower mean at some size.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from relenv_agents import attack

TIME_SHARES = 0.25, 1


def race(program: Path, rows: list[str], seconds: float, seed: int) -> list[float]:
    """The seconds, the program's mistakes, those of search in each share, and the ceiling."""
    command = [str(program.resolve()), str(seconds), str(seed), "given"]
    printed = subprocess.check_output(command, input="\n".join(rows), text=True)
    found = [attack(rows, seconds=seconds * share, seed=seed, workers=1) for share in TIME_SHARES]
    return [seconds, json.loads(printed)["mistakes"], *(x.mistakes for x in found), found[0].upper]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every time")
    parser.add_argument("--boards", type=int, help="the most boards of each size")
    args = parser.parse_args()
    print("| size | boards | seconds | annealer | search, in a quarter | search | ceiling |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    behind = False
    for size, listed in json.loads(args.file.read_text()).items():
        boards = [(board["matrix"], board["seconds"] * args.scale) for board in listed]
        boards = boards[: args.boards]
        races = [race(args.program, *board, seed) for seed, board in enumerate(boards)]
        seconds, baseline, quick, ours, ceiling = map(fmean, zip(*races, strict=True))
        figures = " | ".join(f"{x:.2f}" for x in (baseline, quick, ours, ceiling))
        print(f"| {size} | {len(boards)} | {seconds:g} | {figures} |", flush=True)
        behind |= quick < baseline
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
