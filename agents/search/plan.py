"""A plan: the mistakes of a game and the entries that set them up, without the rest.

A move names an entry and what it is for. Where the adversary chooses the bits, they follow from
that: a mistake takes the bit that the learner does not expect, if the noise rule allows it.
"""

from typing import Any, NamedTuple

import numpy as np

from relenv.analysis.filler import without_filler
from relenv.analysis.witness import Witness
from relenv.games.adaptive import NoiseRule
from relenv.games.setting import Setting
from relenv.learners import State
from relenv.learners.trial import Shown, nothing_shown, reveal
from relenv.relations.relation import MISSING, Relation, Types, as_types
from relenv.support.jit import assign, compiled, jit
from relenv.support.stages import Stop, stages

from ..adversaries.base import Outcome

MISTAKE, SETUP = 0, 1  # the kinds of move
NOISY = 2  # added to a kind: the move may spend noise
OPEN = 2  # an entry whose bit the adversary chooses


class Plan(NamedTuple):
    moves: np.ndarray
    types: Types
    templates: np.ndarray | None = None  # (k, m) signs that settle the segments beforehand


@compiled
class Position(NamedTuple):
    """A game in progress, apart from the learner."""

    shown: Shown
    types: np.ndarray  # (n,)
    rule: NoiseRule  # it has no types if the matrix is given
    fixed: tuple[np.ndarray]  # (n, m) the given matrix, or OPEN throughout
    templates: tuple[np.ndarray]  # what the rule's leads start from

    def restart(self, learner: State) -> None:
        learner.reset()
        self.shown.clear()
        self.rule.clear()
        assign(self.rule.lead, self.templates[0])

    def hides(self, i: int, j: int) -> bool:
        return self.shown.sign[i, j] == 0 and self.fixed[0][i, j] != MISSING

    def bit_for(self, i: int, j: int, kind: int, prediction: int) -> int:
        """The bit that this kind of move shows, where the learner predicts that."""
        if self.fixed[0][i, j] != OPEN:
            return int(self.fixed[0][i, j])
        t, bit = self.types[i], prediction if kind & SETUP else 1 - prediction
        allowed = self.rule.allows(t, j, bit) if kind & NOISY else not self.rule.is_noise(t, j, bit)
        return bit if allowed else 1 - bit

    def reveal(self, learner: State, i: int, j: int, bit: int, prediction: int) -> None:
        """Finish a trial for which the learner has been asked already."""
        reveal(learner, self.shown, i, j, bit, prediction)
        if len(self.rule.lead):
            self.rule.add(self.types[i], j, bit)

    def make(self, learner: State, move: int) -> bool:
        """Play a move on a hidden entry. Returns whether it was a mistake."""
        i, j, kind = parts(move)
        prediction = learner.predict(self.shown, i, j)
        bit = self.bit_for(i, j, kind, prediction)
        self.reveal(learner, i, j, bit, prediction)
        return bit != prediction


def make_position(setting: Setting, types: Types, templates: np.ndarray | None = None) -> Position:
    n, m, given = setting.n, setting.m, setting.relation
    k, noise = (setting.k, setting.noise) if given is None else (0, 0)
    rule = NoiseRule.allocate(k, m, noise)
    return Position(
        nothing_shown(n, m),
        np.array(types, np.int32),
        rule,
        (np.full((n, m), OPEN, np.int8) if given is None else given.matrix.copy(),),
        (rule.lead.copy() if templates is None else templates,),
    )


def pack(i: Any, j: Any, kind: Any) -> Any:
    """Make moves of 64-bit rows, columns and kinds."""
    return j << 16 | i << 2 | kind


def unpack(moves: Any) -> tuple[Any, Any, Any]:
    return moves >> 2 & 0x3FFF, moves >> 16, moves & 3


as_move, parts = jit(pack), jit(unpack)  # for one move, inside a kernel


def play_out(setting: Setting, plan: Plan, stop: Stop = None) -> Outcome:
    """Play a plan, and then every other entry, column by column, until `stop` says so."""
    learner = setting.learner.state(setting.n, setting.m)
    position = make_position(setting, plan.types, plan.templates)
    rest = position.fixed[0] != MISSING
    rest[unpack(plan.moves)[:2]] = False
    columns, rows = np.nonzero(rest.T)
    moves = np.concatenate([plan.moves, pack(rows, columns, NOISY | MISTAKE)])
    mistaken, sign = play(learner, position, moves, stop), position.shown.sign
    relation = setting.relation or Relation(
        np.where(sign, sign > 0, np.int8(MISSING)), types=as_types(plan.types, setting.n)
    )
    order = np.stack(unpack(moves[: len(mistaken)])[:2], axis=1, dtype=np.int32)
    mistakes = int(mistaken.sum())
    witness = Witness(relation, order, setting.learner, mistakes, setting.k, setting.noise)
    return Outcome(witness, unfinished=len(order) < len(moves))


def play(learner: State, position: Position, moves: np.ndarray, stop: Stop = None) -> np.ndarray:
    """Play moves from the start, until `stop` says so. Returns whether each was a mistake."""
    mistaken = np.zeros(len(moves), np.bool_)
    for part in stages(len(moves), stop):
        _play(learner, position, part.start == 0, moves[part], mistaken[part])
    return mistaken[: part.stop]


def plan_of(witness: Witness) -> Plan:
    """The plan of a game."""
    assert witness.relation.types is not None
    short = without_filler(witness)
    rows, columns = short.order.T.astype(np.int64)
    kinds = np.where(short.mistaken(), NOISY | MISTAKE, SETUP)
    return Plan(pack(rows, columns, kinds), witness.relation.types)


def count_mistakes(setting: Setting, plan: Plan, stop: Stop = None) -> int:
    learner = setting.learner.state(setting.n, setting.m)
    position = make_position(setting, plan.types, plan.templates)
    return int(play(learner, position, plan.moves, stop).sum())


@jit
def _play(
    learner: State, position: Position, restart: bool, moves: np.ndarray, mistaken: np.ndarray
) -> None:
    if restart:
        position.restart(learner)
    for step in range(len(moves)):
        mistaken[step] = position.make(learner, moves[step])
