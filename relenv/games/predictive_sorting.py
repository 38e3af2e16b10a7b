"""Predictive sorting: halving predicts matches between teams that have a hidden ranking."""

from math import comb, factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bounds import Bound, Bounds
from ..support.checks import check_int
from ..support.jit import jit
from .lecture import LECTURE

MAX_TEAMS = 20  # 21! does not fit in 64 bits


class Match(NamedTuple):
    """One match, with the number of rankings that still fit after it.

    The learner is asked about the lower-numbered team: `prediction` is 1 if it expects that to win.
    """

    winner: int
    loser: int
    prediction: int
    rankings: int

    @property
    def mistake(self) -> bool:
        return self.prediction != (self.winner < self.loser)


class PredictiveSorting:
    """Halving over rankings: predict as most of the rankings that fit the results so far do.

    An action is `winner * teams + loser`. It is legal if the two have not met and some ranking
    fits it. `ahead[i, j]` counts the rankings that fit and put i before j. `table[:, i, j]`
    holds their share, whether i beating j would be a mistake, and whether that has happened.
    """

    def __init__(self, teams: int) -> None:
        self.teams = check_int("teams", teams, 2, MAX_TEAMS)
        self.reset()

    def reset(self) -> None:
        self._lost_to = np.zeros(self.teams, np.int64)
        self.rankings, self.mistakes = factorial(self.teams), 0
        self.ahead = np.full((self.teams, self.teams), self.rankings // 2, np.int64)
        self.ahead.flat[:: self.teams + 1] = 0
        self.history: list[Match] = []
        self._update(recount=False)

    @property
    def beat(self) -> NDArray[np.bool_]:
        """Whether i has beaten j."""
        return self.table[2] == 1

    def legal(self) -> NDArray[np.bool_]:
        return self._legal.copy()

    def upsets(self) -> NDArray[np.bool_]:
        """Whether i beating j would be a mistake. A tie predicts the lower-numbered team."""
        return self.table[1] == 1

    def play(self, action: int) -> Match:
        winner, loser = divmod(action, self.teams)
        is_upset, fitting = self.table.item(1, winner, loser) == 1, self.ahead.item(action)
        self._lost_to[loser] |= 1 << winner
        self._update(recount=fitting < self.rankings)
        self.rankings, self.mistakes = fitting, self.mistakes + is_upset
        self.history.append(Match(winner, loser, int(winner < loser) ^ is_upset, fitting))
        return self.history[-1]

    def _update(self, recount: bool) -> None:
        teams = self.teams
        if recount:
            self.ahead = np.zeros((teams, teams), np.int64)
        sets = np.zeros((2, 1 << teams if recount else 0), np.int64)
        self.table = np.empty((3, teams, teams), np.float32)
        self._legal = np.empty(teams * teams, np.bool_)
        _describe(self._lost_to, sets, self.ahead, self.table, self._legal)

    def bounds(self) -> Bounds:
        halvings = factorial(self.teams).bit_length() - 1
        return Bounds.of(
            [
                Bound("halving", halvings, f"{LECTURE}: lg(teams!)"),
                Bound("matches", comb(self.teams, 2), "one mistake for each match"),
            ]
        )


@jit
def _describe(
    lost_to: np.ndarray, sets: np.ndarray, ahead: np.ndarray, table: np.ndarray, legal: np.ndarray
) -> None:
    """Fill `table` and `legal`, and first `ahead` if `sets` has room to count in."""
    teams = len(lost_to)
    if sets.size:
        _count_ahead(lost_to, sets[0], sets[1], ahead)
    for i in range(teams):
        for j in range(teams):
            table[0, i, j] = ahead[i, j] / (ahead[0, 1] + ahead[1, 0])
            table[1, i, j] = ahead[j, i] - ahead[i, j] >= (i <= j)
            table[2, i, j] = played = lost_to[j] >> i & 1
            legal[i * teams + j] = ahead[i, j] > 0 and not played


@jit
def _count_ahead(
    lost_to: np.ndarray, heads: np.ndarray, tails: np.ndarray, ahead: np.ndarray
) -> None:
    """Count the rankings with i before j, given for each team the set of teams that it lost to.

    The last three arrays come zeroed. `heads` receives the ways to rank each set of teams in the
    top places, and `tails` the ways to rank all the others below it.
    """
    teams = len(lost_to)
    everyone = (1 << teams) - 1
    heads[0] = tails[everyone] = 1
    for top in range(everyone):
        if heads[top]:
            for j in range(teams):
                if not top >> j & 1 and top & lost_to[j] == lost_to[j]:
                    heads[top | 1 << j] += heads[top]
    for top in range(everyone - 1, -1, -1):
        if heads[top]:
            for j in range(teams):
                if not top >> j & 1 and top & lost_to[j] == lost_to[j]:
                    tails[top] += tails[top | 1 << j]
                    with_j_next = heads[top] * tails[top | 1 << j]
                    for i in range(teams):
                        ahead[i, j] += with_j_next * (top >> i & 1)
