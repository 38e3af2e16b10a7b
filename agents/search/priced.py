"""Playing the cheapest mistake, again and again, against a learner with edges.

An entry's price starts from the certificate's progress (docs/theory.md): the margin that its
mistake wastes, and the weight that it moves onto edges between similar rows. `Prices` adds what the
entry is worth while it stays hidden. Nothing here assumes that the rows fall into a few types.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from relenv.games.setting import Setting
from relenv.learners.trial import decide
from relenv.relations.partitions import as_signs
from relenv.support.jit import compiled, jit, routine
from relenv.support.rng import Rng, word

from .plan import MISTAKE, SETUP, Position, as_move, make_position

_NEVER = np.float32(1e9)  # the price of an entry that cannot be a mistake
_TIE = 1e-10  # for weights that are rounded
_ONE, _TINY = np.float32(1), np.float32(1e-20)


class Prices(NamedTuple):
    """The terms of a price. Each is in steps from a sensible size, so that one tuner fits all."""

    progress: float  # the logarithm of the targets' scale
    reach: float  # the logarithm of how fast similarity falls with distance
    against: float  # how much of the progress a disagreeing voter gives back
    voters: float  # for each voter
    total: float  # for each unit of voting weight
    similar: float  # for weight that agrees and is between similar rows
    root_for: float  # for the root of each agreeing voter's weight
    root_against: float
    root_margin: float
    hidden_for: float  # for the weight of the hidden rows that agree
    hidden_against: float
    wealth: float  # for the row's weight with rows unlike it
    one: float  # for a 1 over a 0
    column_lean: float  # for the bit that most of the column's hidden entries have
    row_lean: float
    row_hidden: float  # for the share of the row that is hidden
    set_up: float  # the logarithm of the charge for a mistake that needs set-ups
    hopeless: float  # in choosing a set-up: for one that is far from being a mistake itself
    dear: float  # and for one whose own price is high


# Where tuning may start: a guess, and what did best on generated matrices at beta 0 and at 1/4.
_STARTS = {
    "progress": (0, 0.3, -0.2),
    "reach": (0, 0.4, -2),
    "against": (1, -0.5, 0.7),
    "voters": (1, 0, 2.8),
    "total": (0, 6.8, -1.3),
    "similar": (0, 2.8, 1.1),
    "root_for": (-1, -0.3, -2.3),
    "root_against": (1, 4.4, 3),
    "root_margin": (1, -0.3, 4.7),
    "hidden_for": (1, 4.8, 1.3),
    "hidden_against": (-1, -2, -1.1),
    "wealth": (-1, -0.5, -1.3),
    "one": (0, -2.5, -0.8),
    "column_lean": (1, -1.9, 0),
    "row_lean": (0, 0.3, -0.2),
    "row_hidden": (0, -3.6, -3.2),
    "set_up": (1, 1.8, 1),
    "hopeless": (1, 1, 2),
    "dear": (0, 0, 0.5),
}


class Terms(NamedTuple):
    """`Prices` in units of weight, for one matrix."""

    progress_for: float
    progress_against: float
    voters: float
    total: float
    similar: float
    root_for: float
    root_against: float
    root_margin: float
    hidden_for: float
    hidden_against: float
    wealth: float
    column_lean: float
    row_lean: float
    row_hidden: float
    set_up: float
    hopeless: float
    dear: float


class Changes(NamedTuple):
    """What new weights on one row's edges add to the sums, by the row at the other end."""

    weight: np.ndarray
    voter_mean: np.ndarray  # to the price of an entry on which one end votes
    voter_lead: np.ndarray  # added to that if the voter agrees, and taken off if not
    wealth: np.ndarray  # to the price of every entry


