"""A user's own learner: any Python object with `reset`, `predict` and `update`."""

import copy
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from ..relations.relation import as_array
from ..support.checks import InputError, quote
from ..support.jit import Uncompiled
from .contract import Learner, State
from .trial import Shown

PROTOCOL = "reset(n, m), predict(i, j) and update(i, j, bit)"
NAN_SCORES = "the learner's scores() returned NaN for a hidden entry; return real numbers"


class OwnLearner(Protocol):
    """What a user writes. It must be deterministic, and `copy.deepcopy` must copy its state.

    It may also have `scores()`: an (n, m) array in which 0 or more predicts 1, and the size is the
    confidence. Or it may have `votes(i, j)`: the weight that votes 0 and the weight that votes 1.
    """

    def reset(self, n: int, m: int) -> None:
        """Start a game on a matrix of n rows and m columns."""

    def predict(self, i: int, j: int) -> int:
        """Guess a hidden entry, changing nothing: any entry may be asked any number of times."""

    def update(self, i: int, j: int, bit: int) -> None:
        """Learn an entry's bit. This is called on every trial."""


@dataclass(frozen=True, eq=False)
class UserLearner(Learner):
    """Plays copies of the user's object. Nothing is proven about it."""

    name = "user"
    runs_in_python = True
    original: OwnLearner | None  # None in a witness that was loaded without it
    label: str

    @classmethod
    def wrap(cls, given: Any) -> Self:
        """Take an instance, or a class or function that makes one."""
        is_factory = isinstance(given, type) or (callable(given) and not hasattr(given, "predict"))
        try:
            instance = given() if is_factory else given
        except TypeError as error:
            raise InputError(
                f"the learner factory must work with no arguments, but {error}"
            ) from error
        for method in "reset", "predict", "update":
            if not callable(getattr(instance, method, None)):
                raise InputError(
                    f"the learner {quote(given)} has no {method} method; it needs {PROTOCOL}"
                )
        return cls(instance, f"{type(instance).__module__}:{type(instance).__qualname__}")

    @classmethod
    def configure(cls, *, n: int, m: int, k: int, noise: int, beta: Any) -> Self:
        return cls(None, "unnamed")

    def parameters(self) -> dict[str, Any]:
        return {"name": self.name, "class": self.label}

    @cached_property
    def has_scores(self) -> bool:
        return callable(getattr(self.original, "scores", None))

    @cached_property
    def has_votes(self) -> bool:
        return callable(getattr(self.original, "votes", None)) and not self.has_scores

    def state(self, n: int, m: int) -> State:
        if self.original is None:
            raise InputError(
                f"the learner is a user's own, {quote(self.label)}, and no file imports code; "
                "pass it as learner= or --learner module:name"
            )
        return UserState(copy.deepcopy(self.original), n, m, self.has_scores, self.has_votes)


@dataclass
class UserState(Uncompiled):
    """Gives the user's object the operations of a compiled state, and checks its answers."""

    learner: Any
    n: int
    m: int
    has_scores: bool
    has_votes: bool

    def reset(self) -> None:
        self.learner.reset(self.n, self.m)

    def predict(self, shown: Shown, i: int, j: int) -> int:
        prediction = self.learner.predict(int(i), int(j))
        if getattr(prediction, "ndim", 0) or prediction not in (0, 1):
            raise InputError(
                f"the learner's predict({i}, {j}) returned {quote(prediction)}; return 0 or 1"
            )
        return int(prediction)

    def scores(self) -> np.ndarray:
        """The user's scores, as a C-ordered float64 array. It may be the learner's own."""
        scores = self.learner.scores()
        values = as_array(scores)
        if values.shape != (self.n, self.m) or values.dtype.kind not in "iuf":
            raise InputError(
                f"the learner's scores() returned {quote(scores)}; return an array of real numbers "
                f"with shape ({self.n}, {self.m}), in which 0 or more predicts 1"
            )
        is_plain = values.dtype == np.float64 and values.flags.carray
        return values if is_plain else np.array(values, np.float64, order="C")

    def votes(self, shown: Shown, i: int, j: int) -> tuple[float, float]:
        if not self.has_votes:
            return 0.0, 0.0
        votes = self.learner.votes(int(i), int(j))
        try:
            zeros, ones = map(float, votes)
        except TypeError, ValueError, OverflowError:
            zeros = ones = math.nan
        if not (zeros >= 0 and ones >= 0 and math.isfinite(zeros + ones)):
            raise InputError(
                f"the learner's votes({i}, {j}) returned {quote(votes)}; "
                "return two finite weights of at least 0: for 0 and for 1"
            )
        return zeros, ones

    def update(self, shown: Shown, i: int, j: int, bit: int, mistake: bool) -> None:
        self.learner.update(int(i), int(j), int(bit))
