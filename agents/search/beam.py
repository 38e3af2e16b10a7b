"""Beam search for a plan, in a few passes over the columns, for a learner with edges.

Within a column each pair of rows meets once, so the weights stand still while a column is planned.
A beam finds its best next entries: a mistake is worth 1, less its cost at the going price. The
price rises from column to column, and in a last pass any mistake is worth having.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from relenv.games.setting import Setting
from relenv.learners.trial import decide
from relenv.relations.relation import Types
from relenv.support.jit import bind, compiled, jit
from relenv.support.rng import Rng, word

from .costs import EdgeCosts, edge_costs
from .plan import MISTAKE, SETUP, Plan, Position, as_move, make_position

_SETUP_COST = 0.04
_PATIENCE = 3  # entries past the best plan so far
_CLEARANCE = 30  # the last pass's price, over the one before it
_TIE_BREAK = 0.01 / 2**16


class BeamSettings(NamedTuple):
    """Prices are in weight for one mistake. The last two fields shape a matrix that is free."""

    first_price: float
    last_price: float
    passes: int = 3
    ones: int = 1  # the types that have a 1 in a mixed column
    mixed: float = 1.0  # the share of such columns; the rest are all 0

    @classmethod
    def guess(cls, setting: Setting, weight: int, mistakes: int) -> BeamSettings:
        """For a game in which about so much cross weight buys so many mistakes."""
        cost, k = weight / mistakes, setting.k
        column_cost = 1 + 1.5 * (k - 1)  # of a 1, and of a second mistake for each other type
        ones = max(math.isqrt(k - 1), 1)
        return cls(cost, 4 * cost, ones=ones, mixed=weight / (setting.m * column_cost))

    def varied(self, random: np.random.Generator, k: int) -> BeamSettings:
        first, last, mixed = np.exp(random.normal(0, (0.25, 0.25, 0.15)))
        passes, ones = random.choice([-1, 0, 0, 1], 2).tolist()
        return BeamSettings(
            self.first_price * first,
            self.last_price * last,
            min(max(self.passes + passes, 1), 6),
            min(max(self.ones + ones * max(self.ones // 2, 1), 1), max(k // 2, 1)),
            self.mixed * mixed,
        )


@compiled
class Beam(NamedTuple):
    """Plans for one column. Each set of rows has one slot, which the best plan for it takes.

    Arrays that begin with 2 hold the plans of this length and of the next, in turns.
    """

    costs: EdgeCosts
    rate: np.ndarray  # (1,) one over the price
    rng: Rng
    sign: np.ndarray  # (n,) of the column's entries
    row_key: np.ndarray  # (n,) random words, whose sums tell sets of rows apart
    support: np.ndarray  # (2, width, n) the margin for each row's true bit
    cost: np.ndarray  # (2, width, n) of showing each row; infinite if it cannot be shown
    key: np.ndarray  # (2, width)
    worth: np.ndarray  # (2, width) minus infinity in an empty slot
    parent: np.ndarray  # (n, width) by length: the slot of the plan without its last row
    row: np.ndarray  # (n, width) and that row
    moves: np.ndarray  # the plan so far
    length: np.ndarray  # (1,)

    def open_column(self, learner: Any, position: Position, j: int) -> None:
        """Hold the empty plan alone."""
        for i in range(len(self.sign)):
            self.sign[i] = 2 * position.bit_for(i, j, MISTAKE, 1) - 1
            self.row_key[i] = word(self.rng)
            self.support[0, 0, i] = 0
            self.cost[0, 0, i] = 0 if position.hides(i, j) else np.inf
        self.worth[0] = -np.inf
        self.worth[0, 0] = 0
        for r in position.shown.voters[j, : position.shown.depth[j]]:
            self.add_voter(learner, position.types, r, 0, 0, 0, 0)

    def add_voter(
        self, learner: Any, types: Types, r: int, side: int, slot: int, to: int, new: int
    ) -> None:
        support, cost = self.support[side, slot], self.cost[side, slot]
        new_support, new_cost, sign = self.support[to, new], self.cost[to, new], self.sign
        loss, gain = np.float32(self.costs.loss), np.float32(-self.costs.gain)
        own_sign, own_type = sign[r], types[r]
        for i in range(len(sign)):
            weight, agreement = np.float32(learner.edge(r, i)), sign[i] * own_sign
            used = weight * (gain if agreement > 0 else loss)
            new_support[i] = support[i] + weight * agreement
            new_cost[i] = cost[i] + (used if types[i] != own_type else np.float32(0))
        new_cost[r] = np.inf

    def lengthen(self, learner: Any, types: Types, depth: int) -> int:
        """Add one row to the plans of `depth` rows. Returns the best new slot."""
        side, to, width = depth & 1, ~depth & 1, self.worth.shape[1]
        worth, parent, row, rate = self.worth[to], self.parent[depth], self.row[depth], self.rate[0]
        worth[:] = -np.inf
        for slot in range(width):
            base, base_key = self.worth[side, slot], self.key[side, slot]
            if base == -np.inf:
                continue
            support, cost = self.support[side, slot], self.cost[side, slot]
            for i in range(len(cost)):
                if cost[i] == np.inf:
                    continue
                mistake = decide(support[i] * self.sign[i]) != (self.sign[i] > 0)
                paid = rate * cost[i] * (mistake | self.costs.every_trial)
                key = base_key + self.row_key[i]
                value = base + mistake * (1 + _SETUP_COST) - _SETUP_COST - paid
                value -= _TIE_BREAK * np.int64(key >> np.uint64(48))
                new = key & np.uint64(width - 1)
                if value > worth[new]:
                    worth[new], parent[new], row[new] = value, slot, i
        best = 0
        for new in range(width):
            if worth[new] > -np.inf:
                self.key[to, new] = self.key[side, parent[new]] + self.row_key[row[new]]
                self.add_voter(learner, types, row[new], side, parent[new], to, new)
                best = new if worth[new] > worth[best] else best
        return best


class BeamSearch:
    """Makes a plan, one column at a time. `width` is a power of two."""

    def __init__(
        self, setting: Setting, types: Types, settings: BeamSettings, width: int, rng: Rng
    ) -> None:
        n, m, self.types = setting.n, setting.m, types
        learner, edges = setting.learner.state(n, m), setting.learner.edges
        assert edges is not None
        self.templates = _templates(setting, settings, rng) if setting.adaptive else None
        self.beam = Beam(
            edge_costs(edges, 1.0),
            rate=np.zeros(1),
            rng=rng,
            sign=np.zeros(n, np.float32),
            row_key=np.zeros(n, np.uint64),
            support=np.zeros((2, width, n), np.float32),
            cost=np.zeros((2, width, n), np.float32),
            key=np.zeros((2, width), np.uint64),
            worth=np.zeros((2, width)),
            parent=np.zeros((n, width), np.uint16),
            row=np.zeros((n, width), np.uint16),
            moves=np.zeros(n * m, np.int64),
            length=np.zeros(1, np.int64),
        )
        position = make_position(setting, self.types, self.templates)
        self.extend, self.step = bind(_extend, learner, position, self.beam, 0), 0
        rising = np.geomspace(settings.first_price, settings.last_price, settings.passes * m)
        self.prices = np.append(rising, np.full(m, settings.last_price * _CLEARANCE))

    def advance(self) -> bool:
        """Plan the next column. Returns whether there are more to plan."""
        self.beam.rate[0] = 1 / self.prices[self.step]
        self.extend(self.step)
        self.step += 1
        return self.step < len(self.prices)

    def plan(self) -> Plan:
        return Plan(self.beam.moves[: self.beam.length[0]].copy(), self.types, self.templates)


def _templates(setting: Setting, settings: BeamSettings, rng: Rng) -> np.ndarray:
    """Signs for each type, with the 1s dealt to the types in turn and reshuffled after each lap."""
    k, ones, columns = setting.k, settings.ones, np.arange(setting.m)
    laps = columns // -(-k // ones)
    seats = np.random.default_rng(word(rng)).random((k, laps[-1] + 1)).argsort(axis=0)
    dealt = (seats[:, laps] + columns * ones) % k < ones
    return np.where(dealt & (columns < round(settings.mixed * setting.m)), 1, -1).astype(
        np.int16, "C"
    )


@jit
def _extend(learner: Any, position: Position, beam: Beam, step: int) -> None:
    """Plan the column whose turn it is, and play the plan."""
    n, m = position.shown.sign.shape
    j = step % m
    if step == 0:
        position.restart(learner)
    beam.open_column(learner, position, j)
    best, best_slot, rows, depth = 0.0, 0, 0, 0
    while depth < min(rows + _PATIENCE, n):
        slot = beam.lengthen(learner, position.types, depth)
        depth += 1
        if beam.worth[depth & 1, slot] > best:
            best, best_slot, rows = beam.worth[depth & 1, slot], slot, depth
    plan = beam.moves[beam.length[0] : beam.length[0] + rows]
    for depth in range(rows - 1, -1, -1):
        plan[depth], best_slot = beam.row[depth, best_slot], beam.parent[depth, best_slot]
    for depth in range(rows):
        mistake = position.make(learner, as_move(plan[depth], j, MISTAKE))
        plan[depth] = as_move(plan[depth], j, MISTAKE if mistake else SETUP)
    beam.length[0] += rows
