"""Learn-Relation (Goldman and Warmuth, 1993): each pair of rows shares one weight."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..bounds import Bound, Scope, learn_relation_bounds
from ..support.jit import compiled, in_python, jit
from .contract import Edges, Learner, Memory, State, beta_or_default
from .edges import by_bit, tally, whole_edges
from .trial import Shown, decide, predicts_one

_TINY = 1e-250  # far enough above underflow that one more factor loses no digit
_WORD = 2**62


@dataclass(frozen=True)
class LearnRelation(Learner):
    """The rows shown in the column vote with their weights, and a tie predicts 1.

    Only after a mistake, with gamma = 2*beta/(1+beta), the edge to each voter is multiplied by
    2 - gamma if the voter was right and by gamma if it was wrong.

    >>> import relenv
    >>> relenv.replay([[0], [1], [0]], [(0, 0), (1, 0), (2, 0)], beta="1/4").mistakes
    3
    """

    name = "learn-relation"
    memory = Memory.EDGES
    symmetric = True
    beta: Fraction

    @property
    def gamma(self) -> Fraction:
        return 2 * self.beta / (1 + self.beta)

    @cached_property
    def edges(self) -> Edges:
        return Edges(float(self.gamma), float(2 - self.gamma), every_trial=False)

    def rounding(self, n: int, m: int) -> float:
        # An edge is updated at most once in each column.
        return 2.0**-48 * (n + m * (1 - math.log(self.gamma))) if self.beta else 0.0

    @classmethod
    def configure(cls, *, n: int, m: int, k: int, noise: int, beta: Any) -> Self:
        return cls(beta_or_default(beta, noise))

    def parameters(self) -> dict[str, Any]:
        return {"name": self.name, "beta": str(self.beta)}

    def bounds(self, scope: Scope) -> list[Bound]:
        return learn_relation_bounds(scope, self.beta)

    def state(self, n: int, m: int) -> State:
        if self.beta == 0:
            return whole_edges(n, self.edges)
        p, q = self.gamma.as_integer_ratio()
        return RationalEdges(
            weight=np.ones((n, n)),
            updates=np.zeros((n, n, 2), np.int32),
            factor=self.edges[:2],
            ratio=divmod(p, _WORD) + divmod(q, _WORD),
            word_depth=int((61 - n.bit_length()) / math.log2(2 * q)),
            rounding=self.rounding(n, m),
        )

    def exact_edges(self, state: Any, pairs: tuple[Any, Any]) -> np.ndarray:
        if self.beta == 0:
            return super().exact_edges(state, pairs)
        weight = cache(lambda wrong, right: self.gamma**wrong * (2 - self.gamma) ** right)
        updates = state.updates[pairs]
        return np.frompyfunc(weight, 2, 1)(updates[..., 0], updates[..., 1])

    def log_weights(self, state: Any, pairs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """lg of the weights between these pairs of rows, also of those that have underflowed."""
        if self.beta == 0:
            return np.log2(state.weight[pairs])
        return state.updates[pairs] @ np.log2(state.factor)


@compiled
class RationalEdges(NamedTuple):
    """The edges for beta > 0. Floats decide clear votes, and integers decide the close ones."""

    weight: np.ndarray  # (n, n) rounded
    updates: np.ndarray  # (n, n, 2) exact: how often each factor was applied
    factor: tuple[float, float]  # for a wrong voter and for a right one
    ratio: tuple[int, int, int, int]  # gamma = p/q, each as a high and a low word
    word_depth: int  # with up to so many updates per edge, an exact margin fits one word
    rounding: float  # bounds the error of a margin, relative to the total

    def reset(self) -> None:
        self.weight[:] = 1
        self.updates[:] = 0

    def edge(self, i: int, r: int) -> float:
        return self.weight[i, r]

    def edge_key(self, i: int, r: int) -> int:
        return self.updates[i, r, 0] << 25 | self.updates[i, r, 1]

    def predict(self, shown: Shown, i: int, j: int) -> int:
        margin, total = tally(self.weight[i], shown, j)
        if abs(margin) > self.rounding * total + _TINY:
            return int(margin > 0)
        return _settle(self, shown, i, j)

    def votes(self, shown: Shown, i: int, j: int) -> tuple[float, float]:
        return by_bit(*tally(self.weight[i], shown, j))

    def update(self, shown: Shown, i: int, j: int, bit: int, mistake: bool) -> None:
        if not mistake:
            return
        for place in range(shown.depth[j]):
            r = shown.voters[j, place]
            right = int(shown.voter_sign[j, place] == 2 * bit - 1)
            self.updates[i, r, right] += 1
            self.updates[r, i, right] += 1
            weight = self.weight[i, r] * (self.factor[1] if right else self.factor[0])
            if weight < _TINY:  # it may have underflowed, and may yet recover
                weight = math.exp(
                    self.updates[i, r, 0] * math.log(self.factor[0])
                    + self.updates[i, r, 1] * math.log(self.factor[1])
                )
            self.weight[i, r] = self.weight[r, i] = weight


@jit
def _settle(edges: RationalEdges, shown: Shown, i: int, j: int) -> int:
    """Decide a close vote exactly, over the common denominator q^depth."""
    updates, voters, signs = edges.updates[i], shown.voters[j], shown.voter_sign[j]
    count, depth = shown.depth[j], 0
    for place in range(count):
        depth = max(depth, updates[voters[place], 0] + updates[voters[place], 1])
    if depth > edges.word_depth:
        return _settle_long(updates, voters[:count], signs[:count], edges.ratio, edges.rounding)
    p, q, margin = edges.ratio[1], edges.ratio[3], 0
    for place in range(count):
        wrong, right = updates[voters[place], 0], updates[voters[place], 1]
        margin += signs[place] * p**wrong * (2 * q - p) ** right * q ** (depth - wrong - right)
    return int(decide(margin))


@in_python
def _settle_long(
    updates: np.ndarray,
    voters: np.ndarray,
    signs: np.ndarray,
    ratio: tuple[int, int, int, int],
    rounding: float,
) -> int:
    """Decide a close vote whose exact weights overflow a word."""
    p, q = ratio[0] * _WORD + ratio[1], ratio[2] * _WORD + ratio[3]
    net: Counter[tuple[int, int]] = Counter()
    for (wrong, right), sign in zip(updates[voters].tolist(), signs.tolist(), strict=True):
        net[wrong, right] += sign
    terms = [(sign, wrong, right) for (wrong, right), sign in net.items() if sign]
    if not terms:
        return int(predicts_one(0))
    # With equal weights cancelled and the largest scaled to 1, floats get a second chance.
    logs = [wrong * math.log(p / q) + right * math.log(2 - p / q) for _, wrong, right in terms]
    top = max(logs)
    scaled = [term[0] * math.exp(log - top) for term, log in zip(terms, logs, strict=True)]
    if abs(sum(scaled)) > rounding * sum(map(abs, scaled)):
        return int(sum(scaled) > 0)
    depth = max(wrong + right for _, wrong, right in terms)
    margin = sum(
        sign * p**wrong * (2 * q - p) ** right * q ** (depth - wrong - right)
        for sign, wrong, right in terms
    )
    return int(predicts_one(margin))
