"""The contract between a learner and everything that plays it.

A learner declares what it is. What it does not declare is never assumed, so the defaults are safe
for any deterministic learner; declaring more makes observations, search and `exact` quicker.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from ..bounds import Bound, Bounds, Scope
from ..support.checks import InputError, check_beta

if TYPE_CHECKING:
    from .trial import Shown


class State(Protocol):
    """A learner in mid-game: a `@compiled` named tuple of arrays."""

    def reset(self) -> None:
        """Forget everything."""

    def predict(self, shown: Shown, i: int, j: int) -> int:
        """The exact prediction for a hidden entry. Asking never changes a later prediction."""

    def votes(self, shown: Shown, i: int, j: int) -> tuple[float, float]:
        """The weight that votes 0 and the weight that votes 1. These may be rounded."""

    def update(self, shown: Shown, i: int, j: int, bit: int, mistake: bool) -> None:
        """Learn an entry's bit. `shown` does not hold the entry yet."""


class EdgeState(State, Protocol):
    """The state of a learner that declares `edges`."""

    def edge(self, i: Any, r: Any) -> Any:
        """The weight between two rows. From Python it also takes arrays of rows."""

    def edge_key(self, i: int, r: int) -> int:
        """A whole number that fixes that weight exactly. Only `Memory.EDGES` needs it."""


class Edges(NamedTuple):
    """Declares that the rows shown in a column vote, each with the weight of its edge to the row.

    Every edge starts at 1, and their total never grows. An update multiplies the edge to each voter
    by one of the two factors, and changes no other edge. So a trial can change only the votes in
    its own column, and those of its row and its voters.
    """

    wrong: float  # the factor for a voter whose bit differs
    right: float
    every_trial: bool  # or only after a mistake


class Memory(Enum):
    """What decides all of a learner's later predictions."""

    UNKNOWN = "anything, such as the order of the trials"
    SHOWN = "the shown entries"
    EDGES = "the shown entries and the edges"


class Learner(ABC):
    """A learner with its parameters fixed. Subclasses are frozen dataclasses."""

    name: ClassVar[str]
    memory: ClassVar[Memory] = Memory.UNKNOWN
    symmetric: ClassVar[bool] = False  # whether it treats all rows alike, and all columns
    runs_in_python: ClassVar[bool] = False  # whether its state is `Uncompiled`

    @property
    def edges(self) -> Edges | None:
        """How its weights between rows are updated, if such weights make its predictions."""
        return None

    @property
    def has_scores(self) -> bool:
        """Whether its state has `scores()`, which gives every prediction and its confidence."""
        return False

    @property
    def has_votes(self) -> bool:
        """Whether its state's `votes` describe its predictions. If not, they are always 0."""
        return True

    def exact_edges(self, state: Any, pairs: tuple[Any, Any]) -> np.ndarray:
        """The weights between these pairs of rows, as `Fraction`s. It needs `edges`.

        A learner that declares `rounding` must override this.
        """
        return np.frompyfunc(cache(Fraction), 1, 1)(state.edge(*pairs))

    def rounding(self, n: int, m: int) -> float:
        """A bound on the error of a sum of edges, relative to their total; 0 for whole numbers."""
        return 0.0

    @abstractmethod
    def state(self, n: int, m: int) -> State:
        """Allocate the state for one game, or refuse a size that would not fit."""

    @classmethod
    def configure(cls, *, n: int, m: int, k: int, noise: int, beta: Any) -> Self:
        """Fix the parameters for a game. `beta` is as the user gave it, or None."""
        refuse_beta(cls.name, beta)
        return cls()

    def parameters(self) -> dict[str, Any]:
        """The name and every parameter, as JSON; `make_learner` rebuilds the learner from it."""
        return {"name": self.name}

    def bounds(self, scope: Scope) -> list[Bound]:
        """This learner's proven upper bounds that hold for all the matrices in the scope."""
        return []

    def all_bounds(self, scope: Scope) -> Bounds:
        """Those bounds, with the ones that hold for every learner."""
        entries = Bound("entries", scope.askable, "one mistake for each entry that can be asked")
        return Bounds.of([*self.bounds(scope), entries], scope.lower)

    def __str__(self) -> str:
        details = [f"{key} {value}" for key, value in self.parameters().items() if key != "name"]
        return ", ".join([self.parameters()["name"], *details])


def beta_or_default(beta: Any, noise: int) -> Fraction:
    """Without a beta of the user's: 0 on pure matrices, 1/4 with noise."""
    if beta is None:
        return Fraction(1, 4) if noise else Fraction(0)
    return check_beta(beta)


def refuse_beta(name: str, beta: Any) -> None:
    """For a learner that has no beta: any value but 0 would be silently ignored."""
    if beta is not None and check_beta(beta) != 0:
        raise InputError(f"beta is {beta}, but {name} has no beta; leave it out")
