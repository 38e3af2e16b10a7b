"""Time every interface on one core, beside its peers, and print the tables of docs/performance.md.

    pip install ".[bench]"
    python benchmarks/speed.py [PATTERN]

PATTERN is a regular expression that picks rows by name. Run it on an idle machine.
"""

import os
import re
import sys

if __name__ == "__main__" and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before any library counts cores

from speed_of_environments import against_peers, other_environments
from speed_of_tools import against_stock, start_up, tools
from timing import rates


def main(pattern: str) -> None:
    print("| what | ours, per second | peer | peer, per second | ratio | goal |")
    print("|---|--:|---|--:|--:|--:|")
    for name, ours, peer_name, peer, goal in [*against_peers(), *against_stock(), *start_up()]:
        if re.search(pattern, name):
            mine, theirs = rates(ours(), peer())
            cells = (
                name,
                number(mine),
                peer_name,
                number(theirs),
                f"{mine / theirs:.2f}",
                f"{goal:.2g}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    print("\n| what | per second | of |\n|---|--:|---|")
    for name, job, unit in [*other_environments(), *tools()]:
        if re.search(pattern, name):
            print(f"| {name} | {number(rates(job(), rounds=3)[0])} | {unit} |", flush=True)


def number(rate: float) -> str:
    scale, suffix = (1e6, "M") if rate >= 999_500 else (1e3, "k") if rate >= 999.5 else (1, "")
    return f"{rate / scale:.3g}{suffix}"


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "")