@compiled
class Market(NamedTuple):
    """Every entry's price, kept up to date trial by trial. Entries are laid out (m, n)."""

    sign: np.ndarray  # of the matrix
    seen: np.ndarray  # the same where the entry is shown, else 0
    support: np.ndarray  # the margin for the true bit
    opposition: np.ndarray  # the weight of the hidden rows that have the other bit
    price: np.ndarray  # the terms that are sums
    similarity: np.ndarray  # (n, n) from 0 to 1
    edges: np.ndarray  # (n, n) the weights that the sums were made with
    column_lean: np.ndarray  # (m,) the mean sign of the hidden entries
    changes: Changes
    keys: np.ndarray  # (n,) scratch
    tie: Any  # a margin within this of 0 counts as 0

    def open(self, learner: Any, position: Position, terms: Terms) -> None:
        """Price a position. `price` comes with the terms that never change, and the rest with 0."""
        m, n = self.sign.shape
        for j in range(m):
            for i in range(n):
                self.seen[j, i] = position.shown.sign[i, j]
                self.price[j, i] += 0 if position.hides(i, j) else 2 * _NEVER
            self.lean_column(terms, j)
        for i in range(n):
            for j in range(m):
                if position.hides(i, j):
                    self.count_in_row(terms, i, j, 1)
            for r in range(i):
                self.reweigh(terms, i, r, learner.edge(i, r), 1)
            _apply_changes(self, terms, i)

    def follow(self, learner: Any, position: Position, terms: Terms, i: int, j: int) -> None:
        """Take in the trial of entry (i, j)."""
        changed = False
        for r in position.shown.voters[j, : position.shown.depth[j] - 1]:
            if learner.edge(i, r) != self.edges[i, r]:
                self.reweigh(terms, i, r, learner.edge(i, r), 0)
                changed = True
        if changed:
            _apply_changes(self, terms, i)
        sign = self.seen[j, i] = self.sign[j, i]
        for r in range(len(self.edges)):
            weight, agrees = self.edges[i, r], self.sign[j, r] == sign
            change = self.as_voter(terms, i, r, agrees, weight, np.sqrt(np.float32(weight)), 1)
            hidden = terms.hidden_for if agrees else terms.hidden_against
            self.price[j, r] += change - np.float32(weight) * hidden
            self.support[j, r] += weight if agrees else -weight
            self.opposition[j, r] -= weight - weight if agrees else weight
        self.price[j, i] = 2 * _NEVER
        self.count_in_row(terms, i, j, -1)
        self.lean_column(terms, j)

    def as_voter(
        self, terms: Terms, i: int, r: int, agrees: bool, weight: float, root: float, count: int
    ) -> Any:
        """What `count` voters r, with that weight and that root of it, add to a price in row i."""
        similarity = self.similarity[i, r]
        fixed = similarity * (terms.progress_for if agrees else terms.progress_against)
        linear = terms.total + terms.similar * similarity * np.float32(agrees)
        rooted = root * (terms.root_for if agrees else terms.root_against)
        return np.float32(count) * (fixed + terms.voters) + np.float32(weight) * linear + rooted

    def reweigh(self, terms: Terms, i: int, r: int, weight: float, count: int) -> None:
        """Give an edge a new weight, and note that in `changes`. `count` is 1 for a new edge."""
        old, changes = self.edges[i, r], self.changes
        self.edges[i, r] = self.edges[r, i] = weight
        change, root = weight - old, np.sqrt(np.float32(weight)) - np.sqrt(np.float32(old))
        changes.weight[r] = change
        agreeing = self.as_voter(terms, i, r, True, change, root, count)
        changes.voter_lead[r] = (
            agreeing - self.as_voter(terms, i, r, False, change, root, count)
        ) / 2
        changes.voter_mean[r] = agreeing - changes.voter_lead[r]
        changes.wealth[r] = change * terms.wealth * (1 - self.similarity[i, r])

    def count_in_row(self, terms: Terms, i: int, j: int, count: int) -> None:
        """Add hidden entry (i, j) to its row's terms, or with a count of -1 take it out."""
        lean, hidden = count * terms.row_lean * self.sign[j, i], count * terms.row_hidden
        for column in range(len(self.sign)):
            self.price[column, i] += hidden + lean * self.sign[column, i]

    def lean_column(self, terms: Terms, j: int) -> None:
        total, count, sign, seen = np.int32(0), 0, self.sign[j], self.seen[j]
        for i in range(len(sign)):
            total += np.int32(sign[i] - seen[i])
            count += sign[i] != seen[i]
        change = total / (count + 1) - self.column_lean[j]
        self.column_lean[j] += change
        for i in range(len(sign)):
            self.price[j, i] += np.float32(terms.column_lean * change) * sign[i]

    def is_mistake(self, support: float, sign: float) -> bool:
        return decide(support * sign + self.tie) != (sign > 0)

    def cheapest(self, terms: Terms) -> tuple[int, int]:
        """The cheapest entry that can be made a mistake, or (-1, -1) if none can."""
        best, row, column, keys = _NEVER, -1, -1, self.keys
        for j in range(len(self.sign)):
            sign, price, cheaper = self.sign[j], self.price[j], np.int32(0)
            support, opposition = self.support[j], self.opposition[j]
            for i in range(len(sign)):
                size = np.float32(abs(support[i]))
                now = price[i] + size + terms.root_margin * np.sqrt(size)
                later = price[i] + terms.set_up * (_ONE + size / np.float32(opposition[i] + _TINY))
                later = later if self.is_mistake(support[i] - opposition[i], sign[i]) else _NEVER
                keys[i] = key = now if self.is_mistake(support[i], sign[i]) else later
                cheaper |= np.int32(key < best)
            for i in range(len(sign) if cheaper else 0):
                if keys[i] < best:
                    best, row, column = keys[i], i, j
        return row, column

    def set_up_for(self, terms: Terms, i: int, j: int) -> int:
        """The hidden row to show so that (i, j) nears a mistake: just heavy enough, if any is."""
        best, row, sign, support = np.inf, i, self.sign[j], self.support[j]
        for r in range(len(sign)):
            if self.seen[j, r] == 0 and sign[r] == -sign[i] and self.edges[i, r]:
                left = support[i] - self.edges[i, r]
                key = -left if self.is_mistake(left, sign[i]) else left + terms.set_up
                key -= terms.hopeless * support[r] + terms.dear * self.price[j, r]
                if key < best:
                    best, row = key, r
        return row


