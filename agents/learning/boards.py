"""The boards of a training run: its game's own, and those that `mix` names."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from relenv.games.setting import Setting
from relenv.relations.relation import MISSING
from relenv.support.checks import InputError, parse_size, quote

_NAME = r"(?P<size>\d+x\d+)(-k(?P<k>\d{1,9})(-noise(?P<noise>\d{1,9})$)?)?(?P<varied>-varied)?"


@dataclass(frozen=True)
class Boards:
    """Those that the setting draws, or with `varied` uneven ones of its size.

    Varied boards have at most `types` clean types, or if that is None any kind of rows.
    """

    setting: Setting
    varied: bool = False
    types: int | None = None

    @classmethod
    def parse(cls, name: Any, **shared: Any) -> Self:
        """Read an element of `mix`. `shared` holds the keywords of the learner and the game."""
        match = re.fullmatch(_NAME, str(name))
        if match is None or not (match["k"] or match["varied"]):
            raise InputError(
                f"mix has {quote(name)}; write boards as 16x16-k4, 16x16-k4-noise8, "
                "16x16-k4-varied or 16x16-varied"
            )
        if match["varied"] and shared.get("adaptive"):
            raise InputError(f"mix has {name}, but in the adaptive game no matrix is drawn")
        (n, m), k = parse_size(match["size"]), int(match["k"]) if match["k"] else None
        setting = Setting.of(n=n, m=m, k=k, noise=int(match["noise"] or 0), **shared)
        return cls(setting, bool(match["varied"]), k)

    def draw(self, random: np.random.Generator) -> Setting:
        setting = self.setting
        if self.varied:
            return setting.on(varied_matrix(random, setting.n, setting.m, self.types))
        return setting.drawn(int(random.integers(2**63)))

    def __str__(self) -> str:
        if self.varied and self.types is None:
            return f"{self.setting.n}x{self.setting.m}, varied"
        return str(self.setting) + ", varied" * self.varied


def varied_matrix(
    random: np.random.Generator, n: int, m: int, types: int | None = None
) -> np.ndarray:
    """A matrix with related types of uneven size, dense or sparse.

    Unless `types` is given there may be any number of them, half of the matrices have flipped
    entries, and a quarter have missing ones.
    """
    k = types or round(np.exp(random.uniform(np.log(min(n, 2)), np.log(n))))
    density, evenness = random.uniform(0.15, 0.65), np.exp(random.uniform(0.5, 3.5))
    ones = random.beta(density * evenness, (1 - density) * evenness, m)  # of each column
    rows, change = random.random((k, m)) < ones, random.uniform(0.15, 1.3)
    for t in range(1, k):
        rows[t] = np.where(random.random(m) < change, rows[t], rows[random.integers(t)])
    shares = np.arange(1, k + 1) ** -random.uniform(0, 1.3)
    flips, missing = random.uniform(0, 0.12, 2) * (random.random(2) < (0.5, 0.25)) * (not types)
    matrix = rows[random.choice(k, n, p=shares / shares.sum())] ^ (random.random((n, m)) < flips)
    gaps = random.random((n, m)) < missing
    gaps[0, 0] = False  # a game needs an entry
    return np.where(gaps, MISSING, matrix).astype(np.int8)
