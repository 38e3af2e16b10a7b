"""Your own file: how badly can an order of its entries mislead Learn-Relation?"""

import argparse
from pathlib import Path

from relenv_agents import evaluate

import relenv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?", default=Path(__file__).with_suffix(".csv"))
parser.add_argument("--out", default="witness.json")
args = parser.parse_args()

relation = relenv.read_relation(args.file)
print("{} rows, {} columns, {} entries missing".format(*relation.shape, relation.missing))

evaluation = evaluate(["random", "greedy", "search"], matrix=relation, episodes=5, iterations=5000)
for result in evaluation.results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")

best = max((result.best for result in evaluation.results), key=lambda witness: witness.mistakes)
best.save(args.out)
print(f"best found: {best.mistakes}; proven ceiling: {relenv.mistake_bounds(relation).upper}")
print(f"check it with: relenv verify {args.out}")
