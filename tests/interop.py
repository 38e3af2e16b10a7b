"""What the tests of other libraries' contracts share."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"

REVEAL, ADAPTIVE = "relenv/Reveal-v0", "relenv/AdaptiveReveal-v0"
SMALL = {
    REVEAL: {"n": 3, "m": 3, "k": 2},
    ADAPTIVE: {"n": 3, "m": 3, "k": 2, "noise": 1, "beta": 0},
    "relenv/ExpertAdvice-v0": {"experts": 3, "rounds": 5, "best_mistakes": 1},
    "relenv/PredictiveSorting-v0": {"teams": 4},
}
SMALLEST = {
    REVEAL: {"n": 1, "m": 1, "k": 1},
    ADAPTIVE: {"n": 1, "m": 1, "k": 1},
    "relenv/ExpertAdvice-v0": {"experts": 1, "rounds": 1, "best_mistakes": 0},
    "relenv/PredictiveSorting-v0": {"teams": 2},
}
IDS = list(SMALL)
MATRIX_IDS = [REVEAL, ADAPTIVE]


class LastInColumn:
    """A user's own learner. It has state, so slots that shared one would give themselves away."""

    def reset(self, n, m):
        self.last = [1] * m

    def predict(self, i, j):
        return self.last[j]

    def update(self, i, j, bit):
        self.last[j] = bit


def legal(masks, rng):
    """A uniform legal action for each mask, and any action for an empty one."""
    return np.argmax(rng.random(np.shape(masks)) + masks, axis=-1)


def assert_same(ours, theirs, where="the result"):
    """Equal in structure, in value, and in the type of every array."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), where
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{where}[{key!r}]")
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        assert type(ours) is type(theirs), where
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        strict = isinstance(theirs, np.ndarray)
        np.testing.assert_array_equal(ours, theirs, err_msg=where, strict=strict)


def arrays_in(result):
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple) or getattr(result, "dtype", None) == np.dtype(object):
        return [array for part in result for array in arrays_in(part)]
    return [result] if isinstance(result, np.ndarray) else []


def assert_fresh(results):
    """No array that one call returned shares memory with one that another call returned."""
    earlier = []
    for result in results:
        arrays = arrays_in(result)
        assert arrays
        assert not any(np.shares_memory(new, old) for new in arrays for old in earlier)
        earlier += arrays


def run_python(folder, *args, **environment):
    """Run a new interpreter in a folder, on one thread, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1"} | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_example(folder, name, *args):
    return run_python(folder, EXAMPLES / f"{name}.py", *args)


def documented(library):
    """The code that docs/pipelines.md gives under a library's heading."""
    page = (ROOT / "docs" / "pipelines.md").read_text()
    section = page.split(f"\n## {library}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    assert blocks
    return "\n".join(blocks)


def run_documented(library):
    """Run that code, and return its variables."""
    variables = {}
    exec(documented(library), variables)
    return SimpleNamespace(**variables)


def scores(output):
    """Each adversary's mean in an example's output. None of them may have played illegally."""
    lines = re.findall(r"^(.+): ([\d.]+) mistakes, (\d+) illegal actions$", output, re.MULTILINE)
    assert lines, output
    assert all(illegal == "0" for *_, illegal in lines), output
    return {name: float(mean) for name, mean, _ in lines}


def moves(env, seed=0):
    """Play at random, and yield the info after the reset and after each step."""
    _, info = env.reset(seed=seed)
    env.action_space.seed(seed)
    yield info
    while info["action_mask"].any():
        info = env.step(env.action_space.sample(info["action_mask"]))[-1]
        yield info
