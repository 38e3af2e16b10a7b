"""The observations, each one flat float32 array. features.py has the default, and the encoding.

The observers of the others hold that array, and edit it at every trial.
"""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..games.episode import Episode
from ..games.setting import Game
from ..learners import Learner
from ..learners.trial import Shown
from ..support.checks import InputError, check_choice, quote
from ..support.jit import compiled, jit, prefetch
from .features import FEATURES, PAIRS, FeatureReader, make_features, signed, squash


@jit
def _draw_matrix(values: np.ndarray, matrix: np.ndarray) -> None:
    """Start the planes of the state and blind observations: the matrix, then nothing shown."""
    entries = matrix.flat
    for entry in range(matrix.size):
        values[entry] = signed(entries[entry])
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
        self.values[2 * shown.sign.size :] = squash(1.0)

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
                self.values[2 * shown.sign.size + edge] = squash(learner.edge(i, r))


def _state(size: int, learner: Learner, n: int, m: int) -> Any:
    values = np.zeros(size, np.float32)
    return EdgeState(values, learner.edges.every_trial) if learner.edges else PlainState(values)


class CopyReader:
    """Copies the observations of a batch's slots from their observers' `values`."""

    def __init__(self, episodes: Episode, size: int) -> None:
        self._values = episodes.observer.values
        self.first = self._values[0].copy

    def read(self, chosen: np.ndarray | None = None) -> np.ndarray:
        return self._values.copy() if chosen is None else self._values[chosen]


class Observation(NamedTuple):
    """One way to observe a game. A policy can be trained on any that has "bits" and "shown"."""

    parts: Callable[[int, int], dict[str, tuple[int, ...]]]  # their shapes at n x m, in order
    observer: Callable[[int, Learner, int, int], Any]  # follows one episode, given the `size`
    reader: type[CopyReader | FeatureReader] = CopyReader

    def size(self, learner: Learner, n: int, m: int) -> int:
        """The number of values. There are "edges" only if the learner has them."""
        shapes = self.parts(n, m)
        if learner.edges is None:
            shapes.pop("edges", None)
        return sum(map(math.prod, shapes.values()))


OBSERVATIONS = {
    "features": Observation(
        lambda n, m: {"entries": (n, m, len(FEATURES)), "pairs": (len(PAIRS), n, n)},
        make_features,
        FeatureReader,
    ),
    "state": Observation(
        lambda n, m: {"bits": (n, m), "shown": (n, m), "edges": (n * (n - 1) // 2,)}, _state
    ),
    "blind": Observation(
        lambda n, m: {"bits": (n, m), "shown": (n, m), "mistakes": (n, m)},
        lambda size, learner, n, m: Blind(np.zeros(size, np.float32)),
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
