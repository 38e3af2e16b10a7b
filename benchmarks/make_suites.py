"""Draw any packaged suite that is missing, and raise the best known scores of all.

    python benchmarks/make_suites.py [SEED [SUITE...]]

A suite's boards never change once its file exists; other boards need another name.
"""

import json
import sys
import zlib
from dataclasses import replace

import numpy as np
from matrices import uneven

from relenv.analysis.filler import without_filler
from relenv.analysis.suites import FOLDER, FORMAT, drawn_suite
from relenv.analysis.witness import Witness
from relenv.games.setting import Setting
from relenv.support.storage import write_atomic
from relenv_agents.adversaries import Budget
from relenv_agents.experiments.registry import make_adversary
from relenv_agents.learning.boards import Boards

PLAYERS = "search", "pretrained"
SUITES = {  # boards, and seconds of search for each
    "8x8-k2-v1": (64, 0.1),
    "16x16-k4-v1": (32, 1),
    "32x32-k4-v1": (8, 3),
    "64x64-k8-v1": (4, 5),
    "12x40-k3-v1": (12, 1),
    "40x12-k3-v1": (12, 1),
    "8x8-k2-noise3-v1": (32, 0.5),
    "16x16-k4-noise8-v1": (16, 3),
    "24x24-k18-v1": (32, 5),
    "64x12-k5-skewed-v1": (32, 5),
    "24x16-k3-noise24-v1": (32, 5),
}


def stored_games(name: str, count: int) -> list[Witness]:
    path = FOLDER / f"{name}.json"
    if path.exists():
        return [Witness.from_json(board) for board in json.loads(path.read_text())["boards"]]
    setting = Boards.parse(name.removesuffix("-v1").removesuffix("-skewed")).setting
    seed = zlib.crc32(name.encode())
    if "skewed" in name:
        random, size = np.random.default_rng(seed), (setting.n, setting.m, setting.k)
        boards = [setting.on(uneven(random, *size, skew=1)) for _ in range(count)]
    else:
        boards = drawn_suite(setting, count, seed).boards
    return [Witness.of(board, []) for board in boards]


def improved(game: Witness, seconds: float, seed: int) -> Witness:
    board = Setting.of(matrix=game.relation, learner=game.learner)
    games = [make_adversary(name).play(board, seed, Budget(seconds)).witness for name in PLAYERS]
    found = max(games, key=lambda each: each.mistakes)
    if found.mistakes <= game.mistakes:
        return game
    return without_filler(replace(game, order=found.order, mistakes=found.mistakes))


def main(seed: str = "0", *names: str) -> None:
    for name in names or SUITES:
        count, seconds = SUITES[name]
        games = [improved(game, seconds, int(seed)) for game in stored_games(name, count)]
        lines = ",\n".join(json.dumps(game.to_json(), separators=(",", ":")) for game in games)
        write_atomic(FOLDER / f"{name}.json", f'{{"format": {FORMAT}, "boards": [\n{lines}\n]}}\n')
        print(f"{name}: best known {np.mean([game.mistakes for game in games]):.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
