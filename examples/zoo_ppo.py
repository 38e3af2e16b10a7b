"""RL Zoo: its own training command, with MaskablePPO added to its algorithms. Writes logs/."""

import argparse
import sys
from pathlib import Path

import rl_zoo3
from rl_zoo3.train import train
from sb3_contrib import MaskablePPO

from relenv_agents import evaluate

GAME = {"n": 4, "m": 4, "k": 2}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
steps = parser.parse_args().steps

rl_zoo3.ALGOS["maskable_ppo"] = MaskablePPO
sys.argv[1:] = [
    *("--algo", "maskable_ppo", "--env", "relenv/Reveal-v0", "--gym-packages", "relenv"),
    *("--conf-file", str(Path(__file__).with_suffix(".yml"))),
    *("--env-kwargs", "on_illegal:'raise'", *(f"{key}:{value}" for key, value in GAME.items())),
    *("--eval-freq", "-1"),  # the Zoo's own evaluation ignores masks
    *("--n-timesteps", str(steps), "--seed", "0", "--verbose", "0"),
]
train()

saved = Path("logs/maskable_ppo").glob("*/relenv-Reveal-v0.zip")
model = MaskablePPO.load(max(saved, key=lambda path: path.stat().st_mtime))
for result in evaluate({"random": "random", "trained": model}, **GAME).results:
    print(f"{result.adversary}: {result.mean:.2f} mistakes, {result.illegal} illegal actions")
