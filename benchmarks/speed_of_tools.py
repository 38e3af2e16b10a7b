"""The speed of everything around the environments, at a small size and a large one."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from timing import Comparison, Job, Measure

import relenv
import relenv_agents
from relenv.games.setting import Setting

SCRATCH = tempfile.TemporaryDirectory()


def once(function: Callable[..., Any], *args: Any, units: int = 1, **keywords: Any) -> Job:
    def job() -> int:
        function(*args, **keywords)
        return units

    return job


def command(*words: Any) -> Job:
    return once(subprocess.run, list(map(str, words)), check=True, capture_output=True)


def cli(*words: Any) -> Job:
    return command(Path(sys.executable).with_name("relenv"), *words)


def board(n: int, noise: int = 0) -> np.ndarray:
    return Setting.of(n=n, m=n, k=4, noise=noise).drawn(0).relation.matrix


def replaying(n: int, noise: int = 0) -> Job:
    order = np.random.default_rng(0).permutation(n * n)
    return once(relenv.replay, board(n, noise), order, k=4, noise=noise, units=n * n)


def witness_file(n: int) -> Path:
    path = Path(SCRATCH.name, f"witness-{n}.json")
    relenv.replay(board(n), np.random.default_rng(0).permutation(n * n)).save(path)
    return path


def reading(n: int) -> Job:
    path = Path(SCRATCH.name, f"matrix-{n}.csv")
    np.savetxt(path, board(n), "%d", ",")
    return once(relenv.read_relation, path, units=n * n)


def rendering(n: int, mode: str) -> Job:
    env = gymnasium.make("relenv/Reveal-v0", n=n, m=n, k=4, render_mode=mode)
    env.reset(seed=0)
    for action in range(n * n // 3):
        env.step(action)
    return once(env.render)


def evaluating(adversary: str, n: int, episodes: int) -> Job:
    return once(relenv_agents.evaluate, adversary, n=n, m=n, k=4, episodes=episodes, units=episodes)


def training(n: int, steps: int, **settings: Any) -> Job:
    def job() -> int:
        out = tempfile.mkdtemp(dir=SCRATCH.name)
        return relenv_agents.train(n=n, m=n, steps=steps, episodes=1, out=out, **settings).steps

    return job


def stock_training(n: int, steps: int) -> Job:
    """MaskablePPO's own policy, with one pass over each rollout."""
    from sb3_contrib import MaskablePPO

    env = relenv_agents.make_vec_env("relenv/Reveal-v0", 128, n=n, m=n, k=4)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=128, n_epochs=1)
    return once(model.learn, steps, units=steps)


def against_stock() -> Iterator[Comparison]:
    """Ours includes saving, the curve and the closing evaluation."""
    for n, steps, goal in (16, 2**16, 1), (32, 2**15, 2):
        stock = partial(stock_training, n, steps // 4)
        for name, evolution in ("train", 1), ("train with PPO", 0):
            ours = partial(training, n, steps, k=4, evolution=evolution)
            yield f"{name}, {n}x{n}", ours, "MaskablePPO's `MlpPolicy`", stock, goal


def start_up() -> Iterator[Comparison]:
    numpy = partial(command, sys.executable, "-c", "import numpy")
    for words in "--help", "bounds":
        yield f"`relenv {words}`", partial(cli, words), "`import numpy`", numpy, 1 / 3


def tools() -> Iterator[Measure]:
    for n in 20, 1000:
        size = f"{n}x{n}"
        yield (
            f"bounds of a matrix, {size}",
            lambda n=n: once(relenv.mistake_bounds, board(n)),
            "calls",
        )
        yield f"read a CSV file, {size}", partial(reading, n), "entries"
        yield f"replay, {size}", partial(replaying, n), "trials"
        yield f"replay, {size}, beta 1/4", partial(replaying, n, n), "trials"
        yield f"`relenv verify`, {size}", lambda n=n: cli("verify", witness_file(n)), "runs"
    for n in 8, 64:
        for mode in "ansi", "rgb_array":
            yield f"render {mode}, {n}x{n}", partial(rendering, n, mode), "frames"
    for adversary, n, episodes in [
        ("greedy", 8, 500),
        ("greedy", 80, 4),
        ("greedy", 500, 1),
        ("pretrained", 16, 32),
        ("pretrained", 64, 1),
    ]:
        yield f"evaluate {adversary}, {n}x{n}", partial(evaluating, adversary, n, episodes), "games"
    one_game = partial(once, relenv_agents.attack, board(128), adversary="pretrained")
    yield "attack with pretrained, 128x128", one_game, "games"
    for words in "evaluate greedy --episodes 2", "attack --iterations 0", "train --help":
        yield f"`relenv {words}`", partial(cli, *words.split()), "runs"
