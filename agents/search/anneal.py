"""Simulated annealing on a plan, for any learner.

A cursor sweeps along the plan with the game played up to it. Each iteration edits the moves ahead
of the cursor and replays only those. A mistake that no longer is one is dropped, or stays as a
set-up entry. The replay stops once the edited plan has fallen too far behind to be accepted.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from relenv.games.setting import Setting
from relenv.learners import State
from relenv.learners.trial import decide
from relenv.support.jit import assign, compiled, jit
from relenv.support.rng import Rng, below, uniform

from .costs import Costs, NoCosts, edge_costs
from .plan import MISTAKE, NOISY, SETUP, Plan, Position, as_move, make_position, parts

INSERT, REPLACE, DELETE, DELAY, ADVANCE, SET_UP, SWAP, DELAY_COLUMN, PROVOKE = range(9)
_ROWS_TRIED = 8  # in looking for a cheap mistake
_LATE_ROWS, _LATE_ENTRIES = 32, 256  # and for one at the end of the plan
_NOTHING = -1


class Style(NamedTuple):
    """How a round of annealing moves."""

    edits: np.ndarray  # drawn uniformly
    set_up_cost: float


LEAN = Style(np.repeat(np.arange(9), [8, 12, 4, 1, 1, 4, 2, 1, 4]), 0.01)
# Slower, but the entries that it keeps in the plan find the games that need many set-ups.
FULL = Style(np.repeat(np.arange(9), [4, 4, 1, 8, 8, 4, 12, 1, 2]), -0.03)


@compiled
class Chain(NamedTuple):
    """The current plan, an edited copy and the best so far. The last fields hold one number."""

    cursor: Position  # after `at` moves of the current plan
    probe: Position
    costs: Costs
    style: Style
    rng: Rng
    moves: np.ndarray
    worth: np.ndarray  # [t] of the first t moves: their mistakes, less what they cost
    edited: np.ndarray
    edited_worth: np.ndarray
    best_moves: np.ndarray
    best_length: np.ndarray
    best: np.ndarray  # its mistakes
    length: np.ndarray
    at: np.ndarray
    made: np.ndarray  # the mistakes before the cursor

    def sweep(self, learner: State) -> None:
        """Move the cursor on, and from the end back to the start."""
        if self.at[0] < self.length[0]:
            self.made[0] += self.cursor.make(learner, self.moves[self.at[0]])
            self.at[0] += 1
        else:
            self.cursor.restart(learner)
            self.at[0] = self.made[0] = 0

    def cheap_mistake(self, learner: State, j: int, but: int) -> int:
        """The cheapest mistake on offer at the cursor among a few rows of column j."""
        position, n = self.cursor, len(self.cursor.types)
        noisy = position.rule.limit > 0 and below(self.rng, 4) == 0
        kind, move, least = MISTAKE | NOISY * noisy, _NOTHING, np.inf
        for _ in range(min(_ROWS_TRIED, n)):
            i = below(self.rng, n)
            if i != but and position.hides(i, j):
                prediction = learner.predict(position.shown, i, j)
                if position.bit_for(i, j, kind, prediction) != prediction:
                    cost = self.costs.cost_of(learner, position, i, j, 1 - prediction, True)
                    if cost < least:
                        move, least = as_move(i, j, kind), cost
        return move

    def provoke(self, learner: State, i: int, j: int) -> int:
        """Write the set-ups that would make an entry a mistake, then it. Returns how many moves.

        One set-up alone often gains nothing, so single edits seldom find these.
        """
        position, moves, n = self.cursor, self.edited[self.at[0] :], len(self.cursor.types)
        if not position.hides(i, j):
            return 0
        bit = position.bit_for(i, j, MISTAKE, learner.predict(position.shown, i, j))
        zeros, ones = learner.votes(position.shown, i, j)
        margin, count, r = ones - zeros, 0, below(self.rng, n)
        for _ in range(n):
            if decide(margin) != bit:
                moves[count] = as_move(i, j, MISTAKE)
                return count + 1
            r = r + 1 if r + 1 < n else 0
            weight = self.costs.pull(learner, i, r)
            if (
                weight
                and r != i
                and position.hides(r, j)
                and position.bit_for(r, j, SETUP, bit) != bit
            ):
                moves[count] = as_move(r, j, SETUP)
                margin, count = margin + weight * (1 - 2 * bit), count + 1
        return 0

    def edit(self, learner: State) -> tuple[int, int]:
        """Write a changed plan from the cursor on. Returns its length and its last changed step.

        The length is `_NOTHING` where the edit that was drawn does not apply.
        """
        at, length, moves, edited, rng = (
            self.at[0], self.length[0], self.moves, self.edited, self.rng
        )  # fmt: skip
        n, m = self.cursor.shown.sign.shape
        edit = self.style.edits[below(rng, len(self.style.edits))]
        if edit == PROVOKE:
            added = self.provoke(learner, below(rng, n), below(rng, m))
            _copy(edited[at + added :], moves[at : length if added else at])
            return length + added if added else _NOTHING, at + added - 1
        if edit in (INSERT, SET_UP) or at == length:
            # Columns that already have many mistakes are the likeliest to offer another.
            _, j, kind = parts(moves[below(rng, length)])
            if kind == SETUP or below(rng, 4) == 0:
                j = below(rng, m)
            if edit == SET_UP:
                new = as_move(below(rng, n), j, SETUP)
            else:
                new = self.cheap_mistake(learner, j, _NOTHING)
            if new == _NOTHING or not self.cursor.hides(parts(new)[0], j):
                return _NOTHING, at
            edited[at] = new
            _copy(edited[at + 1 :], moves[at:length])
            return length + 1, at
        if edit == DELETE:
            _copy(edited[at:], moves[at + 1 : length])
            return length - 1, at
        old, j, far = moves[at], parts(moves[at])[1], at + below(rng, length - at)
        _copy(edited[at:], moves[at:length])
        if edit == REPLACE:
            new = edited[at] = self.cheap_mistake(learner, j, parts(old)[0])
            for step in range(at + 1, length):
                if parts(moves[step])[:2] == parts(new)[:2]:
                    edited[step] = old
            return _NOTHING if new == _NOTHING else length, at
        if edit == SWAP:
            far = at + 1
            while far < length and (parts(moves[far])[1] != j or below(rng, 2)):
                far += 1
            if far == length:
                return _NOTHING, at
            edited[at], edited[far] = moves[far], old
        elif edit == ADVANCE:
            edited[at] = moves[far]
            _copy(edited[at + 1 :], moves[at:far])
        elif edit == DELAY:
            edited[far] = old
            _copy(edited[at:], moves[at + 1 : far + 1])
        else:
            place = at
            for delayed in (False, True):
                for step in range(at, far + 1):
                    if (parts(moves[step])[1] == j) == delayed:
                        edited[place] = moves[step]
                        place += 1
        return length, far

    def judge(self, learner: State, length: int, last: int, loss: float) -> None:
        """Replay the edited plan on the probe, and adopt it unless it loses more than `loss`."""
        position, at, shift = self.probe, self.at[0], length - self.length[0]
        worth, made, kept = self.worth[at], self.made[0], at
        enough = self.worth[self.length[0]] - loss
        lost = parts(self.moves[at])[1]  # the column that last lost a mistake
        for step in range(at, length + 1):
            # A plan that falls just short may have left a mistake on offer at its end.
            move = self.edited[step] if step < length else _NOTHING
            if step == length and worth < enough:
                move = self.late_mistake(learner, lost)
            if move == _NOTHING:
                break
            i, j, kind = parts(move)
            if position.shown.sign[i, j] == 0:
                prediction = learner.predict(position.shown, i, j)
                bit = position.bit_for(i, j, kind, prediction)
                mistake = bit != prediction
                if kind != SETUP and not mistake:
                    lost = j
                if mistake or kind == SETUP or below(self.rng, 2):
                    worth += 1.0 if mistake else -self.style.set_up_cost
                    worth -= self.costs.cost_of(learner, position, i, j, bit, mistake)
                    position.reveal(learner, i, j, bit, prediction)
                    made += mistake
                    self.edited[kept] = as_move(i, j, kind & NOISY if mistake else SETUP)
                    kept += 1
                    self.edited_worth[kept] = worth
            if last <= step < length and worth + 1 < self.worth[step + 1 - shift] - loss:
                return
        if worth < enough:
            return
        _copy(self.moves[at:], self.edited[at:kept])
        _copy(self.worth[at + 1 :], self.edited_worth[at + 1 : kept + 1])
        self.length[0] = kept
        if made > self.best[0]:
            self.best[0], self.best_length[0] = made, kept
            _copy(self.best_moves, self.moves[:kept])

    def late_mistake(self, learner: State, lost: int) -> int:
        """A mistake on offer on the probe: in column `lost`, or in a few rows that have weight."""
        n, m = self.probe.shown.sign.shape
        for i in range(n):
            if self.offered(learner, i, lost):
                return as_move(i, lost, NOISY | MISTAKE)
        i, entries = below(self.rng, n), _LATE_ENTRIES
        for _ in range(min(n, _LATE_ROWS)):
            i = i + 1 if i + 1 < n else 0
            if entries >= m and self.costs.can_mislead(learner, self.probe, i):
                entries -= m
                for j in range(m):
                    if self.offered(learner, i, j):
                        return as_move(i, j, NOISY | MISTAKE)
        return _NOTHING

    def offered(self, learner: State, i: int, j: int) -> bool:
        if not self.probe.hides(i, j):
            return False
        prediction = learner.predict(self.probe.shown, i, j)
        return self.probe.bit_for(i, j, NOISY, prediction) != prediction


class Annealer:
    """Anneals from one plan. The result does not depend on how `run` divides the iterations."""

    def __init__(
        self, setting: Setting, start: Plan, rate: float, rng: Rng, style: Style = LEAN
    ) -> None:
        n, m, edges = setting.n, setting.m, setting.learner.edges
        self.learners = setting.learner.state(n, m), setting.learner.state(n, m)
        self.start = start
        room = n * m + n + 3
        self.chain = chain = Chain(
            make_position(setting, start.types, start.templates),
            make_position(setting, start.types, start.templates),
            edge_costs(edges, rate) if edges else NoCosts(),
            style,
            rng,
            *(np.zeros(room, kind) for kind in (np.int64, float, np.int64, float, np.int64)),
            *(np.zeros(1, np.int64) for _ in range(5)),
        )
        chain.edited[: len(start.moves)] = start.moves
        chain.best[0], chain.best_length[0] = _NOTHING, len(start.moves)
        self.run(0.0, 0, 1)

    def run(self, heat: float, goal: int, iterations: int) -> int:
        """Returns the iterations used, which are fewer only on reaching `goal` mistakes."""
        return _anneal(*self.learners, self.chain, iterations, heat, goal)

    @property
    def mistakes(self) -> int:
        return int(self.chain.best[0])

    def best(self) -> Plan:
        chain = self.chain
        moves = chain.best_moves[: chain.best_length[0]]
        return self.start._replace(moves=moves.copy())


@jit
def _anneal(
    learner: State, other: State, chain: Chain, iterations: int, heat: float, goal: int
) -> int:
    """A chain that has no plan yet adopts its edited one, at any loss, as one iteration."""
    for iteration in range(iterations):
        length, last, loss = chain.best_length[0], chain.best_length[0], np.inf
        if chain.best[0] == _NOTHING:
            chain.cursor.restart(learner)
        elif chain.best[0] >= goal:
            return iteration
        else:
            chain.sweep(learner)
            length, last = chain.edit(learner)
            if length == _NOTHING:
                continue
            loss = -heat * math.log(1 - uniform(chain.rng))
        assign(other, learner)
        assign(chain.probe, chain.cursor)
        chain.judge(other, length, last, loss)
    return iterations


@jit
def _copy(target: Any, source: Any) -> None:
    """Overwrite the start of `target`."""
    for index in range(len(source)):
        target[index] = source[index]
