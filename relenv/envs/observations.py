"""The observations. Each is one flat float32 array, which an `Observer` edits at every trial.

A bit appears as +1 or -1, and as 0 where it is missing or undecided. A weight or a count x appears
as x / (1 + x), so that it means the same at every size.
"""

import math
from collections import namedtuple
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..games.episode import for_learner
from ..games.setting import Game
from ..learners import Learner
from ..learners.forecast import Forecast, make_forecast
from ..learners.trial import Shown
from ..relations.relation import MISSING
from ..support.checks import InputError, check_choice, quote
from ..support.jit import compiled, jit, prefetch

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
_HALF = np.float32(0.5)
_AT = Feature(*range(_F))  # the place of each


@jit
def _squash(x: float) -> np.float32:
    capped = min(max(np.float32(x), np.float32(0)), np.float32(1e9))  # sums of floats can dip
    return capped / (np.float32(1) + capped)


@jit
def _signed(bit: int) -> int:
    return 2 * bit - 1 + 3 * (bit == MISSING)


@jit
def _draw_matrix(values: np.ndarray, matrix: np.ndarray) -> None:
    """Start the planes of the state and blind observations: the matrix, then nothing shown."""
    entries = matrix.flat
    for entry in range(matrix.size):
        values[entry] = _signed(entries[entry])
    values[matrix.size :] = 0


@jit
def _draw_shown(values: np.ndarray, shown: Shown, i: int, j: int) -> int:
    entry = i * shown.sign.shape[1] + j
    values[entry] = shown.sign[i, j]
    values[shown.sign.size + entry] = 1
    return entry


@jit
def _expect_planes(values: np.ndarray, shown: Shown, i: int, j: int) -> None:
    n, m = shown.sign.shape
    for plane in range(3):
        prefetch(values, ((plane * n + i) * m + j,))


@compiled
class Blind(NamedTuple):
    """Three (n, m) planes: the matrix, what is shown, and where the learner erred."""

    values: np.ndarray

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        _draw_matrix(self.values, game.matrix)

    def expect(self, shown: Shown, game: Game, i: int, j: int) -> None:
        _expect_planes(self.values, shown, i, j)

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        self.values[2 * shown.sign.size + _draw_shown(self.values, shown, i, j)] = mistake


class PlainState(Blind):
    """For a learner without edges, the first two of those planes."""

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        _draw_shown(self.values, shown, i, j)


@compiled
class EdgeState(NamedTuple):
    """The planes of `PlainState`, then the edges in the order of `np.tril_indices(n, -1)`."""

    values: np.ndarray
    every_trial: bool

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        _draw_matrix(self.values, game.matrix)
        self.values[2 * shown.sign.size :] = _squash(1.0)

    def expect(self, shown: Shown, game: Game, i: int, j: int) -> None:
        _expect_planes(self.values, shown, i, j)

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        _draw_shown(self.values, shown, i, j)
        if mistake or self.every_trial:
            for place in range(shown.depth[j] - 1):
                r = shown.voters[j, place]
                high, low = max(i, r), min(i, r)
                edge = (high * (high - 1) >> 1) + low
                self.values[2 * shown.sign.size + edge] = _squash(learner.edge(i, r))