@routine
def _apply_changes(market: Market, terms: Terms, i: int) -> None:
    """Add `market.changes`, which are of row i's edges, to the sums at both ends. Then zero it.

    The loops are many and simple, so that each is vectorised.
    """
    weight, voter_mean, voter_lead, wealth = market.changes
    hidden_mean = (terms.hidden_for + terms.hidden_against) / (_ONE + _ONE)
    hidden_lead = terms.hidden_for - hidden_mean
    for j in range(len(market.sign)):
        sign, seen, price = market.sign[j], market.seen[j], market.price[j]
        support, opposition, own = market.support[j], market.opposition[j], sign[i]
        if seen[i]:
            for r in range(len(sign)):
                price[r] += wealth[r] + voter_mean[r] + voter_lead[r] * own * sign[r]
            for r in range(len(sign)):
                support[r] += weight[r] * own * sign[r]
        elif own:
            paid, margin, opposed = _TINY, weight[i], weight[i]
            for r in range(len(sign)):
                hidden = sign[r] - seen[r]
                paid += wealth[r] + voter_mean[r] * abs(seen[r]) + voter_lead[r] * own * seen[r]
                paid += np.float32(weight[r]) * (
                    hidden_mean * abs(hidden) + hidden_lead * own * hidden
                )
                margin += weight[r] * own * seen[r]
                opposed += weight[r] * np.float32(own * hidden < 0)
            for r in range(len(sign)):
                price[r] += wealth[r] + np.float32(weight[r]) * (
                    hidden_mean + hidden_lead * own * sign[r]
                )
            for r in range(len(sign)):
                opposition[r] += weight[r] * np.float32(own * sign[r] < 0)
            price[i], support[i], opposition[i] = (
                price[i] + paid,
                support[i] + margin,
                opposition[i] + opposed,
            )
        else:  # row i has no entry here
            for r in range(len(sign)):
                price[r] += wealth[r]
    for r in range(len(weight)):
        weight[r] = voter_mean[r] = voter_lead[r] = wealth[r] = 0


