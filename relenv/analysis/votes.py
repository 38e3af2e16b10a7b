"""A learner's exact weights and votes, at any trial of a game."""

from fractions import Fraction

import numpy as np

from ..learners import State
from ..learners.order import state_after
from ..learners.trial import Shown
from ..learners.vote import Vote, take_vote
from ..relations.names import by_number
from ..support.checks import InputError, check_int, quote
from .witness import Witness


def vote(witness: Witness, row: int | str, column: int | str, *, after: int | None = None) -> Vote:
    """Find how the learner would vote on an entry that is not yet shown.

    Args:
        witness: The game. For one in progress, pass `env.unwrapped.witness()`.
        row: The entry's row, by its number from 0 or by its name.
        column: The entry's column, in the same way.
        after: How many of the game's trials have been played. The default is all of them.

    Returns:
        The prediction, the weight for each bit, and the rows that vote.

    Raises:
        InputError: If the entry is outside the matrix, or is already shown by then.

    Examples:
        >>> import relenv
        >>> game = relenv.replay(["0", "1", "0"], [(0, 0), (1, 0), (2, 0)])
        >>> print(relenv.vote(game, 2, 0, after=2))
        For 0: 1 (row 0)
        For 1: 1 (row 1)
        The vote is a tie, so the learner predicts 1.
    """
    state, shown = _replayed(witness, after)
    n, m = witness.relation.shape
    [(i, j)] = by_number([(row, column)], witness.relation)
    i, j = check_int("the row", i, 0, n - 1), check_int("the column", j, 0, m - 1)
    if shown.sign[i, j]:
        earlier = witness.order.tolist().index([i, j])
        raise InputError(
            f"row {i}, column {j} is already shown; for the vote on it, pass after={earlier}"
        )
    return take_vote(witness.learner, state, shown, i, j)


def weights(witness: Witness, *, after: int | None = None) -> np.ndarray:
    """Find the exact weight of the edge between each two rows.

    Args:
        witness: The game. For one in progress, pass `env.unwrapped.witness()`.
        after: How many of the game's trials have been played. The default is all of them.

    Returns:
        A symmetric (n, n) array of `Fraction`s. No row has an edge to itself, so the diagonal is 0.

    Raises:
        InputError: If the learner has no weights between rows.

    Examples:
        >>> import relenv
        >>> game = relenv.replay(["0", "1", "0"], [(0, 0), (1, 0), (2, 0)], beta="1/4")
        >>> relenv.weights(game)[2].tolist()
        [Fraction(8, 5), Fraction(2, 5), Fraction(0, 1)]
        >>> relenv.weights(game, after=2)[2, 0]
        Fraction(1, 1)
    """
    state, shown = _replayed(witness, after)
    if not witness.learner.edges:
        raise InputError(
            f"the learner {quote(witness.learner.name)} has no weights between rows; "
            "relenv.vote gives its vote on an entry"
        )
    rows = np.arange(len(shown.sign))
    edges = witness.learner.exact_edges(state, (rows[:, None], rows))
    np.fill_diagonal(edges, Fraction(0))
    return edges


def _replayed(witness: Witness, after: int | None) -> tuple[State, Shown]:
    if not isinstance(witness, Witness):
        raise InputError(
            f"the game is {quote(witness)}; give a Witness, such as env.unwrapped.witness()"
        )
    if after is not None:
        check_int("after", after, 0, len(witness.order))
    return state_after(witness.learner, witness.matrix, witness.order[:after])
