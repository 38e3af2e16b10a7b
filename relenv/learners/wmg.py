"""WMG, the weighted majority node of Goldman and Warmuth, in exact arithmetic."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from ..bounds.formulas import bits_lost, floored
from ..support.checks import InputError, check_beta, check_int, quote
from .trial import predicts_one

MAX_INPUTS = 2**20
NUMBERS = int, float, Fraction, np.integer, np.floating


class WMG:
    """A weighted vote of inputs from 0 to 1, in exact fractions. A tie predicts 1.

    Args:
        inputs: The number of inputs.
        beta: What a weight is multiplied by when its input is wholly wrong.

    Attributes:
        weights: The weight of each input. Every weight starts at 1.
        total: The sum of the weights.
        mistakes: The number of mistakes so far.

    Examples:
        >>> import relenv
        >>> node = relenv.WMG(2, beta="1/2")
        >>> node.predict([1, 0.25]), node.update([1, 0.25], 0), node.weights
        (1, True, [Fraction(1, 2), Fraction(7, 8)])
    """

    def __init__(self, inputs: int, beta: Any = 0) -> None:
        self.beta = check_beta(beta)
        self.weights = [Fraction(1)] * check_int("inputs", inputs, 1, MAX_INPUTS)
        self.mistakes = 0

    @property
    def total(self) -> Fraction:
        return sum(self.weights, Fraction(0))

    def votes(self, inputs: Iterable[Any]) -> tuple[Fraction, Fraction]:
        """Count the vote.

        Args:
            inputs: A number from 0 to 1 for each input. Input x gives that share of its weight to
                1, and the rest to 0.

        Returns:
            The weight that votes 0, and the weight that votes 1.
        """
        pairs = zip(self.weights, self._read(inputs), strict=True)
        ones = sum((weight * x for weight, x in pairs), Fraction(0))
        return self.total - ones, ones

    def predict(self, inputs: Iterable[Any]) -> int:
        """Predict a bit by the vote.

        Args:
            inputs: A number from 0 to 1 for each input.

        Returns:
            1 if at least half of the weight votes 1, and otherwise 0.
        """
        zeros, ones = self.votes(inputs)
        return int(predicts_one(ones - zeros))

    def update(self, inputs: Iterable[Any], bit: int) -> bool:
        """Shrink each weight by its input's error.

        Args:
            inputs: A number from 0 to 1 for each input.
            bit: The right answer.

        Returns:
            Whether the vote was a mistake.
        """
        values, bit = self._read(inputs), check_int("bit", bit, 0, 1)
        mistake = self.predict(values) != bit
        self.mistakes += mistake
        pairs = zip(self.weights, values, strict=True)
        self.weights = [weight * (1 - (1 - self.beta) * abs(x - bit)) for weight, x in pairs]
        return mistake

    def bound(self) -> int | None:
        """The most mistakes that the weight lost so far can have paid for; None if none is left."""
        kept = self.total / len(self.weights)
        return floored(bits_lost(kept) / bits_lost((1 + self.beta) / 2)) if kept else None

    def _read(self, inputs: Iterable[Any]) -> list[Fraction]:
        values = np.asarray(inputs, object)
        if values.shape != (len(self.weights),):
            raise InputError(f"the inputs are {quote(inputs)}; give {len(self.weights)} numbers")
        for x in values:
            if not isinstance(x, NUMBERS) or not 0 <= x <= 1:
                raise InputError(f"an input is {quote(x)}; give numbers from 0 to 1")
        # A float counts as it was written, so that 0.1 and 0.9 tie.
        return [Fraction(x if isinstance(x, int | Fraction) else str(x)) for x in values]