class PricedGames:
    """Plays games on one matrix by given prices. It is one of the tuner's `Games`."""

    starts, trials_per_iteration = np.transpose([_STARTS[name] for name in Prices._fields]), 4

    def __init__(self, setting: Setting, rng: Rng) -> None:
        assert setting.relation is not None and setting.relation.types is not None
        self.setting = setting
        self.random = np.random.default_rng(word(rng))
        self.sign = as_signs(setting.relation.matrix).T.astype(np.float32, "C")
        self.distance = (abs(self.sign).T @ abs(self.sign) - self.sign.T @ self.sign) / 2
        self.learner = setting.learner.state(setting.n, setting.m)
        self.position = make_position(setting, setting.relation.types)
        self.moves = np.zeros(self.sign.size, np.int64)
        self.counts = np.zeros(2, np.int64)  # the moves and the mistakes so far

    def begin(self, weights: np.ndarray, opening: np.ndarray) -> None:
        prices, (m, n) = Prices(*weights), self.sign.shape
        similarity = np.exp(self.distance * np.float32(-math.exp(prices.reach / 2)))
        np.fill_diagonal(similarity, 0)
        unit = 0.15 * n / m  # about what a mistake costs
        self.terms = self._terms(prices, unit, max(float(similarity.mean()), 1 / n**2))
        price = self.random.random((m, n), np.float32) * 0.02 + 0.3 * unit * prices.one * self.sign
        rounding = self.setting.learner.rounding(n, m)
        exact = np.float64 if rounding else np.float32
        self.market = Market(
            self.sign,
            np.zeros_like(self.sign),
            np.zeros((m, n), exact),
            np.zeros((m, n), exact),
            price.astype(np.float32),
            similarity,
            np.zeros((n, n), exact),
            np.zeros(m),
            Changes(np.zeros(n, exact), *np.zeros((3, n), np.float32)),
            np.zeros(n, np.float32),
            exact(_TIE if rounding else 0),
        )
        self.moves[: len(opening)], self.counts[:] = opening, (len(opening), 0)
        self.advance(0)

    def advance(self, trials: int) -> int:
        state = self.learner, self.position, self.market, self.terms
        return _advance(*state, self.moves, self.counts, trials)

    def result(self) -> tuple[np.ndarray, int]:
        return self.moves[: self.counts[0]].copy(), int(self.counts[1])

    def _terms(self, prices: Prices, unit: float, mean_similarity: float) -> Terms:
        edges, (m, n) = self.setting.learner.edges, self.sign.shape
        assert edges is not None
        target = 0.5 * math.exp(prices.progress) / mean_similarity
        loss = -math.log(max(edges.wrong, 0.05))
        terms = Terms(
            progress_for=target * math.log(max(edges.right, 1.2)),
            progress_against=-target * loss * (1 + 0.4 * prices.against),
            voters=0.05 * prices.voters,
            total=0.1 + 0.1 * prices.total,
            similar=0.5 * prices.similar,
            root_for=0.1 * prices.root_for,
            root_against=0.1 * prices.root_against,
            root_margin=0.3 * prices.root_margin,
            hidden_for=0.04 * prices.hidden_for,
            hidden_against=0.04 * prices.hidden_against,
            wealth=unit * prices.wealth / n,
            column_lean=unit * prices.column_lean,
            row_lean=unit * prices.row_lean / m,
            row_hidden=unit * prices.row_hidden / m,
            set_up=(3 + 10 * unit) * math.exp(prices.set_up),
            hopeless=0.3 * prices.hopeless,
            dear=0.3 * prices.dear,
        )
        return Terms._make(map(np.float32, terms))


@jit
def _advance(
    learner: Any,
    position: Position,
    market: Market,
    terms: Terms,
    moves: np.ndarray,
    counts: np.ndarray,
    trials: int,
) -> int:
    """With 0 trials, play the moves that are there and price that position. Else add to them."""
    if trials == 0:
        position.restart(learner)
        for move in moves[: counts[0]]:
            counts[1] += position.make(learner, move)
        market.open(learner, position, terms)
    for played in range(trials):
        i, j = market.cheapest(terms)
        if i < 0:
            return played
        if not market.is_mistake(market.support[j, i], market.sign[j, i]):
            i = market.set_up_for(terms, i, j)
        mistake = position.make(learner, as_move(i, j, MISTAKE))
        market.follow(learner, position, terms, i, j)
        moves[counts[0]] = as_move(i, j, MISTAKE if mistake else SETUP)
        counts[0] += 1
        counts[1] += mistake
    return trials