@compiled
class Features(NamedTuple):
    """`FEATURES` as (n, m, F), then `PAIRS` as (2, n, n). A shown entry keeps only its bit."""

    values: np.ndarray
    forecast: Forecast
    force: np.ndarray  # (n, m) how many rows of each type each column shows
    scratch: tuple[np.ndarray]  # (n * m + 1, 2)

    def draw(self, learner: Any, shown: Shown, game: Game) -> None:
        self.forecast.start(learner, shown)
        self.force[:] = 0
        n, m = shown.sign.shape
        pairs = self.values[n * m * _F :]
        for i in range(n):
            for j in range(m):
                self.describe(learner, shown, game, i, j)
            for r in range(n):
                pairs[i * n + r] = _squash(1.0) * (i != r)
                pairs[(n + i) * n + r] = (game.types[i] == game.types[r]) & (i != r)

    def expect(self, shown: Shown, game: Game, i: int, j: int) -> None:
        prefetch(self.forecast, (i,))
        prefetch(game.types, (i,))
        prefetch(self.force, (0,))
        for r in range(len(game.types)):
            prefetch(self.forecast.margin, (r, j))
            prefetch(self.forecast.total, (r, j))
            prefetch(shown.sign, (r, j))
            prefetch(game.matrix, (r, j))
            prefetch(game.mask, (game.encode(r, j, 0),))

    def redraw(
        self, learner: Any, shown: Shown, game: Game, i: int, j: int, mistake: bool, wide: bool
    ) -> None:
        self.forecast.follow(learner, shown, i, j, mistake)
        self.force[game.types[i], j] += 1
        n, m = shown.sign.shape
        pairs = self.values[n * m * _F :]
        # Only hidden entries can change. Listing them spares branches that are hard to guess.
        changed, count = self.scratch[0], 1
        changed[0, 0], changed[0, 1] = i, j
        for r in range(n):
            if wide or self.forecast.stale[r]:
                pairs[i * n + r] = pairs[r * n + i] = _squash(self.forecast.link(i, r)) * (i != r)
                for column in range(m):
                    changed[count, 0], changed[count, 1] = r, column
                    count += shown.sign[r, column] == 0
            else:
                is_linked = (self.forecast.link(i, r) != 0) | (game.types[r] == game.types[i])
                changed[count, 0], changed[count, 1] = r, j
                count += is_linked & (shown.sign[r, j] == 0)
        for place in range(count):
            entry: Any = np.int64(changed[place, 0]), np.int64(changed[place, 1])
            self.describe(learner, shown, game, entry[0], entry[1])

    def describe(self, learner: Any, shown: Shown, game: Game, i: int, j: int) -> None:
        prediction = self.forecast.guess(learner, shown, i, j)
        mistake = game.allows(i, j, 1 - prediction)
        hidden = np.float32(mistake | game.allows(i, j, prediction))
        total, margin = self.forecast.total[i, j], abs(self.forecast.margin[i, j])
        entry = self.values[(i * shown.sign.shape[1] + j) * _F :]
        entry[_AT.hidden] = hidden
        entry[_AT.bit] = _signed(game.matrix[i, j])
        entry[_AT.prediction] = hidden * np.float32(2 * prediction - 1)
        entry[_AT.mistake] = mistake
        entry[_AT.for_] = hidden * _squash((total + margin) * _HALF)
        entry[_AT.against] = hidden * _squash((total - margin) * _HALF)
        entry[_AT.force] = hidden * _squash(self.force[game.types[i], j])
        entry[_AT.noise] = hidden * _squash(game.spare_noise())


def _features(values: np.ndarray, learner: Learner, n: int, m: int) -> Any:
    force, scratch = np.zeros((n, m), np.uint16), np.zeros((n * m + 1, 2), np.uint32)
    return for_learner(Features(values, make_forecast(learner, n, m), force, (scratch,)), learner)


class Observation(NamedTuple):
    """One way to observe a game. A policy can be trained on any that has "bits" and "shown"."""

    parts: Callable[[int, int], dict[str, tuple[int, ...]]]  # their shapes at n x m, in order
    observer: Callable[[np.ndarray, Learner, int, int], Any]  # makes what fills in those values

    def allocate(self, learner: Learner, n: int, m: int) -> Any:
        """The observer for one episode. It has "edges" only if the learner does."""
        shapes = self.parts(n, m)
        if learner.edges is None:
            shapes.pop("edges", None)
        values = np.zeros(sum(map(math.prod, shapes.values())), np.float32)
        return self.observer(values, learner, n, m)


OBSERVATIONS = {
    "features": Observation(
        lambda n, m: {"entries": (n, m, _F), "pairs": (len(PAIRS), n, n)},
        _features,
    ),
    "state": Observation(
        lambda n, m: {"bits": (n, m), "shown": (n, m), "edges": (n * (n - 1) // 2,)},
        lambda values, learner, n, m: (
            EdgeState(values, learner.edges.every_trial) if learner.edges else PlainState(values)
        ),
    ),
    "blind": Observation(
        lambda n, m: {"bits": (n, m), "shown": (n, m), "mistakes": (n, m)},
        lambda values, learner, n, m: Blind(values),
    ),
}


def split_observation(observation: Any, n: int, m: int, name: str = "features") -> dict[str, Any]:
    """Split a flat observation into its named parts.

    Args:
        observation: A NumPy array or a torch tensor, with any leading axes.
        n: The game's number of rows.
        m: The game's number of columns.
        name: Which observation it is: "features", "state" or "blind".

    Returns:
        The parts by name, as views of the observation.

    Examples:
        >>> import numpy, relenv
        >>> parts = relenv.split_observation(numpy.zeros((5, 66)), n=3, m=2)
        >>> {key: part.shape for key, part in parts.items()}
        {'entries': (5, 3, 2, 8), 'pairs': (5, 2, 3, 3)}
    """
    if not getattr(observation, "shape", ()):
        raise InputError(
            f"the observation is {quote(observation)}; give an array, which after "
            'mask_in_observation is observation["observation"]'
        )
    shapes = OBSERVATIONS[check_choice("name", name, OBSERVATIONS)].parts(n, m)
    sizes, length = {key: math.prod(shape) for key, shape in shapes.items()}, observation.shape[-1]
    if length == sum(sizes.values()) - sizes.get("edges", 0):
        sizes.pop("edges", None)
    if length != sum(sizes.values()):
        raise InputError(
            f"{length} values are not the {name!r} of {n}x{m}; check the size and name"
        )
    return {
        key: observation[..., end - size : end].reshape(*observation.shape[:-1], *shapes[key])
        for (key, size), end in zip(sizes.items(), accumulate(sizes.values()), strict=True)
    }
