"""Prediction with expert advice: the adversary gives the advice and the outcome of each round."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bounds import Bound, Bounds
from ..bounds.formulas import floored, theorem_2_6, weighted_majority
from ..learners.trial import predicts_one
from ..learners.wmg import WMG
from ..support.checks import InputError, check_fraction, check_int, quote
from .lecture import LECTURE

MAX_EXPERTS = 12
MAX_ROUNDS = 1000  # exact weights gain digits in every round


class Round(NamedTuple):
    """One round, with the weights as it left them."""

    advice: tuple[int, ...]
    outcome: int
    prediction: int
    weights: tuple[Fraction, ...]

    @property
    def mistake(self) -> bool:
        return self.prediction != self.outcome


class ExpertAdvice:
    """Weighted Majority, which multiplies each wrong expert's weight by 1 - epsilon every round.

    An action is `2 * advice + outcome`, where bit x of `advice` is what expert x says. It is legal
    if it leaves some expert with at most `best_mistakes`.
    """

    def __init__(self, experts: int, rounds: int, best_mistakes: int, epsilon: Any) -> None:
        self.experts = check_int("experts", experts, 1, MAX_EXPERTS)
        self.rounds = check_int("rounds", rounds, 1, MAX_ROUNDS)
        self.best_mistakes = check_int("best_mistakes", best_mistakes, 0, MAX_ROUNDS)
        self.epsilon = check_fraction("epsilon", epsilon)
        if not 0 < self.epsilon < 1:
            raise InputError(
                f"epsilon is {epsilon}; give a value with 0 < epsilon < 1, such as 1/4"
            )
        self._factors = (1 - self.epsilon).as_integer_ratio()  # for the wrong, and for the right
        self._weight_after = [Fraction(1)]  # so many mistakes
        self.reset()

    def reset(self) -> None:
        self.mistakes, self.expert_mistakes = 0, np.zeros(self.experts, np.int64)
        self.history: list[Round] = []
        self._weigh([1] * self.experts)

    @property
    def node(self) -> WMG:
        """The learner as it stands."""
        node = WMG(self.experts, beta=1 - self.epsilon)
        node.weights, node.mistakes = list(self._weights()), self.mistakes
        return node

    def shares(self) -> list[float]:
        """Each expert's share of the weight."""
        total = sum(self._whole)
        return [weight / total for weight in self._whole]

    def action(self, advice: Sequence[int], outcome: int) -> int:
        """The number of the action with this advice and outcome."""
        if len(advice) != self.experts:
            raise InputError(f"advice is {quote(advice)}; give one bit for each of {self.experts}")
        bits = [outcome, *advice]
        return sum(check_int("a bit", bit, 0, 1) << place for place, bit in enumerate(bits))

    def legal(self) -> NDArray[np.bool_]:
        leaders, errors = 0, self.expert_mistakes.tolist()
        if len(self.history) == self.rounds:
            return np.zeros(2 << self.experts, np.bool_)
        if min(errors) == self.best_mistakes:
            leaders = sum([1 << x for x, made in enumerate(errors) if made == self.best_mistakes])
        return _sparing(self.experts, leaders).copy()

    def predictions(self) -> NDArray[np.bool_]:
        """The next prediction, exactly, for each of the 2^experts ways to advise."""
        return np.frombuffer(bytearray(map(predicts_one, self._margins)), np.bool_)

    def play(self, action: int) -> Round:
        advice, outcome, wrong = _decoded(self.experts, action)
        prediction = int(predicts_one(self._margins[action >> 1]))
        self.mistakes += prediction != outcome
        self.expert_mistakes += wrong
        if len(self._weight_after) == len(self.history) + 1:
            self._weight_after.append(self._weight_after[-1] * (1 - self.epsilon))
        factors = self._factors
        self._weigh([w * factors[bit == outcome] for w, bit in zip(self._whole, advice)])  # noqa: B905
        self.history.append(Round(advice, outcome, prediction, self._weights()))
        return self.history[-1]

    def _weights(self) -> tuple[Fraction, ...]:
        return tuple(map(self._weight_after.__getitem__, self.expert_mistakes.tolist()))

    def _weigh(self, whole: list[int]) -> None:
        """Take whole numbers in proportion to the weights, which add far quicker than fractions."""
        margins = [-sum(whole)]  # the weight for 1, less that for 0, for each way to advise
        for swing in [2 * weight for weight in whole]:
            margins += [margin + swing for margin in margins]
        self._whole, self._margins = whole, margins

    def bounds(self) -> Bounds:
        terms = self.experts, self.best_mistakes, self.epsilon
        proven = [
            Bound("lemma-2.7", floored(weighted_majority(*terms)), f"{LECTURE}, from Lemma 2.7"),
            Bound("rounds", self.rounds, "one mistake for each round"),
        ]
        if self.epsilon <= Fraction(1, 2):
            theorem = Bound("theorem-2.6", floored(theorem_2_6(*terms)), f"{LECTURE}, Theorem 2.6")
            proven.insert(0, theorem)
        return Bounds.of(proven)


@cache
def _decoded(experts: int, action: int) -> tuple[tuple[int, ...], int, NDArray[np.int64]]:
    """An action's advice and outcome, and a 1 for each expert that is wrong."""
    advice, outcome = tuple(action >> x + 1 & 1 for x in range(experts)), action & 1
    return advice, outcome, np.array(advice) ^ outcome


@lru_cache(maxsize=1024)
def _sparing(experts: int, leaders: int) -> NDArray[np.bool_]:
    """The actions in which one of a set of experts is right. For the empty set, all of them."""
    actions = np.arange(2 << experts)
    right = np.where(actions & 1, actions, ~actions) >> 1
    return (right & leaders != 0) | (leaders == 0)
