"""An audit of one game: where the proof of Theorem 4 holds tight, and where it loses."""

from dataclasses import dataclass, replace
from math import comb
from typing import Any

import numpy as np

from ..learners import LearnRelation
from ..learners.trial import Shown, nothing_shown, trial
from ..relations.partitions import pure_partition
from ..relations.relation import Types, as_types
from ..support.checks import InputError, quote
from ..support.jit import jit
from .witness import Witness


@dataclass(frozen=True, eq=False)
class Audit:
    """The quantities in the proof of Theorem 4, measured on one game by `audit`.

    An array "over time" has a value before the first trial, and one after each trial. A learner
    without weights between rows has None for the last five, and only Learn-Relation has the last
    two.

    Attributes:
        types: For each row, its type in the partition that was audited.
        trials: For each mistake, its place in the order.
        force: For each mistake, the rows of its type that its column already showed.
        type_mistakes: For each type, its number of mistakes.
        type_force: For each type, the total force of its mistakes.
        lemma_3_slack: For each type, `m + sqrt(2 * m * force) - mistakes`.
        total_weight: Over time, the weight of all edges between rows.
        inner_weight: Over time, the weight of the edges within a type.
        lemma_2_slack: Over time, `n * (n - 1) / 2` less the total weight.
        lemma_1_slack: For each type, the bits of inner weight that noise cost.
        jensen_slack: For each type, the bits lost to unequal inner weights.

    Examples:
        >>> import relenv
        >>> relenv.audit(relenv.replay(["0", "1", "0"], range(3))).total_weight.tolist()
        [3.0, 3.0, 2.0, 2.0]
    """

    types: Types
    trials: np.ndarray
    force: np.ndarray
    type_mistakes: np.ndarray
    type_force: np.ndarray
    lemma_3_slack: np.ndarray
    total_weight: np.ndarray | None = None
    inner_weight: np.ndarray | None = None
    lemma_2_slack: np.ndarray | None = None
    lemma_1_slack: np.ndarray | None = None
    jensen_slack: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"<Audit: {len(self.trials)} mistakes, by {len(self.type_mistakes)} types>"

    def to_json(self) -> dict[str, Any]:
        """The attributes, as plain lists."""
        return {key: None if array is None else array.tolist() for key, array in vars(self).items()}


def audit(witness: Witness) -> Audit:
    """Replay a witness, and measure each step of the proof of Theorem 4 on it.

    Args:
        witness: The game. Its own types are audited where its learner has a beta above 0, and
            otherwise its distinct rows.

    Returns:
        The measurements.

    Examples:
        >>> import relenv
        >>> relenv.audit(relenv.replay(["0", "1", "0"], range(3))).force.tolist()
        [0, 0, 1]
    """
    if not isinstance(witness, Witness):
        raise InputError(f"{quote(witness)} is not a witness; use Witness.load or relenv.replay")
    (n, m), order, learner = witness.relation.shape, witness.order, witness.learner
    types = _types(witness)
    trials = np.flatnonzero(witness.mistaken())
    trial_types = types[order[:, 0]]
    force = _earlier_equals(trial_types.astype(np.int64) * m + order[:, 1])[trials]
    k = int(types.max()) + 1
    type_mistakes = np.bincount(trial_types[trials], minlength=k)
    type_force = np.bincount(trial_types[trials], force, minlength=k).astype(np.int64)
    slack = m + np.sqrt(2 * m * type_force) - type_mistakes
    found = Audit(types, trials, force, type_mistakes, type_force, slack)

    if learner.edges is None:
        return found
    state = learner.state(n, m)
    changes = np.zeros((2, len(order) + 1))
    changes[:, 0] = comb(n, 2), sum(comb(size, 2) for size in np.bincount(types).tolist())
    bits = witness.matrix[order[:, 0], order[:, 1]]
    _follow_weight(state, nothing_shown(n, m), order, bits, types, changes)
    total, inner = changes.cumsum(axis=1)
    found = replace(found, total_weight=total, inner_weight=inner, lemma_2_slack=total[0] - total)
    if not isinstance(learner, LearnRelation):
        return found
    logs = [learner.log_weights(state, _pairs(np.flatnonzero(types == t))) for t in range(k)]
    gain = np.log2(2 / (1 + float(learner.beta)))
    return replace(
        found,
        lemma_1_slack=gain * type_force - [edges.sum() for edges in logs],
        jensen_slack=np.array([_jensen_gap(edges) for edges in logs]),
    )


def _types(witness: Witness) -> Types:
    known = witness.relation.types
    if known is None or witness.learner.parameters().get("beta", "0") == "0":
        known = pure_partition(witness.matrix).types
    return as_types(known, len(witness.matrix))


def _earlier_equals(keys: np.ndarray) -> np.ndarray:
    """For each key, how often it has come before."""
    ranked = np.argsort(keys, kind="stable")
    counts = np.empty_like(ranked)
    counts[ranked] = np.arange(len(keys)) - np.searchsorted(keys[ranked], keys[ranked])
    return counts


def _pairs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.triu_indices(len(rows), 1)
    return rows[first], rows[second]


def _jensen_gap(logs: np.ndarray) -> float:
    """How much more the logarithms would sum to if their weight were spread evenly."""
    if not len(logs):
        return 0.0
    relative = logs - logs.max()
    return float(len(logs) * np.log2(np.exp2(relative).mean()) - relative.sum())


@jit
def _follow_weight(
    state: Any, shown: Shown, order: np.ndarray, bits: np.ndarray, types: Types, changes: np.ndarray
) -> None:
    """Play the order, and write what each trial adds to the total and to the inner weight."""
    state.reset()
    for step in range(len(order)):
        i, j = order[step, 0], order[step, 1]
        voters = shown.voters[j, : shown.depth[j]]
        total, inner = _weigh(state, i, voters, types)
        trial(state, shown, i, j, bits[step])
        new_total, new_inner = _weigh(state, i, voters, types)
        changes[0, step + 1], changes[1, step + 1] = new_total - total, new_inner - inner


@jit
def _weigh(state: Any, i: int, voters: np.ndarray, types: Types) -> tuple[float, float]:
    total = inner = 0.0
    for r in voters:
        total += state.edge(i, r)
        inner += state.edge(i, r) * (types[r] == types[i])
    return total, inner
