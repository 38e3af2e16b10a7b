"""The vote behind one prediction, as numbers and as text."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ..support.checks import InputError
from .contract import Learner
from .trial import Shown
from .user import NAN_SCORES

Weight = Fraction | float  # a float is rounded

MOST_NAMED = 3  # voters on each side that the text names; it adds up the lighter ones
_LONG = 10**9  # a fraction with a part this large is printed as a decimal


class Voter(NamedTuple):
    """One row's part in a vote.

    Attributes:
        row: The number of the row.
        bit: The bit that it shows in the column, and votes for.
        weight: The exact weight of its edge to the row asked.
    """

    row: int
    bit: int
    weight: Fraction


@dataclass(frozen=True)
class Vote:
    """The vote on one entry, as `relenv.vote` returns it. Printing it explains the prediction.

    Attributes:
        prediction: The bit that the learner predicts.
        totals: The weight for 0 and the weight for 1. With edges they are exact `Fraction`s.
            Other learners give floats, from which an equal amount may have been cancelled.
            It is None for a user's learner that has neither `votes` nor `scores`.
        voters: The rows shown in the column, in the order in which they were shown. It is None
            for a learner without edges.

    Examples:
        >>> import relenv
        >>> found = relenv.vote(relenv.replay(["0", "1", "0"], [0, 1]), 2, 0)
        >>> found.prediction, found.is_tie, found.voters[0]
        (1, True, Voter(row=0, bit=0, weight=Fraction(1, 1)))
    """

    prediction: int
    totals: tuple[Weight, Weight] | None
    voters: tuple[Voter, ...] | None = None

    @property
    def is_tie(self) -> bool:
        """Whether the totals are equal, as they are when no row votes, and 1 is predicted."""
        # Floats may also be equal after a very close vote, which 0 can win.
        return self.totals is not None and self.totals[0] == self.totals[1] and self.prediction == 1

    def __str__(self) -> str:
        guess = f"the learner predicts {self.prediction}"
        if self.totals is None:
            return f"Without showing a vote, {guess}."
        if self.voters == ():
            return f"No row votes. That is a tie, so {guess}."
        sides = [_side(self.voters, bit) for bit in (0, 1)] if self.voters else []
        margin = self.totals[1] - self.totals[0]
        if self.is_tie:
            outcome = "The vote is a tie" if self.voters else "The vote is a tie to within rounding"
        else:
            outcome = f"Bit {int(margin > 0)} leads by {_number(max(margin, -margin))}"
        return "\n".join([*sides, f"{outcome}, so {guess}."])


def take_vote(learner: Learner, state: Any, shown: Shown, i: int, j: int) -> Vote:
    """The vote of a learner in this state on the hidden entry (i, j)."""
    prediction = int(state.predict(shown, i, j))
    if learner.edges:
        rows = shown.voters[j, : shown.depth[j]]
        bits = (shown.sign[rows, j] > 0).astype(int)
        weights = learner.exact_edges(state, (i, rows))
        totals = sum(weights[bits == 0], Fraction()), sum(weights[bits == 1], Fraction())
        voters = map(Voter, rows.tolist(), bits.tolist(), weights, strict=True)
        return Vote(prediction, totals, tuple(voters))
    if learner.has_scores:
        score = float(state.scores()[i, j])
        if math.isnan(score):
            raise InputError(NAN_SCORES)
        return Vote(prediction, (max(0.0, -score), max(0.0, score)))
    return Vote(prediction, state.votes(shown, i, j) if learner.has_votes else None)


def _side(voters: tuple[Voter, ...], bit: int) -> str:
    """The weight for one bit as a sum, with the heaviest voters first."""
    side = sorted((v for v in voters if v.bit == bit), key=lambda v: (-v.weight, v.row))
    if not side:
        return f"For {bit}: no row"
    named = side if len(side) <= MOST_NAMED + 1 else side[:MOST_NAMED]
    terms = [f"{_number(voter.weight)} (row {voter.row})" for voter in named]
    if rest := side[len(named) :]:
        terms.append(f"{_number(sum(voter.weight for voter in rest))} ({len(rest)} more rows)")
    total = f" = {_number(sum(voter.weight for voter in side))}" if len(terms) > 1 else ""
    return f"For {bit}: {' + '.join(terms)}{total}"


def _number(weight: Weight) -> str:
    """A weight in full, or to four digits if it is a float or a long fraction."""
    if isinstance(weight, float):
        return f"about {weight:.4g}"
    above, below = weight.as_integer_ratio()
    if max(above, below) < _LONG:
        return str(weight)
    return f"about {Decimal(above) / below:.4g}"  # a float could underflow
