"""The `exact` adversary: `search` raises the lower end, and branch and bound lowers the upper.

It asks whether the ceiling can be reached, then one less, and so on. So whenever it is stopped,
everything above the count in question has been refuted.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from relenv.games.setting import Setting
from relenv.relations.relation import Types
from relenv.support.checks import InputError
from relenv.support.jit import assign, jit, nbytes, slot, stack

from ..adversaries.base import Adversary, Outcome
from ..adversaries.budget import Budget, Clock
from .plan import MISTAKE, NOISY, SETUP, Plan, Position, as_move, make_position, play_out
from .pruning import ANYWHERE, CLOSING, NoPruning, Pruning, make_pruning
from .search import Search, default_iterations
from .transpositions import NoTranspositions, Transpositions, make_transpositions

MAX_ROWS = 62  # a set of rows is one word
MAX_ENTRIES = 1024
_MAX_STACK_BYTES = 2**29
_SEARCH_SHARE = 4  # `search` gets at most one part in so many of the budget
_REFUTED = -1  # as a depth
_ERR, _SET_UP, _CLOSE = range(3)  # what a move is for, in the order tried


class Exact(Adversary):
    """Without `ceilings` it trusts no theorem, only that an entry is at most one mistake."""

    name = "exact"
    searches = True

    def __init__(self, ceilings: bool = True) -> None:
        self.ceilings = ceilings

    def check_limits(self, setting: Setting) -> None:
        n, m = setting.n, setting.m
        if n > MAX_ROWS or n * m > MAX_ENTRIES:
            limit = f"{MAX_ROWS} rows and {MAX_ENTRIES:,} entries"
        elif n * m * nbytes(setting.learner.state(n, m)) > _MAX_STACK_BYTES:
            limit = f"{_MAX_STACK_BYTES >> 20} MiB for a copy of the learner at each trial"
        else:
            return
        raise InputError(f"{n}x{m} is past the limit of exact, {limit}; use the adversary search")

    def play(self, setting: Setting, seed: int, budget: Budget) -> Outcome:
        self.check_limits(setting)
        budget = default_iterations(setting, budget).from_now()
        found = Search().play(setting, seed, _search_share(setting, budget))
        witness, clock = found.witness, budget.clock()
        upper = setting.bounds().upper if self.ceilings else _askable(setting)
        if found.interrupted:
            return replace(found, upper=upper)
        try:
            prover = Prover(setting, self.ceilings)
            while witness.mistakes < budget.goal(upper):
                if (plan := prover.reach(upper, clock)) is not None:
                    witness = play_out(setting, plan).witness
                elif prover.refuted:
                    upper -= 1
                else:
                    break
        except KeyboardInterrupt:
            return Outcome(witness, upper, interrupted=True)
        return Outcome(witness, upper)


class Tree(NamedTuple):
    """A depth-first search that can be put down and taken up. Arrays are indexed by depth."""

    positions: Position
    pruning: Pruning
    table: Transpositions | NoTranspositions
    keys: np.ndarray
    need: np.ndarray  # the mistakes still wanted
    focus: np.ndarray  # the column of the next move, ANYWHERE or CLOSING
    tried: np.ndarray  # how many of the position's moves
    moves: np.ndarray  # the last of them
    depth: np.ndarray  # (1,)


class Prover:
    """Decides whether a count can be reached. Its table serves every count and partition."""

    def __init__(self, setting: Setting, ceilings: bool) -> None:
        self.setting, self.refuted = setting, False
        learner, depths = setting.learner.state(setting.n, setting.m), _askable(setting) + 1
        self.learners = stack(learner, depths)
        self.tree = Tree(
            stack(make_position(setting, np.zeros(setting.n, np.int32)), depths),
            make_pruning(setting) if ceilings else NoPruning(),
            make_transpositions(setting),
            np.zeros((depths, 2), np.uint64),
            *(np.zeros(size, np.int64) for size in (depths, depths, depths, depths, 1)),
        )

    def reach(self, mistakes: int, clock: Clock) -> Plan | None:
        """A plan with so many mistakes. Without one, `refuted` says whether there is none."""
        self.refuted, tree = False, self.tree
        for types in _partitions(self.setting):
            self.begin(types, mistakes)
            while tree.depth[0] != _REFUTED:
                if tree.need[tree.depth[0]] == 0:
                    return Plan(tree.moves[: tree.depth[0]].copy(), types)
                if not clock.within():
                    return None
                clock.spend(self.run)
        self.refuted = True
        return None

    def begin(self, types: Types, mistakes: int) -> None:
        self.tree.positions.types[0] = types
        _begin(self.learners, self.tree, mistakes)

    def run(self, iterations: int) -> int:
        return _explore(self.learners, self.tree, iterations)


@jit
def _begin(learners: Any, tree: Tree, mistakes: int) -> None:
    learner, position = slot(learners, 0), slot(tree.positions, 0)
    position.restart(learner)
    tree.pruning.tune(learner, position)
    tree.table.find(learner, position, ANYWHERE, mistakes, tree.keys[0])
    tree.depth[0] = tree.tried[0] = 0
    tree.need[0], tree.focus[0] = mistakes, ANYWHERE


@jit
def _explore(learners: Any, tree: Tree, iterations: int) -> int:
    """Try moves, mistakes first, until the question is settled. Returns how many it tried."""
    n, m = tree.positions.fixed[0].shape
    used = 0
    while used < iterations and tree.depth[0] != _REFUTED and tree.need[tree.depth[0]] > 0:
        depth = tree.depth[0]
        purpose, entry = divmod(tree.tried[depth], n * m)
        tree.tried[depth] += 1
        if purpose > _CLOSE:
            tree.table.remember(tree.keys[depth], tree.need[depth])
            tree.depth[0] -= 1
        else:
            used += _try_move(learners, tree, purpose, entry % n, entry // n)
    return used


@jit
def _try_move(learners: Any, tree: Tree, purpose: int, i: int, j: int) -> bool:
    """Go one level down, unless that cannot help. Returns whether the move had to be played.

    Two kinds of game are left out, because another does as well: one with a set-up entry that no
    mistake follows in its column, and one with an idle mistake that is neither just before the next
    entry of its column nor at the close of the game.
    """
    depth = tree.depth[0]
    learner, position = slot(learners, depth), slot(tree.positions, depth)
    focus, mistake = tree.focus[depth], purpose != _SET_UP
    need, kind = tree.need[depth] - mistake, NOISY | (MISTAKE if mistake else SETUP)
    in_focus = focus == ANYWHERE or focus == (CLOSING if purpose == _CLOSE else j)
    if not in_focus or not position.hides(i, j) or need > len(tree.need) - 2 - depth:
        return False
    idle = mistake and tree.pruning.is_idle(learner, position, i, j)
    if purpose == _CLOSE and not idle:
        return False
    prediction = learner.predict(position.shown, i, j)
    bit = position.bit_for(i, j, kind, prediction)
    if (bit != prediction) != mistake:
        return False
    after, child = slot(learners, depth + 1), slot(tree.positions, depth + 1)
    assign(after, learner)
    assign(child, position)
    child.reveal(after, i, j, bit, prediction)
    focus = CLOSING if purpose == _CLOSE else j if idle else ANYWHERE
    if need == 0 or not (
        tree.pruning.rules_out(after, child, need, focus if mistake else j)
        or tree.table.find(after, child, focus, need, tree.keys[depth + 1])
    ):
        tree.moves[depth] = as_move(i, j, kind)
        tree.need[depth + 1], tree.focus[depth + 1], tree.tried[depth + 1] = need, focus, 0
        tree.depth[0] += 1
    return True


def _partitions(setting: Setting) -> Iterator[Types]:
    """Every way to give the rows exactly k types; splitting a type never adds noise."""
    if setting.relation is not None:
        assert setting.relation.types is not None
        yield setting.relation.types
    elif not setting.learner.symmetric:
        yield from (np.array(types, np.int32) for types in _labellings(setting.n, setting.k))
    else:
        for sizes in _sizes(setting.n, setting.k, setting.n):
            yield np.repeat(np.arange(setting.k, dtype=np.int32), sizes)


def _sizes(n: int, k: int, most: int) -> Iterator[tuple[int, ...]]:
    """The sums of k falling terms that make n, the most even first."""
    if k == 0:
        yield ()
        return
    for first in range(-(-n // k), min(most, n - k + 1) + 1):
        yield from ((first, *rest) for rest in _sizes(n - first, k - 1, first))


def _labellings(n: int, k: int) -> Iterator[tuple[int, ...]]:
    """The partitions of n rows into k types, numbered in order of first appearance."""
    if k in (1, n):
        yield tuple(row % k for row in range(n))
        return
    yield from ((*rest, last) for rest in _labellings(n - 1, k) for last in range(k))
    yield from ((*rest, k - 1) for rest in _labellings(n - 1, k - 1))


def _search_share(setting: Setting, budget: Budget) -> Budget:
    enough = (10 if setting.learner.runs_in_python else 500) * _askable(setting) ** 2
    if budget.iterations is not None:
        enough = min(enough, budget.iterations // _SEARCH_SHARE)
    seconds = None if budget.seconds is None else budget.seconds / _SEARCH_SHARE
    return replace(budget, seconds=seconds, iterations=enough)


def _askable(setting: Setting) -> int:
    return setting.n * setting.m - (setting.relation.missing if setting.relation else 0)
