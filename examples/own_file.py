"""Your own file: how badly can an order of its entries mislead Learn-Relation?"""

import argparse
from pathlib import Path

import relenv
from relenv_agents import attack, evaluate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?", default=Path(__file__).with_suffix(".csv"))
parser.add_argument("--out", default="witness.json")
args = parser.parse_args()

relation = relenv.read_relation(args.file)
print("{} rows, {} columns, {} entries missing".format(*relation.shape, relation.missing))

for result in evaluate(["random", "greedy"], matrix=relation).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")

found = attack(relation, seconds=1)
found.witness.save(args.out)
print(found)
print(f"check it with: relenv verify {args.out}")
