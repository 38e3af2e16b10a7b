"""The randomised form of the partition vote, as an expected number of mistakes."""

from typing import Any, NamedTuple

import numpy as np

from ..bounds import Scope
from ..games.setting import Setting
from ..learners.contract import State
from ..learners.order import as_order
from ..learners.partition_vote.learners import PartitionVote
from ..learners.trial import Shown, nothing_shown, trial
from ..support.checks import InputError
from ..support.jit import jit


class Expectation(NamedTuple):
    """What `expected_mistakes` returns.

    Attributes:
        mistakes: The expected number of mistakes on the given order.
        bound: A proven bound on that number for every order.

    Examples:
        >>> import relenv
        >>> mistakes, bound = relenv.expected_mistakes([[0, 1]], [(0, 0), (0, 1)])
        >>> mistakes <= bound
        True
    """

    mistakes: float
    bound: float


def expected_mistakes(
    matrix: Any, order: Any, *, k: int | None = None, beta: Any = "1/4", noise: int = 0
) -> Expectation:
    """Score an order against `partition-vote` when it tosses a coin weighted by the vote.

    Args:
        matrix: Anything that `as_relation` takes.
        order: The entries to ask, as (row, column) pairs. It is fixed before any coin is tossed.
        k: The learner's number of row types. The default is the number of distinct rows.
        beta: The learner's beta, above 0, or "tuned" to choose it from `noise`.
        noise: The noise that `beta="tuned"` expects.

    Returns:
        The expected mistakes, and a proven bound on them.

    Examples:
        >>> import relenv
        >>> relenv.expected_mistakes([[0, 1]], [(0, 0), (0, 1)]).mistakes
        1.0
    """
    setting = Setting.of(matrix=matrix, k=k, noise=noise, learner=PartitionVote.name, beta=beta)
    learner, relation, n, m = setting.learner, setting.relation, setting.n, setting.m
    assert isinstance(learner, PartitionVote) and relation is not None
    if learner.beta == 0:
        raise InputError("beta is 0, but the randomised vote needs more; give one such as 1/4")
    trials = as_order(order, relation.matrix)
    bits, margins = relation.matrix[trials[:, 0], trials[:, 1]], np.zeros(len(trials))
    _margins(learner.state(n, m), nothing_shown(n, m), trials, bits, margins)
    right = np.clip((1 + margins * (2 * bits - 1)) / 2, 0, 1)  # the share that votes for the bit
    loss, other = _loss(1 - right, learner), _loss(right, learner)
    fit = Scope.of_relation(relation).best(lambda p: learner.bound(n, m, p), most=learner.k)
    assert fit is not None
    return Expectation(float((loss / (loss + other)).sum()), learner.bound(n, m, fit) / 2)


def _loss(wrong: np.ndarray, learner: PartitionVote) -> np.ndarray:
    """How far ln(total weight) falls when that share of it is wrong."""
    if learner.beta > 0.5:
        return -np.log1p(-wrong * float(1 - learner.beta))
    return -np.log(1 - wrong + wrong * float(learner.beta))


@jit
def _margins(
    state: State, shown: Shown, order: np.ndarray, bits: np.ndarray, margins: np.ndarray
) -> None:
    state.reset()
    for step in range(len(order)):
        zeros, ones = state.votes(shown, order[step, 0], order[step, 1])
        margins[step] = ones - zeros
        trial(state, shown, order[step, 0], order[step, 1], bits[step])
