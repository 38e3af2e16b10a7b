"""The "features" observation, which is written afresh from a small state whenever it is read.

A bit appears as +1 or -1, and as 0 where it is missing or undecided. A weight or a count x appears
as x / (1 + x), so that it means the same at every size.

>>> from relenv.envs.features import signed, squash
>>> float(squash(3.0)), signed(0)
(0.75, -1)
"""

from collections import namedtuple
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..games.episode import Consulting, Episode, for_learner
from ..games.setting import Game
from ..learners import Learner
from ..learners.forecast import Forecast, make_forecast
from ..learners.trial import Shown
from ..relations.relation import MISSING
from ..support.jit import bind, compiled, jit, prefetch, slot

Feature = namedtuple("Feature", "hidden bit prediction mistake for_ against force noise")
FEATURES = tuple(name.rstrip("_") for name in Feature._fields)
"""The names of an entry's features, in the order in which the "features" observation has them.

Examples:
    >>> import relenv
    >>> relenv.FEATURES
    ('hidden', 'bit', 'prediction', 'mistake', 'for', 'against', 'force', 'noise')
"""

PAIRS = ("weight", "same type")
_F = len(FEATURES)
_AT = Feature(*np.arange(_F, dtype=np.uint64))  # with no sign, so that `write` vectorises
_HALF, _VALUE = np.float32(0.5), np.dtype(np.float32)


@jit
def squash(x: float) -> np.float32:
    capped = min(max(np.float32(x), np.float32(0)), np.float32(1e9))  # sums of floats can dip
    return capped / (np.float32(1) + capped)


@jit
def signed(bit: int) -> int:
    return 2 * bit - 1 + 3 * (bit == MISSING)


@compiled
class Features(NamedTuple):
    """`FEATURES` as (n, m, F), then `PAIRS` as (2, n, n). A shown entry keeps only its bit.

    Once a batch outgrows the cache, writing them all is as quick as copying them would be.
    """

    forecast: Forecast
    force: np.ndarray  # (n, m) how many rows of the entry's type its column shows
    same_type: np.ndarray  # (n, n)

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        self.forecast.start(learner, shown)
        self.force[:] = 0
        for i in range(len(game.types)):
            for r in range(len(game.types)):
                self.same_type[i, r] = (game.types[i] == game.types[r]) & (i != r)

    def expect(self, shown: Shown, game: Game, i: int, j: int) -> None:
        prefetch(self.forecast, (i,))
        prefetch(self.same_type, (i,))
        for r in range(len(game.types)):
            prefetch(self.forecast.margin, (r, j))
            prefetch(self.forecast.total, (r, j))
            prefetch(self.force, (r, j))
            prefetch(shown.sign, (r, j))

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        self.forecast.follow(learner, shown, i, j, mistake)
        for r in range(len(self.force)):
            self.force[r, j] += self.same_type[i, r]

    def write(self, shown: Shown, game: Game, values: np.ndarray) -> None:
        forecast, n, noise = self.forecast, len(self.force), squash(game.spare_noise())
        for entry in range(self.force.size):
            at, prediction = np.uint64(entry * _F), forecast.guess(entry)
            hidden = np.float32((shown.sign.flat[entry] == 0) & game.has(entry))
            total, margin = forecast.total.flat[entry], abs(forecast.margin.flat[entry])
            values[at + _AT.hidden] = hidden
            values[at + _AT.bit] = np.int32(signed(game.matrix.flat[entry]))
            values[at + _AT.prediction] = hidden if prediction else np.float32(0) - hidden
            values[at + _AT.mistake] = game.misleads(entry, prediction)
            values[at + _AT.for_] = hidden * squash((total + margin) * _HALF)
            values[at + _AT.against] = hidden * squash((total - margin) * _HALF)
            values[at + _AT.force] = hidden * squash(self.force.flat[entry])
            values[at + _AT.noise] = hidden * noise
        weights, same = values[self.force.size * _F :], values[self.force.size * _F + n * n :]
        for pair in range(n * n):
            weights[pair], same[pair] = squash(forecast.link(pair)), self.same_type.flat[pair]
        for i in range(n):
            weights[i * n + i] = 0


def make_features(size: int, learner: Learner, n: int, m: int) -> Any:
    force, same_type = np.zeros((n, m), np.uint16), np.zeros((n, n), np.bool_)
    return for_learner(Features(make_forecast(learner, n, m), force, same_type), learner)


class FeatureReader:
    """Makes the observations of a batch's slots."""

    def __init__(self, episodes: Episode, size: int) -> None:
        observer, self.size = episodes.observer, size
        features = observer.inner if isinstance(observer, Consulting) else observer
        self._everyone, self._chosen = np.arange(len(episodes.left)), np.arange(len(episodes.left))
        writer = partial(bind, _write, features, episodes.shown, episodes.game, size)
        self._write_all = writer(self._everyone, np.zeros(0, np.float32))
        self._write_chosen = writer(self._chosen, np.zeros(0, np.float32))
        self._empty = partial(np.empty, size, _VALUE)  # a third quicker than the call written out

    def first(self) -> np.ndarray:
        self._write_all(values := self._empty())
        return values

    def read(self, chosen: np.ndarray | None = None) -> np.ndarray:
        slots = self._everyone if chosen is None else self._everyone[chosen]
        values = np.empty((len(slots), self.size), _VALUE)
        self._chosen[: len(slots)] = slots
        self._write_chosen(values.ravel())
        return values


@jit
def _write(
    features: Features, shown: Shown, games: Game, size: int, slots: np.ndarray, values: np.ndarray
) -> None:
    """Fill `values` with the observations of as many of the slots as it has room for."""
    for place in range(len(values) // size):
        index = slots[place]
        slot(features, index).write(slot(shown, index), slot(games, index), values[place * size :])
