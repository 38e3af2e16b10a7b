"""Ranking the hidden entries by a learner's scores, and by a linear rule on top of them."""

from typing import Any, NamedTuple

import numpy as np

from relenv.games.episode import hidden_entries
from relenv.games.setting import Game
from relenv.learners.trial import decide
from relenv.relations.relation import MISSING
from relenv.support.jit import compiled, jit


class Rule(NamedTuple):
    """What is added to an entry's confidence, in units of the mean confidence.

    A lean is the mean sign of some entries, times the sign of the entry in question. Each weight
    for columns follows that for rows. With every weight at 0, the rule plays the closest call.
    """

    row_lean: float = 0  # of the hidden entries
    column_lean: float = 0
    row_shown_lean: float = 0
    column_shown_lean: float = 0
    row_imbalance: float = 0  # the size of the hidden entries' lean
    column_imbalance: float = 0
    row_hidden: float = 0  # the share that is hidden
    column_hidden: float = 0
    row_started: float = 0  # whether anything is shown
    column_started: float = 0
    one: float = 0  # for a 1 over a 0
    set_up: float = 0  # how much less confidence counts where no mistake is on offer


_AT: Any = Rule._make(range(len(Rule._fields)))  # the place of each weight
_HIDDEN, _HIDDEN_SUM, _SHOWN, _SHOWN_SUM = range(4)


@compiled
class Ranking(NamedTuple):
    """Arrays of length n + m hold the rows and then the columns."""

    weights: np.ndarray  # of a `Rule`
    sign: np.ndarray  # (n, m) of the matrix as it was at the start; 0 where it is undecided
    ties: np.ndarray  # (n, m) random; of entries that rank alike, the least is taken
    tallies: np.ndarray  # (4, n + m) the hidden entries, their signs' sum, and the same if shown
    terms: np.ndarray  # (2, n + m) what the rule adds to an entry, and what it adds times its sign
    unit: np.ndarray  # (1,) the mean confidence when it was last measured
    last: np.ndarray  # (3,) a trial that is not in the tallies yet: row, column, sign or else 0

    @classmethod
    def allocate(cls, n: int, m: int) -> Ranking:
        tables = np.zeros((n, m), np.int8), np.zeros((n, m), np.float32)
        sums = np.zeros((4, n + m)), np.zeros((2, n + m))
        return cls(np.zeros(len(Rule._fields)), *tables, *sums, np.ones(1), np.zeros(3, np.int64))

    def take_in_last(self) -> None:
        i, j, sign = self.last[0], self.last[1], self.last[2]
        for at in (i, len(self.sign) + j):
            self.tallies[_HIDDEN, at] -= abs(sign)
            self.tallies[_HIDDEN_SUM, at] -= abs(sign) * self.sign[i, j]
            self.tallies[_SHOWN, at] += abs(sign)
            self.tallies[_SHOWN_SUM, at] += sign
        self.last[2] = 0

    def weigh(self) -> None:
        """Write each row's and each column's `terms`."""
        weights, tallies = self.weights, self.tallies
        for at in range(tallies.shape[1]):
            side, hidden, shown = (
                int(at >= len(self.sign)),
                tallies[_HIDDEN, at],
                tallies[_SHOWN, at],
            )
            lean = tallies[_HIDDEN_SUM, at] / (hidden + 1)
            plain = weights[_AT.row_imbalance + side] * abs(lean)
            plain += weights[_AT.row_hidden + side] * hidden / max(hidden + shown, 1)
            plain += weights[_AT.row_started + side] * (shown > 0) / 4
            signed = weights[_AT.row_lean + side] * lean + weights[_AT.one] / 8
            signed += weights[_AT.row_shown_lean + side] * tallies[_SHOWN_SUM, at] / (shown + 1)
            self.terms[0, at], self.terms[1, at] = self.unit[0] * plain, self.unit[0] * signed


def start_ranking(ranking: Ranking, game: Game, random: np.random.Generator) -> None:
    """Make a ranking ready for a game that has just begun."""
    ranking.sign[:] = np.where(game.matrix == MISSING, 0, 2 * game.matrix - 1)
    hidden = hidden_entries(game)
    ranking.tallies[:], ranking.unit[:], ranking.last[:] = 0, 1, 0
    for place, values in (_HIDDEN, hidden), (_HIDDEN_SUM, ranking.sign):
        ranking.tallies[place] = np.concatenate([values.sum(axis=1), values.sum(axis=0)])
    random.random(dtype=np.float32, out=ranking.ties)


@jit
def best_action(ranking: Ranking, game: Game, scores: np.ndarray) -> int:
    """The action that ranks first: a mistake if there is one. It is -1 if a score is NaN."""
    ranking.take_in_last()
    ranking.weigh()
    (n, m), terms, soften = scores.shape, ranking.terms, 1 - ranking.weights[_AT.set_up]
    least, tie, action, is_mistake, total, count = np.inf, np.inf, -1, False, 0.0, 0
    for i in range(n):
        for j in range(m if ranking.tallies[_HIDDEN, i] else 0):
            score = scores[i, j]
            guess, size = int(decide(score)), min(abs(score), 1e100)
            wrong = game.allows(i, j, 1 - guess)
            hidden = wrong | game.allows(i, j, guess)
            total, count = total + (abs(score) if hidden else 0.0), count + hidden
            key = terms[0, i] + terms[0, n + j] + (size if wrong else size * soften)
            key += (terms[1, i] + terms[1, n + j]) * ranking.sign[i, j]
            first = wrong & (not is_mistake)
            rivals = hidden & (wrong == is_mistake) & (key <= least)
            if first | rivals and (first or key < least or ranking.ties[i, j] < tie):
                least, tie, is_mistake = key, ranking.ties[i, j], wrong
                action = game.encode(i, j, guess ^ wrong)
    if 0 < total < np.inf:
        ranking.unit[0] = total / count
    return action if total == total else -1
