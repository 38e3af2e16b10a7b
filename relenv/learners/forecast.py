"""The learner's vote on every hidden entry, kept up to date for observations and greedy play.

After `follow`, the votes that may have changed are those of the `stale` rows, and in the trial's
column those of the rows with a `link` to the trial's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..support.checks import InputError
from ..support.jit import compiled, jit
from .contract import Learner, State
from .trial import Shown, decide, predicts_one
from .user import NAN_SCORES, UserState


@compiled
class EdgeForecast(NamedTuple):
    """For a learner with edges: a trial moves only the votes along the edges that it changed."""

    margin: np.ndarray  # (n, m) the weight for 1, less the weight for 0
    total: np.ndarray  # (n, m)
    stale: np.ndarray  # (n,)
    edges: np.ndarray  # (n, n) the weights that those sums were made with
    prediction: np.ndarray  # (n, m), or empty where the margins are exact
    every_trial: bool  # whether edges change without a mistake
    doubt: float  # a margin smaller than this may have the wrong sign
    scratch: tuple[np.ndarray]  # (n,)

    def start(self, learner: Any, shown: Shown) -> None:
        """Look at an empty board."""
        self.margin[:] = 0
        self.total[:] = 0
        self.edges[:] = 1
        self.prediction[:] = 1

    def follow(self, learner: Any, shown: Shown, i: int, j: int, mistake: bool) -> None:
        """Take in the trial just played."""
        self.stale[:] = False
        for place in range(shown.depth[j] - 1 if mistake or self.every_trial else 0):
            r = shown.voters[j, place]
            weight = learner.edge(i, r)
            if weight != self.edges[i, r] or self.doubt:  # one that underflowed may change unseen
                change = weight - self.edges[i, r]
                self.edges[i, r] = self.edges[r, i] = weight
                _add_voter(self.margin[i], self.total[i], shown.sign[r], change)
                _add_voter(self.margin[r], self.total[r], shown.sign[i], change)
                self.stale[i] = self.stale[r] = True
        sign, rows, count = shown.sign[i, j], self.scratch[0], 0
        for r in range(len(self.stale)):  # listing them first spares a branch that is hard to guess
            rows[count] = r
            count += (self.edges[i, r] != 0) & (shown.sign[r, j] == 0)
        for r in rows[:count]:
            self.margin[r, j] += self.edges[i, r] * sign
            self.total[r, j] += self.edges[i, r]
        self.settle(learner, shown, j)

    def settle(self, learner: Any, shown: Shown, j: int) -> None:
        """Bring `prediction` up to date, after a trial in column j."""

    def guess(self, entry: int) -> bool:
        """The exact prediction for the entry `i * m + j`, if it is hidden."""
        return decide(self.margin.flat[entry])

    def turnout(self, i: int, j: int) -> float:
        """The weight that votes, rounded so that equal sums made in another order still tie."""
        return float(np.float32(self.total[i, j]))

    def link(self, pair: int) -> float:
        """The weight between the rows `i * n + r`."""
        return self.edges.flat[pair]


class RoundedForecast(EdgeForecast):
    """For edges that are rounded: the learner itself decides a close vote."""

    def settle(self, learner: Any, shown: Shown, j: int) -> None:
        n, m = self.margin.shape
        for r in range(n):
            for column in range(0 if self.stale[r] else j, m if self.stale[r] else j + 1):
                margin = self.margin[r, column]
                self.prediction[r, column] = decide(margin)
                if abs(margin) < self.doubt and shown.sign[r, column] == 0 and shown.depth[column]:
                    self.prediction[r, column] = learner.predict(shown, r, column)

    def guess(self, entry: int) -> bool:
        return self.prediction.flat[entry] != 0


@jit
def _add_voter(margin: np.ndarray, total: np.ndarray, signs: np.ndarray, weight: float) -> None:
    for j in range(len(signs)):
        vote = weight * signs[j]
        margin[j] += vote
        total[j] += vote * signs[j]


def turnout(total: float, margin: float) -> float:
    """The weight that votes. Where that is equal, as with probabilities, the margin decides."""
    fraction, exponent = math.frexp(total)
    return math.ldexp(round(fraction * 2**16), exponent - 16) + abs(margin) / 2**18


_turnout = jit(turnout)


@compiled
class AskedForecast(NamedTuple):
    """For any other learner: after each trial, it is asked about every hidden entry again."""

    margin: np.ndarray
    total: np.ndarray
    stale: np.ndarray
    prediction: np.ndarray

    def start(self, learner: State, shown: Shown) -> None:
        self.stale[:] = True
        n, m = self.margin.shape
        for j in range(m):
            for i in range(n):
                if shown.sign[i, j] == 0:
                    zeros, ones = learner.votes(shown, i, j)
                    self.margin[i, j], self.total[i, j] = ones - zeros, ones + zeros
                    self.prediction[i, j] = learner.predict(shown, i, j)

    def follow(self, learner: State, shown: Shown, i: int, j: int, mistake: bool) -> None:
        self.start(learner, shown)

    def guess(self, entry: int) -> bool:
        return self.prediction.flat[entry] != 0

    def turnout(self, i: int, j: int) -> float:
        return _turnout(self.total[i, j], self.margin[i, j])

    def link(self, pair: int) -> float:
        return 1.0


class FilledForecast(AskedForecast):
    """For a learner that runs in Python: `fill` asks it, so that kernels can read the answers."""

    def start(self, learner: Any, shown: Shown) -> None:
        self.stale[:] = True


def fill(forecast: Any, learner: UserState, shown: Shown, hidden: np.ndarray) -> None:
    """Write a Python learner's answers for the hidden entries: its scores, if it has them."""
    if not learner.has_scores:
        return AskedForecast.start(forecast, learner, shown)
    forecast.margin[:] = np.where(hidden, learner.scores(), 0).clip(-1e30, 1e30)
    if np.isnan(forecast.margin).any():
        raise InputError(NAN_SCORES)
    forecast.total[:], forecast.prediction[:] = abs(forecast.margin), predicts_one(forecast.margin)


Forecast = EdgeForecast | AskedForecast


def make_forecast(learner: Learner, n: int, m: int) -> Forecast:
    """Allocate the forecast that suits a learner."""
    stale, rounding = np.zeros(n, np.bool_), learner.rounding(n, m)
    if learner.edges is None:
        asked = FilledForecast if learner.runs_in_python else AskedForecast
        return asked(np.zeros((n, m)), np.zeros((n, m)), stale, np.zeros((n, m), np.int8))
    # Whole weights sum to less than 2^23, which float32 holds exactly. Rounded ones drift: a sum
    # takes up to n(m+1) additions, none of them larger than the weight of all edges.
    dtype = np.float64 if rounding else np.float32
    doubt = n * n * (rounding + 2.0**-50 * n * (m + 1)) if rounding else 0.0
    margin, total, edges = (np.zeros(shape, dtype) for shape in [(n, m), (n, m), (n, n)])
    kind = RoundedForecast if rounding else EdgeForecast
    prediction = np.zeros((n, m) if rounding else (0, 0), np.int8)
    every_trial, scratch = learner.edges.every_trial, (np.zeros(n, np.uint32),)
    return kind(margin, total, stale, edges, prediction, every_trial, doubt, scratch)
